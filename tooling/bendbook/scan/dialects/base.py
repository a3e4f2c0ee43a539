"""What scanning asks of a dialect, and what a dialect is given."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

from bendbook.model.chapters import Span
from bendbook.model.problems import BookError, Problem
from bendbook.model.settings import Settings
from bendbook.scan.includes import Cut, Include
from bendbook.scan.markdown import Fence, Landmark, Line, Text
from bendbook.scan.prose import Prose
from bendbook.text.html import Placement

ESCAPED = re.compile(r"\\\{\\?\{|\{\\\{")


class OpenChapter(Text):
    """A chapter while it is read. `body` is the offset at which its front matter ends."""

    def __init__(self, settings: Settings, prose: Prose, name: str, text: str, body: int) -> None:
        super().__init__(name, text)
        self.settings, self.prose, self.body = settings, prose, body
        self.folder = (settings.root / name).parent
        self.dialects: list[Dialect] = []
        self.problems: list[Problem] = []
        self.included: set[str] = set()
        self.literals = len(ESCAPED.findall(text))

    @cached_property
    def fences(self) -> list[Fence]:
        return self.prose.fences(self.text, self.body)

    def report(self, offset: int, error: BookError) -> None:
        self.problems.append(error.at(self.place(offset)))


class Dialect(Protocol):
    chapter: OpenChapter
    is_on: bool  # whether the book has its include lines checked

    def cuts(self, lines: Sequence[Line], folder: Path) -> Iterator[Cut]:
        """Its notation in these lines of a file in `folder`."""

    def span_at(self, mark: Landmark, placement: Placement) -> Span | None:
        """For a mark outside the fences that are read. None if the mark is not its own."""

    def check_expandable(self, include: Include, depth: int) -> None:
        """Raise unless the host will expand this include, `depth` files below the chapter."""

    def unmarked_spans(self) -> Iterable[Span]:
        """Those that no mark leads to."""
        return ()
