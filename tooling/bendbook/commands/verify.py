"""`bendbook verify DIR`: a reader's check of a downloaded example."""

from pathlib import Path

from click import echo

from bendbook.model.examples import MANIFEST
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.results import Mark, Status
from bendbook.model.settings import Settings
from bendbook.pipeline import check_download
from bendbook.render.downloads import OPTIONS
from bendbook.store.files import read_text
from bendbook.store.options import parse_options
from bendbook.store.schema import parse_toml


def verify(folder: Path) -> list[Problem]:
    """A download is a book with no chapters: one folder with a manifest, or one for each point of a sweep."""
    manifests = list(folder.glob(MANIFEST)) or sorted(folder.glob(f"*/{MANIFEST}"))
    if not manifests:
        raise BookError(
            f"holds no {MANIFEST}; give the folder that a download unpacks to", Place(str(folder))
        )
    points = {each.parent: "" if each.parent == folder else f"[{each.parent.name}]" for each in manifests}
    return [problem for home, point in points.items() for problem in _verify_one(home, point)]


def _verify_one(folder: Path, point: str) -> list[Problem]:
    extra = folder / OPTIONS
    values = parse_toml(read_text(extra, str(extra)), str(extra)) if extra.exists() else {}
    options = parse_options(
        {key: values.get(key) for key in ("languages", "toolchains", "env")} | {"code_dir": "."}
    )
    verdict = check_download(Settings(folder.absolute(), options))
    verified = False
    for result in verdict.results.all:
        subject = f"{result.case}{point} on {result.lane}"
        if result.passed:
            expected = Mark.UNACCEPTED not in result.marks
            found = f"{result.value or 'as the book says'}, with {result.measurement.toolchain}"
            echo(f"{subject}: {result.status if expected else 'gave'}: {found}")
            verified |= expected
        elif result.status is not Status.FAILED:
            echo(f"{subject}: {result.status}: {result.reason}")
    problems = [problem for problem in verdict.problems if problem.kind != "unaccepted"]
    if not problems and not verified:
        message = "nothing was verified: no lane can run here, or the download has no checksum"
        problems.append(Problem(Place(MANIFEST), message))
    return [Problem(Place(str(folder / p.place.file), p.place.line), p.message, p.detail) for p in problems]
