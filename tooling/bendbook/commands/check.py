"""`bendbook check`: verify the book as a build does, and write no site."""

from collections.abc import Iterable
from pathlib import Path

from bendbook import pipeline
from bendbook.model.problems import Problem
from bendbook.model.settings import Settings
from bendbook.render.report import report


def check(
    settings: Settings, chapters: Iterable[Path], *, fresh: bool
) -> tuple[tuple[Problem, ...], str, bytes]:
    """The problems, the summary and the report."""
    verdict = pipeline.check(settings, chapters, fresh=fresh)
    return verdict.problems, verdict.summary(), report(verdict)
