"""From chapter files to the directives in them."""

from collections.abc import Iterable
from pathlib import Path

from bendbook.model.chapters import Chapter, Span, Use
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.settings import Settings
from bendbook.scan.dialects.base import OpenChapter
from bendbook.scan.dialects.mdbook import MdBook
from bendbook.scan.dialects.mkdocs import MkDocs
from bendbook.scan.dialects.snippets import Snippets
from bendbook.scan.expressions import evaluate, numbers_in
from bendbook.scan.fences import fenced_spans
from bendbook.scan.foreign import calls_a_directive
from bendbook.scan.markdown import Braces, Landmark, Tie, landmarks
from bendbook.scan.prose import Prose
from bendbook.store.files import decode, read_text
from bendbook.text.html import Placement


def _parser(settings: Settings) -> Prose:
    if settings.host.name == "mkdocs":
        return Prose(settings)
    from bendbook.scan.commonmark import CommonMark  # loading it would slow the other host

    return CommonMark(settings)


_DIALECTS = {"mkdocs": (Snippets, MkDocs), "mdbook": (Snippets, MdBook)}


def read_chapters(settings: Settings, paths: Iterable[Path]) -> tuple[tuple[Chapter, ...], list[Problem]]:
    chapters, problems, prose = [], [], _parser(settings)
    for path in paths:
        name = settings.name_of(path)
        try:
            given = settings.host.texts.get(path)
            text = read_text(path, name) if given is None else decode(given.encode(), name)
            chapter = OpenChapter(settings, prose, name, text, len(text) - len(settings.host.body_of(text)))
            chapters.append(_read(chapter))
            problems += chapter.problems
        except BookError as error:
            chapters.append(Chapter(name, "", ()))
            problems.append(error.at(error.place or Place(name, 1)))
    return tuple(chapters), problems


def read_body(settings: Settings, name: str, text: str) -> Chapter:
    """For a text with no front matter that is in no file. A directive that cannot be read has no parts."""
    return _read(OpenChapter(settings, _parser(settings), name, text, 0))


def _read(chapter: OpenChapter) -> Chapter:
    chapter.dialects += (dialect(chapter) for dialect in _DIALECTS[chapter.settings.host.name])
    unmarked = [span for dialect in chapter.dialects for span in dialect.unmarked_spans()]
    placed = _placed_marks(chapter, unmarked)
    fenced = fenced_spans(chapter, placed)
    spans: list[Span] = []
    for mark, placement in placed.items():
        is_taken = isinstance(mark, Tie) or _overlaps(mark.probe, fenced + spans[-1:])
        if is_taken or placement is Placement.HIDDEN:
            continue
        try:
            if span := _span_at(chapter, mark, placement):
                spans.append(span)
        except BookError as error:
            chapter.report(mark.start, error)
            spans.append(Span(mark.start, mark.end, chapter.place(mark.start)))
    spans += fenced
    spans += [span for span in unmarked if not _overlaps(range(span.start, span.end), spans)]
    spans.sort(key=lambda span: (span.start, span.end))
    shown = sum(part.count("{{") for span in spans for part in span.parts if isinstance(part, str))
    return Chapter(
        chapter.name, chapter.text, tuple(spans), chapter.literals + shown, frozenset(chapter.included)
    )


def _overlaps(stretch: range, spans: list[Span]) -> bool:
    return any(span.start < stretch.stop and stretch.start < span.end for span in spans)


def _placed_marks(chapter: OpenChapter, unmarked: list[Span]) -> dict[Landmark, Placement]:
    text, marks = chapter.text, list(landmarks(chapter.text, chapter.body))
    if marks and chapter.prose.are_plainly_fenced(marks, text, chapter.body, chapter.fences):
        return dict.fromkeys(marks, Placement.CODE)
    for span in unmarked:  # SuperFences sees no fence that still has mdBook's attributes
        if chapter.place(span.end) == span.place:
            text = text[: span.start].ljust(span.end) + text[span.end :]
    return chapter.prose.placements(text, chapter.body, marks)


def _span_at(chapter: OpenChapter, mark: Landmark, placement: Placement) -> Span | None:
    span = next(filter(None, (dialect.span_at(mark, placement) for dialect in chapter.dialects)), None)
    if span is None and isinstance(mark, Braces) and placement.is_read:
        span = _directive(chapter, mark, placement)
    if span and not span.stays:
        _check_placement(span, placement)
    return span


def _directive(chapter: OpenChapter, braces: Braces, placement: Placement) -> Span | None:
    """None for braces that are another tool's."""
    text, place, foreign = chapter.text, chapter.place(braces.start), chapter.settings.host.foreign
    if foreign is not None and not calls_a_directive(braces.expression, text, foreign):
        return None
    if not braces.opened:
        raise BookError("this directive is not opened; start it with `{{`, or put it in backticks to show it")
    if not braces.closed:
        raise BookError("this `{{` is never closed; end it with `}}`, or write `\\{{` to show it")
    found = evaluate(braces.expression)
    numbers = numbers_in(found[0], text, range(braces.start, braces.end)) if len(found) == 1 else ()
    parts = tuple(
        part
        if isinstance(part, str)
        else Use(part.on_machine(chapter.settings.options.machine), place, numbers)
        for part in found
    )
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
