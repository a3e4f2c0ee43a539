"""`bendbook verify DIR`: a reader's check of a downloaded example."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from bendbook.measure.batch import measure
from bendbook.measure.workbench import Workbench
from bendbook.plan.manifest import MANIFEST
from bendbook.plan.planner import plan
from bendbook.problems import BookError, Place, Problem
from bendbook.render.downloads import OPTIONS
from bendbook.scan.chapters import Scan
from bendbook.schema import parse_toml
from bendbook.settings import Settings, parse_options
from bendbook.text import read_text
from bendbook.verify.verdict import verify


def verify_download(folder: Path, say: Callable[[str], None]) -> list[Problem]:
    """A download is a book with no chapters: one folder with a manifest, or one for each point of a sweep."""
    manifests = list(folder.glob(MANIFEST)) or sorted(folder.glob(f"*/{MANIFEST}"))
    if not manifests:
        raise BookError(
            f"holds no {MANIFEST}; give the folder that a download unpacks to", Place(str(folder))
        )
    return [problem for manifest in manifests for problem in _verify_one(manifest.parent, say)]


def _verify_one(folder: Path, say: Callable[[str], None]) -> list[Problem]:
    extra = folder / OPTIONS
    values = parse_toml(read_text(extra, str(extra)), str(extra)) if extra.exists() else {}
    options = parse_options({"toolchains": values.get("toolchains"), "code_dir": "."})
    book = plan(Settings(folder.absolute(), options), Scan(()))
    with closing(Workbench(None)) as bench:
        verdict = verify(book, measure(bench, book.to_run), bench.machine, kept=False)
    for result in verdict.results:
        finding = (
            f"{result.value or 'as the book says'}, with {result.toolchain}"
            if result.passed
            else result.reason
        )
        if result.status != "failed":
            say(
                f"{result.case} on {result.lane}: {'gave' if result.unaccepted else result.status}: {finding}"
            )
    problems = [problem for problem in verdict.problems if problem.kind != "unaccepted"]
    if not problems and not any(result.passed and not result.unaccepted for result in verdict.results):
        message = "nothing was verified: no lane can run here, or the download has no checksum"
        problems.append(Problem(Place(MANIFEST), message))
    return [Problem(Place(str(folder / p.place.file), p.place.line), p.message, p.detail) for p in problems]
