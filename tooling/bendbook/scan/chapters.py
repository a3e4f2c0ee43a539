"""From chapter files to the directives in them."""

import re
from collections.abc import Iterable
from pathlib import Path

from bendbook.directives.quote import Quote
from bendbook.directives.registry import UNREAD
from bendbook.model.chapters import Chapter, Span, Use
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.settings import Settings
from bendbook.scan import includes
from bendbook.scan.expressions import evaluate
from bendbook.scan.fences import Fences, numbers_in
from bendbook.scan.foreign import Foreign
from bendbook.scan.markdown import Braces, Landmark, Scissors, Text, Tie, landmarks
from bendbook.scan.prose import Prose
from bendbook.store.files import decode, read_text
from bendbook.text.html import Placement

_ESCAPED = re.compile(r"\\\{\\?\{|\{\\\{")
_ESCAPED_OR_UNREAD = re.compile(f"{_ESCAPED.pattern}|{UNREAD.pattern}")


def read_chapters(settings: Settings, paths: Iterable[Path]) -> tuple[tuple[Chapter, ...], list[Problem]]:
    chapters, problems, prose = [], [], _prose_of(settings)
    for path in paths:
        name = settings.name_of(path)
        try:
            given = settings.dialect.texts.get(path)
            text = read_text(path, name) if given is None else decode(given.encode(), name)
            reader = _Reader(settings, prose, Text(name, text))
            chapters.append(reader.read(len(text) - len(settings.dialect.body_of(text))))
            problems += reader.problems
        except BookError as error:
            chapters.append(Chapter(name, "", ()))
            problems.append(error.at(error.place or Place(name, 1)))
    return tuple(chapters), problems


def read_body(settings: Settings, name: str, text: str) -> Chapter:
    """For a text with no front matter that is in no file. A directive that cannot be read has no parts."""
    return _Reader(settings, _prose_of(settings), Text(name, text)).read(0)


def _prose_of(settings: Settings) -> Prose:
    if not settings.dialect.is_mdbook:
        return Prose(settings)
    from bendbook.scan.commonmark import CommonMark  # loading it would slow the other host

    return CommonMark(settings)


