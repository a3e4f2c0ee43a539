"""The fences that bendbook reads: those that a comment ties to the book, and those with include lines."""

import re
from collections.abc import Mapping

from bendbook.directives.base import Directive
from bendbook.model.chapters import Pasted, Span, Use, language_in
from bendbook.model.problems import BookError
from bendbook.scan.dialects.base import OpenChapter
from bendbook.scan.expressions import evaluate, numbers_in
from bendbook.scan.includes import split
from bendbook.scan.markdown import Fence, Landmark, Tie, stray_mark
from bendbook.text.html import Placement


def fenced_spans(chapter: OpenChapter, placed: Mapping[Landmark, Placement]) -> list[Span]:
    ties = [mark for mark, placement in placed.items() if isinstance(mark, Tie) and placement.is_read]
    spans = [_tied(chapter, tie) for tie in ties]
    tied = {span.end for span in spans}
    may_include = any(dialect.is_on for dialect in chapter.dialects) and (placed or chapter.literals)
    for fence in chapter.fences if may_include else ():
        inside = {placement for mark, placement in placed.items() if fence.start <= mark.start < fence.end}
        if fence.end not in tied and inside <= {Placement.CODE} and (span := _with_includes(chapter, fence)):
            spans.append(span)
    return spans


def _tied(chapter: OpenChapter, tie: Tie) -> Span:
    text, place = chapter.text, chapter.place(tie.start)
    fence = next((fence for fence in chapter.fences if fence.start >= tie.end), None)
    try:
        if tie.fault:
            raise BookError(tie.fault)
        if fence is None or text[tie.end : fence.start].strip("> \t\n"):
            if text[tie.end :].lstrip("> \t\n").startswith(("```", "~~~")):
                raise BookError("the fence below this comment is never closed; add its closing marks")
            raise BookError("no fence follows this comment; put the fence directly below it")
        call = re.sub(r"\n[> \t]*", " ", text[tie.call.start : tie.call.stop])
        directive, *others = evaluate(call, tied=True) or ("",)
        if others or not isinstance(directive, Directive):
            raise BookError("a comment holds one call of `example`, `output` or `quote`")
    except BookError as error:
        chapter.report(tie.start, error)
        return Span(tie.start, tie.end, place)
    first_line = chapter.place(fence.start).line + 1
    lines = tuple(line for _, line in fence.lines)
    pasted = Pasted(lines, first_line, language_in(fence.info), _doubt(chapter, fence))
    use = Use(directive, place, numbers_in(directive, text, tie.call), pasted)
    return Span(tie.start, fence.end, place, (use,), fence.info, stays=chapter.prose.has_formatter(fence))


def _doubt(chapter: OpenChapter, fence: Fence) -> str:
    if (offset := stray_mark(chapter.text, fence, chapter.fences)) is None:
        return ""
    cause = f"it may lack its closing marks, since those near line {chapter.place(offset).line}"
    return f"{cause} do not pair up; close each fence, with longer marks where one holds another"


def _with_includes(chapter: OpenChapter, fence: Fence) -> Span | None:
    dialects = [dialect for dialect in chapter.dialects if dialect.is_on]
    owners = {cut: dialect for dialect in dialects for cut in dialect.cuts(fence.lines, chapter.folder)}
    if not owners:
        return None
    stays = chapter.prose.has_formatter(fence)
    parts: list[str | Use] = []
    for _, part in split(fence.lines, owners):
        if isinstance(part, str):
            parts.append(part)
            continue
        try:
            if part.playground:
                raise BookError("`#playground` makes a fence of its own; here, use `#include`")
            if stays:
                owners[part].check_expandable(part, 0)
            parts.append(part.use(chapter, chapter.settings))
        except BookError as error:
            chapter.report(part.start, error)
    place = chapter.place(fence.start)
    return Span(fence.start, fence.end, place, tuple(filter(None, parts)), fence.info, stays=stays)
