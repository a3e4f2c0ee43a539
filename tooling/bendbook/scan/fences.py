"""The fences that bendbook reads: those that a comment ties to the book, and those with include lines."""

import re
from bisect import bisect_left
from collections.abc import Mapping

from msgspec.structs import replace

from bendbook.directives.base import Directive
from bendbook.directives.output import Output
from bendbook.model.chapters import Pasted, Span, Use, attributes_in, language_in
from bendbook.model.problems import BookError
from bendbook.scan.code_dir import CodeDir
from bendbook.scan.dialects.base import OpenChapter
from bendbook.scan.expressions import evaluate, numbers_in
from bendbook.scan.includes import split
from bendbook.scan.markdown import Fence, Landmark, Tie, stray_marks
from bendbook.text.html import Placement
from bendbook.text.plain import split_lines


def fenced_spans(chapter: OpenChapter, placed: Mapping[Landmark, Placement]) -> list[Span]:
    ties = [mark for mark, placement in placed.items() if isinstance(mark, Tie) and placement.is_read]
    strays = stray_marks(chapter.text, chapter.fences) if ties else {}
    spans = [_tied(chapter, tie, strays) for tie in ties]
    tied = {span.end for span in spans}
    may_include = any(dialect.is_on for dialect in chapter.dialects) and (placed or chapter.literals)
    for fence in (fence for fence in chapter.fences if may_include and fence.end not in tied):
        inside = {placement for mark, placement in placed.items() if fence.start <= mark.start < fence.end}
        if inside <= {Placement.CODE} and (span := _with_includes(chapter, fence)):
            spans.append(span)
    return spans


def _tied(chapter: OpenChapter, tie: Tie, strays: Mapping[int, int]) -> Span:
    text, place = chapter.text, chapter.place(tie.start)
    index = bisect_left(chapter.fences, tie.end, key=lambda fence: fence.start)
    fence = next(iter(chapter.fences[index : index + 1]), None)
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
        pasted = _included_output(chapter, fence) if isinstance(directive, Output) else None
    except BookError as error:
        chapter.report(tie.start, error)
        return Span(tie.start, tie.end, place)
    first_line = chapter.place(fence.start).line + 1
    lines = tuple(line for _, line in fence.lines)
    pasted = pasted or Pasted(
        lines, first_line, language_in(fence.info), _doubt(chapter, strays.get(fence.start))
    )
    use = Use(
        directive.on_machine(None),
        place,
        numbers_in(directive, text, tie.call),
        pasted,
        attributes_in(fence.info),
    )
    return Span(tie.start, fence.end, place, (use,), fence.info, stays=chapter.prose.has_formatter(fence))


def _included_output(chapter: OpenChapter, fence: Fence) -> Pasted | None:
    """Where a fence is one include of a whole file, that file is what is checked, and rewritten."""
    cuts = [
        cut
        for dialect in chapter.dialects
        if dialect.is_on
        for cut in dialect.cuts(fence.lines, chapter.folder)
    ]
    parts = [part for _, part in split(fence.lines, cuts) if not isinstance(part, str) or part.strip()]
    if len(parts) != 1 or isinstance(parts[0], str) or parts[0].selection.strip(":"):
        return None
    code = CodeDir(chapter.settings)
    source = code.locate(parts[0].source(chapter.settings))
    return Pasted(tuple(split_lines(code.text(source))), 1, language_in(fence.info), file=source)


def _doubt(chapter: OpenChapter, offset: int | None) -> str:
    if offset is None:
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
            parts.append(replace(part.use(chapter, chapter.settings), attributes=attributes_in(fence.info)))
        except BookError as error:
            chapter.report(part.start, error)
    place = chapter.place(fence.start)
    return Span(fence.start, fence.end, place, tuple(filter(None, parts)), fence.info, stays=stays)