class _Reader:
    def __init__(self, settings: Settings, prose: Prose, chapter: Text) -> None:
        self.settings, self.prose, self.chapter, self.text = settings, prose, chapter, chapter.text
        self.styles, self.is_mdbook = settings.options.includes, settings.dialect.is_mdbook
        defined = settings.dialect.foreign
        self.foreign = None if defined is None else Foreign(self.text, defined)
        self.problems: list[Problem] = []
        self.literals = 0

    def read(self, body: int) -> Chapter:
        """`body` is the offset at which the front matter ends."""
        text = self.text
        if not text.startswith("---") and (lost := UNREAD.search(text, 0, body)):
            message = "MkDocs drops opening lines like `Name: text` as metadata, and this directive with them"
            self._report(lost.start(), f"{message}; put a heading or a blank line first")
        marks = list(landmarks(text, body))
        fences = Fences(self.settings, self.chapter, self.prose, body, self.problems)
        probes = [range(mark.probe.start - body, mark.probe.stop - body) for mark in marks]
        if fences.plainly_hold(marks):
            placed = dict.fromkeys(marks, Placement.CODE)
        else:
            placed = dict(zip(marks, self.prose.placements_at(fences.readable()[body:], probes), strict=True))

        spans = fences.spans(placed)
        fenced, including, position = list(spans), [], 0
        for mark, placement in placed.items():
            if mark.start < position or any(span.start <= mark.start < span.end for span in fenced):
                continue
            if isinstance(mark, Tie) or placement is Placement.HIDDEN:
                continue
            if isinstance(mark, Braces) and (span := self._braces(mark, placement, fences)):
                spans.append(span)
                position = span.end
            elif isinstance(mark, Scissors) and self.prose.has_snippets:
                including += [mark] * placement.is_read
            elif not (isinstance(mark, Braces) and placement.is_read):
                self._check_unread_include(mark, placement)
        spans.sort(key=lambda span: span.start)
        self.literals += len(_ESCAPED.findall(text)) + self._check_included(body, spans, including)
        self.literals += sum(
            part.count("{{") for span in spans for part in span.parts if isinstance(part, str)
        )
        return Chapter(self.chapter.name, text, tuple(spans), self.literals)

    def _report(self, offset: int, message: str) -> None:
        self.problems.append(Problem(self.chapter.place(offset), message))

    def _check_unread_include(self, mark: Landmark, placement: Placement) -> None:
        line = self.chapter.line_at(mark.start).strip("> \t")
        if isinstance(mark, Scissors):
            if line.strip("-8<") and (placement.is_read or "snippets" in self.styles):
                advice = "put it in a fence and set `includes: [snippets]`, or turn on `pymdownx.snippets`"
                self._report(mark.start, f"nothing reads this include line; {advice}")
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
            text = (
                text[: span.start]
                + ("".join(map(str, span.parts)) if span.is_text else "directive")
                + text[span.end :]
            )
        found = self.prose.found_with_includes(text[body:], _ESCAPED_OR_UNREAD)
        if unread := list(filter(UNREAD.match, found)):
            message = f"the included Markdown holds `{unread[0]}…`, and directives are read only in chapters"
            starts = [mark.start for mark in including]
            for start in list(filter(self._includes_a_directive, starts)) or starts[:1] or [0]:
                self._report(start, f"{message}; move it into this one")
        return len(found) - len(unread)

    def _includes_a_directive(self, offset: int) -> bool:
        line = self.chapter.line_at(offset).lstrip("> \t")
        return any(map(UNREAD.match, self.prose.found_with_includes(line, _ESCAPED_OR_UNREAD)))

    def _braces(self, braces: Braces, placement: Placement, fences: Fences) -> Span | None:
        """None for those that are not ours to read."""
        place = self.chapter.place(braces.start)
        include = includes.MDBOOK.match(self.text, braces.start)
        if not placement.is_read and not (include and self.is_mdbook):  # mdBook includes in any code
            return None
        if self.foreign and not self.is_mdbook and self.foreign.shows_as_it_is(braces.start):
            self.literals += 1
            return None
        try:
            span = fences.unfenced(include, placement) if include else self._directive(braces, placement)
            if span and not span.stays:
                _check_placement(span, placement)
            return span
        except BookError as error:
            self.problems.append(error.at(place))
            return Span(braces.start, braces.end, place)

    def _directive(self, braces: Braces, placement: Placement) -> Span | None:
        place = self.chapter.place(braces.start)
        expression = self.text[braces.start + 2 : braces.end - 2]
        if "mdbook" in self.styles and not self.is_mdbook and includes.TITLE.match(self.text, braces.start):
            return Span(braces.start, braces.end, place, ("",))
        rest_of_line = self.text[braces.end :].partition("\n")[0]
        if self.foreign and self.foreign.owns(expression if braces.closed else rest_of_line):
            return None
        if not braces.closed:
            raise BookError("this `{{` is never closed; end it with `}}`, or write `\\{{` to show it")
        found = evaluate(expression)
        is_quote = len(found) == 1 and isinstance(found[0], Quote)
        numbers = numbers_in(self.text, range(braces.start, braces.end)) if is_quote else ()
        parts = tuple(part if isinstance(part, str) else Use(part, place, numbers) for part in found)
        return Span(braces.start, braces.end, place, parts, placement=placement)


def _check_placement(span: Span, placement: Placement) -> None:
    uses = [part for part in span.parts if isinstance(part, Use)]
    inline = all(use.directive.is_inline for use in uses)
    if uses and (placement is Placement.TAG or (placement is Placement.ATTRIBUTE and not inline)):
        raise BookError(
            "this directive stands inside an HTML tag or a link's address; a `<` in text is `&lt;`"
        )
    if placement is Placement.HEADING and not inline:
        raise BookError("this directive gives a block, which cannot stand in a heading; put it below")
