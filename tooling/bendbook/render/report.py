"""`bendbook.json`, and the same problems as GitHub Actions annotations."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
import msgspec

from bendbook.problems import Problem
from bendbook.verify.results import Result
from bendbook.verify.verdict import Verdict

FORMAT = 1
REPORT = "bendbook.json"


def report(verdict: Verdict) -> bytes:
    return report_of(verdict.results, verdict.problems, verdict.summary())


def report_of(results: Iterable[Result], problems: Iterable[Problem], summary: str) -> bytes:
    document = {
        "format": FORMAT,
        "results": [_result(result) for result in results],
        "problems": [
            {
                "file": p.place.file,
                "line": p.place.line,
                "kind": p.kind,
                "message": p.message,
                "detail": p.detail,
            }
            for p in problems
        ],
        "summary": summary,
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


def _result(result: Result) -> dict[str, Any]:
    always = {"example": result.example, "lane": result.lane, "status": result.status}
    always |= {"checksum": result.value.checksum} if result.value else {}
    where_set = {
        "machine": result.origin.machine,
        "origin": result.origin.name,
        "source": result.origin.citation,
        **{
            key: getattr(result, key)
            for key in ("point", "seconds", "cold", "spoiled", "metrics", "toolchain", "device", "launches")
        },
        **{
            key: getattr(result, key)
            for key in ("reason", "stderr", "date", "compiled", "stale", "draft", "old")
        },
    }
    return {**always, **{key: value for key, value in where_set.items() if value}, "cached": result.cached}


def annotate(problems: Iterable[Problem], root: Path, *, stderr: bool = False) -> None:
    """Under GitHub Actions, print each problem as an annotation at its line."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    for problem in problems:
        file = os.path.relpath(root / problem.place.file, os.environ.get("GITHUB_WORKSPACE", "."))
        file = _escape(file).replace(":", "%3A").replace(",", "%2C")
        message = _escape(f"{problem.message}\n{problem.detail}".rstrip())
        line = f"::error file={file},line={problem.place.line or 1},title=bendbook::{message}"
        click.echo(line.encode(errors="replace"), err=stderr)  # the runner reads UTF-8, whatever the locale


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
