"""A book: all that its author wrote, read once. A plan: the work that will answer it."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Any, Literal

import msgspec
from msgspec import Struct

from bendbook.model.chapters import Chapter, Sizes, Use
from bendbook.model.examples import Case, Example, is_at
from bendbook.model.jobs import Comparison, Job
from bendbook.model.problems import Place, Problem
from bendbook.model.ranges import FromEnd, Ranges, spell
from bendbook.model.settings import Settings
from bendbook.text.transcripts import is_any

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

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + ("\n" if self.ends_line else "")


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
    base: str = ""  # the file from which it shows the change
    added: frozenset[int] = frozenset()
    removed: dict[int, tuple[str, ...]] = {}  # the base's lines, by the line that now stands after them


class Reference(Struct, frozen=True, eq=False):
    """Line numbers written in a chapter: a directive's `lines` or `highlight`. The lock pins these."""

    use: Use
    source: str
    argument: Argument
    ranges: Ranges
    text: tuple[str, ...] | None  # the lines that they count; None for an output that is not known here
    from_end: FromEnd | None = None
    case: str = ""  # whose output that is, where it is no file
    accepted: tuple[str, ...] = ()  # that output as the lock has it
    may_vary: bool = False

    def spell(self, ranges: Ranges | None = None) -> str:
        """Its own numbers, or others, counted as its author counts."""
        ranges = ranges or self.ranges
        return self.from_end.spell(ranges) if self.from_end else spell(ranges)


class Published(Struct, frozen=True):
    named: set[str] = set()  # the examples that pages name
    downloads: dict[str, str] = {}  # for each example, the one whose archive holds it
    listings: set[str] = set()
    withheld: dict[str, str] = {}  # why an example that would have a download has none
    chosen: set[str] = set()  # the files that a page quotes, or that the manifest names one by one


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
    sizes: Sizes = {}
    specs: dict[Use, dict[str, Any]] = {}  # the author's own Vega-Lite, for a chart
    published: Published = msgspec.field(default_factory=Published)
    env: str = ""  # a digest of the variables that the option `env` names, if it names any

    def example_named(self, typed: str) -> Example | None:
        return self.examples.get(self.names.get(typed, ""))

    def examples_behind(self, use: Use) -> Sequence[str]:
        """A quoted file that is no program has the examples that use it."""
        own = self.users.get(use, ())
        return self.used_by[self.excerpts[use].source] if use in self.excerpts and not own else own

    @cached_property
    def used_by(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for example in self.examples.values():
            for name in (example.source, *example.parts):
                found[name].append(example.name)
        return found

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {case.name: case for example in self.examples.values() for case in example.cases}

    @cached_property
    def texts(self) -> dict[str, str]:
        return {chapter.name: chapter.text for chapter in self.chapters}

    @cached_property
    def fences(self) -> dict[str, list[Use]]:
        """The ties of the fences that hold each inline example. A translation may repeat one."""
        found = defaultdict(list)
        for use in self.users:
            if use.pasted and (name := use.directive.defines):
                found[name].append(use)
        return found

    def text_of(self, file: str) -> str:
        """Of a chapter or a source, by its name in messages."""
        if file in self.texts:
            return self.texts[file]
        return self.sources[os.path.relpath(self.settings.root / file, self.settings.code_dir)].text

    def chain_of(self, example: Example) -> list[Example]:
        """The examples that it continues, from the first; and itself."""
        chain = [example]
        while chain[-1].table.continues:
            chain.append(self.examples[chain[-1].table.continues])
        return chain[::-1]

    @cached_property
    def pasted_whole(self) -> set[str]:
        """The cases of which a chapter holds all the output, so that the lock need not."""
        uses = (use for use in self.users if use.pasted and not any(map(is_any, use.pasted.lines)))
        found = set()
        for need in (need for use in uses for need in use.directive.needs() if need.all_output):
            if example := self.example_named(need.example):
                found |= {case.name for case in example.cases if is_at(case.point, need.at)}
        return found

    def lines_of(self, excerpt: Excerpt) -> list[list[str]]:
        lines = self.sources[excerpt.source].lines
        return [[excerpt.texts.get(n, lines[n - 1]) for n in group] for group in excerpt.groups]


class Timing(Enum):
    """What is timed."""

    NOTHING = auto()
    LOCAL = auto()  # what pages show of this machine
    SHOWN = auto()  # what they show of any machine
    EVERYTHING = auto()


class Plan(Struct, frozen=True, eq=False, dict=True):
    book: Book
    jobs: tuple[Job, ...]
    comparisons: tuple[Comparison, ...]
    refused: frozenset[Use]  # directives that ask for a lane or a floor that is not there
    problems: tuple[Problem, ...]  # the book's among them
    compared: dict[Use, Comparison] = {}  # the one that each directive asked for

    @property
    def to_run(self) -> list[Job]:
        return [job for job in self.jobs if not self.book.examples[job.example].table.skip]

    @cached_property
    def timed(self) -> set[Job]:
        compared = {term.job for comparison in self.comparisons for term in comparison.terms}
        return compared | {job.floor for job in compared if job.floor}
