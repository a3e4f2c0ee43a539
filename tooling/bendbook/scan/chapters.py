"""From chapter files to the directives in them."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path

from bendbook.model.directives import INLINE, UNREAD, Chapter, Numbers, Quote, Span, Use
from bendbook.model.html import Setting
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.settings import Settings
from bendbook.scan import includes
from bendbook.scan.expressions import evaluate
from bendbook.scan.markdown import Braces, Fence, Scissors, fences, landmarks
from bendbook.scan.prose import Prose
from bendbook.store.files import read_text

_ESCAPED = re.compile(r"\\\{\\?\{|\{\\\{")
_ESCAPED_OR_UNREAD = re.compile(f"{_ESCAPED.pattern}|{UNREAD.pattern}")
_STRING = r"""(?:"[^"]*"|'[^']*')"""
_ARGUMENT = re.compile(rf"(?:(\w+)\s*=\s*|(?<=[(,])\s*)({_STRING}|[0-9]+)(?=\s*[,)])|{_STRING}")


def read_chapters(settings: Settings, paths: Iterable[Path]) -> tuple[tuple[Chapter, ...], list[Problem]]:
    chapters, problems, prose = [], [], Prose(settings)
    for path in paths:
        name = settings.name_of(path)
        try:
            text = read_text(path, name)
            reader = _Reader(settings, prose, name, text)
            chapters.append(reader.read(len(text) - len(settings.dialect.body_of(text))))
            problems += reader.problems
        except BookError as error:
            chapters.append(Chapter(name, "", ()))
            problems.append(error.at(error.place or Place(name, 1)))
    return tuple(chapters), problems


def read_body(settings: Settings, name: str, text: str) -> Chapter:
    """For a text with no front matter that is in no file. A directive that cannot be read has no parts."""
    return _Reader(settings, Prose(settings), name, text).read(0)


class _Reader:
    def __init__(self, settings: Settings, prose: Prose, name: str, text: str) -> None:
        self.settings, self.prose, self.name, self.text = settings, prose, name, text
        self.styles = settings.options.includes
        self.problems: list[Problem] = []
        self._line_ends = [match.end() for match in re.finditer("\n", text)]

    def read(self, body: int) -> Chapter:
        """`body` is the offset at which the front matter ends."""
        text = self.text
        if not text.startswith("---") and (lost := UNREAD.search(text, 0, body)):
            message = "MkDocs drops opening lines like `Name: text` as metadata, and this directive with them"
            self._report(lost.start(), f"{message}; put a heading or a blank line first")
        marks = list(landmarks(text, body))
        probes = [range(mark.probe.start - body, mark.probe.stop - body) for mark in marks]
        placed = dict(zip(marks, self.prose.settings_at(text[body:], probes), strict=True))

        spans = self._fence_spans(body, placed)
        fenced, including, position = list(spans), [], 0
        for mark, setting in placed.items():
            if mark.start < position or any(span.start <= mark.start < span.end for span in fenced):
                continue
            if isinstance(mark, Braces) and setting.is_read:
                spans.append(self._braces(mark, setting))
                position = mark.end
            elif isinstance(mark, Scissors) and self.prose.has_snippets:
                including += [mark] * setting.is_read
            elif setting is not Setting.HIDDEN:
                self._check_unread_include(mark, setting)
        spans.sort(key=lambda span: span.start)
        literals = len(_ESCAPED.findall(text)) + self._check_included(body, spans, including)
        literals += sum(part.count("{{") for span in spans for part in span.parts if isinstance(part, str))
        return Chapter(self.name, text, tuple(spans), literals)

    def place(self, offset: int) -> Place:
        return Place(self.name, bisect_right(self._line_ends, offset) + 1)

    def _report(self, offset: int, message: str) -> None:
        self.problems.append(Problem(self.place(offset), message))

    def _line_at(self, offset: int) -> str:
        return self.text[self.text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]

    def _check_unread_include(self, mark: Braces | Scissors, setting: Setting) -> None:
        line = self._line_at(mark.start).strip("> \t")
        if isinstance(mark, Scissors):
            if line.strip("-8<") and (setting.is_read or "snippets" in self.styles):
                advice = "put it in a fence and set `includes: [snippets]`, or turn on `pymdownx.snippets`"
                self._report(mark.start, f"nothing reads this include line; {advice}")
        elif "mdbook" in self.styles and (other := includes.OTHER_MDBOOK.match(line)):
            self._report(mark.start, _not_read(other[1]))
        elif "mdbook" in self.styles and includes.MDBOOK.fullmatch(line):
            self._report(
                mark.start, "an include in code is read only inside a fence; put this one in a fence"
            )

    def _check_included(self, body: int, spans: list[Span], including: list[Scissors]) -> int:
        """Refuse directives in Markdown that Snippets includes, and count the escaped ones there."""
        if not including and not self.prose.always_includes:
            return 0
        text = self.text
        for span in reversed(spans):
            text = text[: span.start] + "directive" + text[span.end :]
        found = self.prose.found_with_includes(text[body:], _ESCAPED_OR_UNREAD)
        if unread := list(filter(UNREAD.match, found)):
            message = f"the included Markdown holds `{unread[0]}…`, and directives are read only in chapters"
            starts = [mark.start for mark in including]
            for start in list(filter(self._includes_a_directive, starts)) or starts[:1] or [0]:
                self._report(start, f"{message}; move it into this one")
        return len(found) - len(unread)

    def _includes_a_directive(self, offset: int) -> bool:
        line = self._line_at(offset).lstrip("> \t")
        return any(map(UNREAD.match, self.prose.found_with_includes(line, _ESCAPED_OR_UNREAD)))

    def _braces(self, braces: Braces, setting: Setting) -> Span:
        place = self.place(braces.start)
        try:
            parts = self._parts(braces, place)
            uses = [part for part in parts if isinstance(part, Use)]
            inline = all(isinstance(use.directive, INLINE) for use in uses)
            if uses and (setting is Setting.TAG or (setting is Setting.ATTRIBUTE and not inline)):
                raise BookError(
                    "this directive stands inside an HTML tag or a link's address; a `<` in text is `&lt;`"
                )
            if setting is Setting.HEADING and not inline:
                raise BookError("this directive gives a block, which cannot stand in a heading; put it below")
            return Span(braces.start, braces.end, place, parts, setting=setting)
        except BookError as error:
            self.problems.append(error.at(place))
            return Span(braces.start, braces.end, place)

    def _fence_spans(self, body: int, placed: dict[Braces | Scissors, Setting]) -> list[Span]:
        """The fences that hold include lines."""
        if not self.styles:
            return []
        spans = []
        for fence in fences(self.text, body):
            inside = (setting for mark, setting in placed.items() if fence.start <= mark.start < fence.end)
            if all(setting is Setting.CODE for setting in inside) and (span := self._fence(fence)):
                spans.append(span)
        return spans

    def _fence(self, fence: Fence) -> Span | None:
        for offset, line in fence.lines:
            if "mdbook" in self.styles and (other := includes.OTHER_MDBOOK.search(line)):
                self._report(offset, _not_read(other[1]))
        found = list(includes.fence_parts(fence, self.styles))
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
        if other := includes.OTHER_MDBOOK.match(self.text, braces.start):
            raise BookError(_not_read(other[1]))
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


def _not_read(command: str) -> str:
    return f"mdBook's `#{command}` is not read; use `#include`, or write `\\{{{{` to show it"
