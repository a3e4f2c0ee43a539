"""`bendbook verify DIR`: a reader's check of a downloaded example."""

from pathlib import Path
from typing import Any

from click import echo

from bendbook.model.examples import MANIFEST
from bendbook.model.figures import Figure
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.results import Mark, Result, Status
from bendbook.model.settings import Settings
from bendbook.pipeline import check_download
from bendbook.render.downloads import OPTIONS
from bendbook.store.files import read_text
from bendbook.store.options import parse_options
from bendbook.store.schema import parse_toml
from bendbook.timing.display import show_figure
from bendbook.timing.figures import figure_of


def verify(folder: Path, *, timed: bool = False) -> list[Problem]:
    """A download is a book with no chapters: one folder with a manifest, or one for each point of a sweep."""
    manifests = list(folder.glob(MANIFEST)) or sorted(folder.glob(f"*/{MANIFEST}"))
    if not manifests:
        raise BookError(
            f"holds no {MANIFEST}; give the folder that a download unpacks to", Place(str(folder))
        )
    points = {each.parent: "" if each.parent == folder else f"[{each.parent.name}]" for each in manifests}
    return [problem for home, point in points.items() for problem in _verify_one(home, point, timed=timed)]


def _verify_one(folder: Path, point: str, *, timed: bool) -> list[Problem]:
    extra = folder / OPTIONS
    values = parse_toml(read_text(extra, str(extra)), str(extra)) if extra.exists() else {}
    options = parse_options(
        {key: values.get(key) for key in ("languages", "toolchains", "env")} | {"code_dir": "."}
    )
    verdict = check_download(Settings(folder.absolute(), options), timed=timed)
    verified = False
    for result in verdict.results.all:
        subject = f"{result.case}{point} on {result.lane}"
        if result.passed:
            expected = Mark.UNACCEPTED not in result.marks
            found = f"{result.value or 'as the book says'}, with {result.measurement.toolchain}"
            echo(f"{subject}: {result.status if expected else 'gave'}: {found}")
            verified |= expected
            if timed:
                echo(_beside_the_books(result, values.get("times", [])))
        elif result.status is not Status.FAILED:
            echo(f"{subject}: {result.status}: {result.reason}")
    problems = [problem for problem in verdict.problems if problem.kind != "unaccepted"]
    if not problems and not verified:
        message = "nothing was verified: no lane can run here, or the download has no checksum"
        problems.append(Problem(Place(MANIFEST), message))
    return [Problem(Place(str(folder / p.place.file), p.place.line), p.message, p.detail) for p in problems]


def _beside_the_books(result: Result, times: list[dict[str, Any]]) -> str:
    if (figure := figure_of(result.times)) is None:
        return "  it cannot be timed"
    busy = ", on a busy machine" if figure.busy else ""
    lines = [f"  here: {show_figure(figure)} ({result.origin.machine}, {result.measurement.toolchain}{busy})"]
    for row in (row for row in times if row.get("lane") == str(result.lane)):
        seconds = float(row["seconds"])
        lines.append(f"  book: {show_figure(Figure(seconds, seconds, seconds))} ({row['machine']})")
    return "\n".join(lines if len(lines) > 1 else [*lines, "  book: not timed on this lane"])
