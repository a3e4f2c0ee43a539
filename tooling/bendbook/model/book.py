"""A book: all that its author wrote, read once. A plan: the work that will answer it."""

import posixpath
import unicodedata
from functools import cached_property
from typing import Literal

from msgspec import Struct

from bendbook.model.comparisons import Comparison
from bendbook.model.diagnostics import in_chapter
from bendbook.model.directives import Chapter, Output, Use
from bendbook.model.examples import Example, is_at
from bendbook.model.jobs import Job
from bendbook.model.problems import Kind, Place, Problem
from bendbook.model.ranges import FromEnd, Ranges, spell
from bendbook.model.settings import Settings
from bendbook.model.transcripts import is_any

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
    ends_line: bool = True  # its last line has a line end
    fence: Place | None = None  # of the first line, where a chapter holds it


class Excerpt(Struct, frozen=True):
    """Line numbers in groups, with a gap shown between one group and the next."""

    source: str
    groups: tuple[tuple[int, ...], ...]
    highlight: frozenset[int] = frozenset()
    whole: bool = False
    texts: dict[int, str] = {}  # of the lines that are not shown as the file has them
    hidden: tuple[int, ...] = ()  # the lines that `rustdoc_include` hands to mdBook, hidden
    # Snippets takes a file's last line end for an empty line. For each, how many lines come before it.
    blanks: tuple[int, ...] = ()


class Reference(Struct, frozen=True, eq=False):
    """Line numbers written in a chapter: a quote's `lines` or its `highlight`. The lock pins these."""

    use: Use
    source: str
    argument: Argument
    ranges: Ranges
    from_end: FromEnd | None = None

    def spell(self, ranges: Ranges | None = None) -> str:
        """Its own numbers, or others, counted as its author counts."""
        ranges = ranges or self.ranges
        return self.from_end.spell(ranges) if self.from_end else spell(ranges)


class Book(Struct, frozen=True, eq=False, dict=True):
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

    @cached_property
    def transcribed(self) -> set[str]:
        """The cases of which a chapter holds all the output, so that the lock need not."""
        found = set()
        for use in self.users:
            output = use.directive
            if not use.pasted or not isinstance(output, Output) or any(map(is_any, use.pasted.lines)):
                continue
            example = self.example_named(output.example)
            if example and output.lines is None and output.machine is None and output.lane is None:
                found |= {case.name for case in example.cases if is_at(case.point, output.at)}
        return found

    def lines_of(self, excerpt: Excerpt) -> list[list[str]]:
        lines = self.sources[excerpt.source].lines
        return [[excerpt.texts.get(n, lines[n - 1]) for n in group] for group in excerpt.groups]

    def problem(self, example: str, message: str, detail: str = "", kind: Kind = "error") -> Problem:
        """A problem with an example, placed at its first use, or at the faulty line of its fence."""
        places = list(self.places[example])
        name = self.examples[example].source if example in self.examples else ""
        if name in self.sources and (fence := self.sources[name].fence):
            detail, named = in_chapter(detail, name, self.sources[name].lines, fence)
            places[:0] = filter(None, [named])
        first, *others = dict.fromkeys(places)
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
