"""A book: all that its author wrote, read once. A plan: the work that will answer it."""

import posixpath
import unicodedata
from functools import cached_property
from typing import Literal

from msgspec import Struct

from bendbook.model.comparisons import Comparison
from bendbook.model.directives import Chapter, Use
from bendbook.model.examples import Example
from bendbook.model.jobs import Job
from bendbook.model.problems import Kind, Place, Problem
from bendbook.model.ranges import Ranges
from bendbook.model.settings import Settings

Argument = Literal["lines", "highlight"]


def path_key(typed: str) -> str:
    """Equal for all spellings of one path, whatever system they were typed on."""
    return unicodedata.normalize("NFC", posixpath.normpath(typed.replace("\\", "/")))


class Syntax(Struct, frozen=True):
    """How a file is shown."""

    lexer: str = ""  # empty where Pygments is to choose by the file's name
    gap: str = "…"  # stands for lines left out, where a gap cannot be drawn
    revision: float = 0  # changes with a lexer of our own


class Source(Struct, frozen=True):
    lines: tuple[str, ...]
    syntax: Syntax


class Excerpt(Struct, frozen=True):
    """Line numbers in groups, with a gap shown between one group and the next."""

    source: str
    groups: tuple[tuple[int, ...], ...]
    highlight: frozenset[int] = frozenset()
    whole: bool = False


class Reference(Struct, frozen=True, eq=False):
    """Line numbers written in a chapter: a quote's `lines` or its `highlight`. The lock pins these."""

    use: Use
    source: str
    argument: Argument
    ranges: Ranges


class Book(Struct, frozen=True, eq=False):
    settings: Settings
    chapters: tuple[Chapter, ...]
    problems: tuple[Problem, ...]
    sources: dict[str, Source] = {}  # every file that is quoted, or is an example's source
    examples: dict[str, Example] = {}
    names: dict[str, str] = {}  # from what authors wrote, a table's name or a path, to the example's name
    floors: dict[str, str] = {}
    places: dict[str, tuple[Place, ...]] = {}  # where each example is used, or else declared
    users: dict[Use, tuple[str, ...]] = {}  # the examples behind each directive that could be resolved
    excerpts: dict[Use, Excerpt] = {}
    references: tuple[Reference, ...] = ()
    env: str = ""  # a digest of the variables that the option `env` names, if it names any

    def example_named(self, typed: str) -> Example | None:
        return self.examples.get(self.names.get(typed, ""))

    def problem(self, example: str, message: str, detail: str = "", kind: Kind = "error") -> Problem:
        """A problem with an example, placed at its first use."""
        first, *others = dict.fromkeys(self.places[example])
        return Problem(first, message, detail, kind, example, tuple(others))


class Plan(Struct, frozen=True, eq=False, dict=True):
    book: Book
    jobs: tuple[Job, ...]
    comparisons: tuple[Comparison, ...]
    refused: dict[Use, Problem]  # directives that ask for a lane or a floor that is not there

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (*self.book.problems, *self.refused.values())

    @property
    def to_run(self) -> list[Job]:
        return [job for job in self.jobs if not self.book.examples[job.example].table.skip]

    @cached_property
    def timed(self) -> set[Job]:
        compared = {term.job for comparison in self.comparisons for term in comparison.terms}
        return compared | {job.floor for job in compared if job.floor}
