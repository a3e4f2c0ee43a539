"""From chapter files to the directives in them."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path

from bendbook.model.directives import Chapter, Numbers, Quote, Span, Use
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.settings import Settings
from bendbook.scan import includes
from bendbook.scan.expressions import evaluate
from bendbook.scan.markdown import Braces, Fence, landmarks
from bendbook.store.files import read_text

_STRING = r"""(?:"[^"]*"|'[^']*')"""
_ARGUMENT = re.compile(rf"(?:(\w+)\s*=\s*|(?<=[(,])\s*)({_STRING}|[0-9]+)(?=\s*[,)])|{_STRING}")


def read_chapters(settings: Settings, paths: Iterable[Path]) -> tuple[tuple[Chapter, ...], list[Problem]]:
    chapters, problems = [], []
    for path in paths:
        name = settings.name_of(path)
        try:
            chapter, found = read_chapter(settings, name, read_text(path, name))
        except BookError as error:
            chapter, found = Chapter(name, "", ()), [error.problem()]
        chapters.append(chapter)
        problems += found
    return tuple(chapters), problems


def read_chapter(settings: Settings, name: str, text: str) -> tuple[Chapter, list[Problem]]:
    reader = _Reader(settings, name, text)
    spans = (
        reader.fence(mark) if isinstance(mark, Fence) else reader.braces(mark) for mark in landmarks(text)
    )
    return Chapter(name, text, tuple(filter(None, spans))), reader.problems


class _Reader:
    def __init__(self, settings: Settings, name: str, text: str) -> None:
        self.settings = settings
        self.name = name
        self.text = text
        self.problems: list[Problem] = []
        self._line_ends = [match.end() for match in re.finditer("\n", text)]

    def place(self, offset: int) -> Place:
        return Place(self.name, bisect_right(self._line_ends, offset) + 1)

    def braces(self, braces: Braces) -> Span:
        place = self.place(braces.start)
        try:
            return Span(braces.start, braces.end, place, self._parts(braces, place))
        except BookError as error:
            self.problems.append(error.at(place))
            return Span(braces.start, braces.end, place)

    def fence(self, fence: Fence) -> Span | None:
        if not self.settings.options.includes:
            return None
        found = list(includes.fence_parts(fence, self.settings.options.includes))
        if found == [line for _, line in fence.lines]:
            return None
        parts: list[str | Use] = []
        for part in found:
            if isinstance(part, str):
                parts.append(part)
                continue
            try:
                parts.append(self._include(part))
            except BookError as error:
                self.problems.append(error.at(self.place(part.offset)))
        return Span(fence.start, fence.end, self.place(fence.start), tuple(parts), fence.info)

    def _parts(self, braces: Braces, place: Place) -> tuple[str | Use, ...]:
        if not braces.closed:
            raise BookError("this `{{` is never closed; end it with `}}`, or write `\\{{` to show it")
        if include := includes.MDBOOK.fullmatch(self.text, braces.start, braces.end):
            if "mdbook" not in self.settings.options.includes:
                raise BookError("this is an mdBook include; set `includes: [mdbook]` to have it read")
            if include[2].partition(":")[0].endswith(".md"):
                raise BookError("only code is included; for Markdown, use the `pymdownx.snippets` extension")
            return (self._include(includes.Include(include[2], include.start(2), "mdbook")),)
        expression = self.text[braces.start + 2 : braces.end - 2]
        parts = evaluate(expression)
        numbers = self._numbers(braces) if len(parts) == 1 and isinstance(parts[0], Quote) else ()
        return tuple(part if isinstance(part, str) else Use(part, place, numbers) for part in parts)

    def _include(self, include: includes.Include) -> Use:
        quote, numbers = includes.as_quote(include, self.settings.root / self.name, self.settings)
        return Use(quote, self.place(include.offset), numbers)

    def _numbers(self, braces: Braces) -> tuple[Numbers, ...]:
        positional = iter(Quote.positional)
        found = []
        for match in _ARGUMENT.finditer(self.text, braces.start, braces.end):
            argument = match[2] and (match[1] or next(positional, None))
            if argument in ("lines", "highlight"):
                found.append(Numbers(argument, match.start(2), match.end(2), "directive"))
        return tuple(found)
