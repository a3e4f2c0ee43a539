"""`bendbook.json`, and the same problems as GitHub Actions annotations."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from bendbook.directives.output import OutputView
from bendbook.directives.results import ResultView
from bendbook.directives.speedup import Speedup
from bendbook.model.checks import Check, State, Topic
from bendbook.model.problems import Problem
from bendbook.model.verdict import Verdict
from bendbook.text.markdown import fenced
from bendbook.text.words import count

FORMAT = 1
REPORT = "bendbook.json"
MOST_SUMMARY_BYTES = 900_000  # GitHub drops a summary of more than 1 MiB


# These stand in a result only where they are set.
_OF_TIMES = ("seconds", "cold", "spoiled", "metrics", "user", "memory", "sitting", "rounds", "disturbed")
_OF_THE_RUN = ("toolchain", "device", "launches", "lockstep", "reason", "stderr", "date", "compiled")
_OPTIONAL = ("point", *_OF_TIMES, "busy", *_OF_THE_RUN, "stale", "draft", "old")
_VERDICTS = {State.PASSED: "holds", State.FAILED: "fails", State.UNSETTLED: "unsettled"}


def report(verdict: Verdict, *, public: bool = True) -> bytes:
    """A `public` one has no stderr that no page shows, and no value of an example that is not published."""
    book, results = verdict.book, []
    outputs = (view for view in verdict.views.values() if isinstance(view, OutputView))
    shown = {text for view in outputs for text in (view.text, view.stderr)}
    for result in verdict.results.all:
        results.append(row := _result(ResultView(result)))
        if public and row.get("stderr") not in shown:
            row.pop("stderr", None)
        example = book.examples.get(result.example)
        if public and not (example and example.table.publish and example.name in book.published.named):
            row.pop("checksum", None)
        if public and example and example.table.skip and example.name not in book.published.named:
            row.pop("reason", None)
    return _encode(
        results, [check for check in verdict.checks if check.figure], verdict.problems, verdict.summary()
    )


def report_of_problem(problem: Problem) -> bytes:
    """For a book that could not even be opened."""
    return _encode([], [], [problem], "1 problem")


def _encode(results: list[Any], figures: list[Check], problems: Iterable[Problem], summary: str) -> bytes:
    document = {
        "format": FORMAT,
        "results": results,
        "ratios": [_ratio(check) for check in figures if _is_ratio(check)],
        "figures": [_figure(check) for check in figures],
        "problems": list(map(_problem, problems)),
        "summary": summary,
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


def _result(result: ResultView) -> dict[str, Any]:
    row = {"example": result.example, "lane": result.lane, "status": result.status}
    if result.value:
        row["checksum"] = result.value.checksum
    origin = result.origin
    optional = {"machine": origin.machine, "origin": origin.name, "source": origin.citation}
    optional |= {key: getattr(result, key) for key in _OPTIONAL}
    if result.units:
        optional["units"] = result.base_units
    return row | {key: value for key, value in optional.items() if value} | {"cached": result.cached}


def _figure(check: Check) -> dict[str, Any]:
    """A number that is infinite becomes null."""
    assert check.figure
    figure, ruling = check.figure, _VERDICTS[check.state] if check.subject.topic is Topic.CLAIM else None
    numbers = {"value": figure.value, "low": figure.low, "high": figure.high, "unit": figure.unit}
    return {"file": check.place.file, "line": check.place.line, **numbers, "verdict": ruling}


def _is_ratio(check: Check) -> bool:
    use = check.subject.use
    return bool(use and isinstance(use.directive, Speedup) and check.figure and check.figure.resolved)


def _ratio(check: Check) -> dict[str, Any]:
    return {key: value for key, value in _figure(check).items() if key != "unit"}


def _problem(problem: Problem) -> dict[str, Any]:
    place = {"file": problem.place.file, "line": problem.place.line}
    return place | {"kind": problem.kind, "message": problem.message, "detail": problem.detail}


def annotate(problems: Iterable[Problem], root: Path, *, stderr: bool = False) -> None:
    """Under GitHub Actions, print each problem as an annotation at its line. Since it shows only ten of
    those, all go into the step's summary too."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    if problems := list(problems):
        text = "\n\n".join(map(str, problems))
        summarise(f"## bendbook found {count(len(problems), 'problem')}\n\n{fenced(text)}\n")
    for problem in problems:
        file = os.path.relpath(root / problem.place.file, os.environ.get("GITHUB_WORKSPACE", "."))
        file = _escape(file).replace(":", "%3A").replace(",", "%2C")
        message = _escape(f"{problem.message}\n{problem.detail}".rstrip())
        line = f"::error file={file},line={problem.place.line or 1},title=bendbook::{message}"
        click.echo(line.encode(errors="replace"), err=stderr)  # the runner reads UTF-8, whatever the locale


def summarise(markdown: str) -> None:
    """Add to the summary of a step of GitHub Actions, if this is one."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with suppress(OSError), Path(path).open("ab") as file:
            file.write(markdown.encode(errors="replace")[:MOST_SUMMARY_BYTES] + b"\n")


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
