"""The fences that bendbook reads: those that a comment ties to the book, and those with include lines."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from bendbook.directives.base import Directive
from bendbook.directives.quote import Quote
from bendbook.directives.registry import UNREAD
from bendbook.model.chapters import Numbers, Pasted, Span, Use, language_in, without_hidden_mark
from bendbook.model.problems import BookError, Problem
from bendbook.model.settings import Settings
from bendbook.scan import includes
from bendbook.scan.expressions import evaluate
from bendbook.scan.includes import Include, Target
from bendbook.scan.markdown import Fence, Landmark, Text, Tie, stray_mark
from bendbook.scan.prose import Prose
from bendbook.store.files import read_text
from bendbook.text.html import Placement

_STRING = r"""(?:"[^"]*"|'[^']*')"""
_ARGUMENT = re.compile(rf"(?:(\w+)\s*=\s*|(?<=[(,])\s*)({_STRING}|[0-9]+)(?=\s*[,)])|{_STRING}")
_ATTRIBUTES = re.compile(r"[\w+#-]*(,.*)")  # mdBook's, as in `rust,ignore`
_MAY_ENCLOSE = re.compile(r"<[!?a-zA-Z]|```|~~~")
_PROSE_SUFFIXES = (".md", ".markdown", ".html", ".htm", ".svg", ".txt", "")
_NUMBERED_INCLUDE = re.compile(r"(?<!\\)\{\{\s*#\w*include\s[^}]*:[0-9:]+\s*\}\}|<!--\s*bendbook:")


def numbers_in(text: str, call: range) -> tuple[Numbers, ...]:
    positional = iter(Quote.positional)
    found = []
    for match in _ARGUMENT.finditer(text, call.start, call.stop):
        argument = match[2] and (match[1] or next(positional, None))
        if argument in ("lines", "highlight"):
            found.append(Numbers(argument, match.start(2), match.end(2), "directive"))
    return tuple(found)


class Fences:
    def __init__(
        self, settings: Settings, chapter: Text, prose: Prose, body: int, problems: list[Problem]
    ) -> None:
        self.settings, self.chapter, self.text = settings, chapter, chapter.text
        self.prose, self.body, self.problems = prose, body, problems
        self.styles = settings.options.includes
        self.from_mdbook = "mdbook" in self.styles and not settings.dialect.is_mdbook

    @cached_property
    def _all(self) -> list[Fence]:
        return self.prose.fences(self.text, self.body)

    def readable(self) -> str:
        """The chapter with blanks for mdBook's attributes, since SuperFences sees no fence that has them."""
        text = self.text
        for part in filter(None, map(self._attributes, self._all if self.from_mdbook else ())):
            text = text[: part.start] + " " * len(part) + text[part.stop :]
        return text

    def plainly_hold(self, marks: list[Landmark]) -> bool:
        """Whether they all stand in fences beyond doubt, which spares a conversion of the chapter."""
        fences = self._all if marks and self.styles else []
        if not all(any(fence.start <= mark.start < fence.end for fence in fences) for mark in marks):
            return False
        if self.settings.dialect.is_mdbook:  # its parser found the fences
            return True
        ends = [self.body, *(end for fence in fences for end in (fence.start, fence.end)), len(self.text)]
        prose = "".join(self.text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
        return not _MAY_ENCLOSE.search(prose) and all(map(self._is_plain, fences))

    def _is_plain(self, fence: Fence) -> bool:
        """Not indented, with a language alone, and closed by the same marks."""
        last = self.text[self.text.rfind("\n", 0, fence.end) + 1 : fence.end]
        at_margin = fence.start == 0 or self.text[fence.start - 1] == "\n"
        return at_margin and last == fence.marks and bool(re.fullmatch(r"\w*", fence.info))

    def spans(self, placed: Mapping[Landmark, Placement]) -> list[Span]:
        ties = [mark for mark, placement in placed.items() if isinstance(mark, Tie) and placement.is_read]
        spans = list(map(self._tied, ties))
        tied = {span.end for span in spans}
        for fence in self._all if self.styles and (placed or self.from_mdbook) else ():
            inside = (
                placement for mark, placement in placed.items() if fence.start <= mark.start < fence.end
            )
            if fence.end in tied or any(placement is not Placement.CODE for placement in inside):
                continue
            if any(includes.holds_includes(line, self.styles) for _, line in fence.lines):
                spans.append(self._with_includes(fence))
            elif self.from_mdbook:
                spans += self._respelled(fence)
        return spans

    def unfenced(self, match: re.Match[str], placement: Placement) -> Span | None:
        """An include of mdBook's that stands outside any fence."""
        if "mdbook" not in self.styles:
            raise BookError("this is an mdBook include; set `includes: [mdbook]` to have it read")
        include, place = Include.of(match), self.chapter.place(match.start())
        target = self._target(include)
        if include.is_playground:
            parts = (self._use(include, target), "\n")
            return Span(
                match.start(), match.end(), place, parts, ",".join(["rust", *target.words]), placement
            )
        if self.settings.dialect.is_mdbook and (
            target.path.suffix in _PROSE_SUFFIXES or not placement.is_read
        ):
            return self._left_to_mdbook(match, include, target)
        if target.path.suffix == ".md":
            raise BookError("only code is included; for Markdown, use the `pymdownx.snippets` extension")
        return Span(match.start(), match.end(), place, (self._use(include, target),), placement=placement)

    def _left_to_mdbook(self, match: re.Match[str], include: Include, target: Target) -> Span:
        """It becomes part of the prose. mdBook passes over a missing file, so that is checked here."""
        name, place = self.settings.name_of(target.path), self.chapter.place(match.start())
        text = read_text(target.path, name)
        hidden = (found for found in UNREAD.finditer(text) if "#" not in found[0])
        if unread := next(hidden, None) or _NUMBERED_INCLUDE.search(text):
            raise BookError(
                f"{name} holds `{unread[0]}…`, which is checked only in chapters; move it into this one"
            )
        if include.target.startswith('"') or " " in target.path.name:
            raise BookError(
                "mdBook itself expands an include in prose, and 0.5.2 reads no quoted path or space"
            )
        is_code = not os.path.relpath(target.path, self.settings.code_dir).startswith("..")
        parts = (self._use(include, target),) if is_code or target.selection else (text,)
        return Span(match.start(), match.end(), place, parts, stays=True)

    def _tied(self, tie: Tie) -> Span:
        place = self.chapter.place(tie.start)
        fence = next((fence for fence in self._all if fence.start >= tie.end), None)
        try:
            if tie.call is None:
                raise BookError("this comment is never closed; end it with `-->`")
            if fence is None or self.text[tie.end : fence.start].strip("> \t\n"):
                raise BookError(
                    "no fence follows this comment; put the fence directly below it, and close it"
                )
            call = re.sub(r"\n[> \t]*", " ", self.text[tie.call.start : tie.call.stop])
            directive, *others = evaluate(call, tied=True)
            if others or not isinstance(directive, Directive):
                raise BookError("a comment holds one call of `example`, `output` or `quote`")
        except BookError as error:
            self.problems.append(error.at(place))
            return Span(tie.start, tie.end, place)
        first_line = self.chapter.place(fence.start).line + 1
        lines = tuple(line for _, line in fence.lines)
        pasted = Pasted(lines, first_line, language_in(fence.info), self._doubt(fence))
        numbers = numbers_in(self.text, tie.call) if type(directive) is Quote else ()
        return Span(tie.start, fence.end, place, (Use(directive, place, numbers, pasted),), fence.info)

    def _doubt(self, fence: Fence) -> str:
        if (offset := stray_mark(self.text, fence, self._all)) is None:
            return ""
        cause = f"it may lack its closing marks, since those near line {self.chapter.place(offset).line}"
        return f"{cause} do not pair up; close each fence, with longer marks where one holds another"

    def _with_includes(self, fence: Fence) -> Span:
        parts: list[str | Use] = []
        for part in filter(None, includes.fence_parts(fence, self.styles)):
            if isinstance(part, str):
                parts.append(part)
                continue
            try:
                if part.is_playground:
                    raise BookError("`#playground` makes a fence of its own; here, use `#include`")
                parts.append(self._use(part, self._target(part)))
            except BookError as error:
                self.problems.append(error.at(self.chapter.place(part.offset)))
        return Span(fence.start, fence.end, self.chapter.place(fence.start), tuple(parts), fence.info)

    def _respelled(self, fence: Fence) -> Iterator[Span]:
        """For MkDocs, a fence of mdBook's loses its attributes, and the lines that mdBook would hide."""
        place = self.chapter.place(fence.start)
        if part := self._attributes(fence):
            yield Span(part.start, part.stop, place, ("",))
        for offset, line in fence.lines if language_in(fence.info) == "rust" else ():
            if (shown := without_hidden_mark(line)) is None:
                yield Span(self.text.rfind("\n", 0, offset), offset + len(line), place, ("",))
            elif shown != line:
                yield Span(offset, offset + len(line), place, (shown,))

    def _attributes(self, fence: Fence) -> range | None:
        if match := _ATTRIBUTES.fullmatch(fence.info):
            start = self.text.index(fence.info, fence.start)
            return range(start + match.start(1), start + match.end(1))
        return None

    def _target(self, include: Include) -> Target:
        return includes.target_of(include, self.settings.root / self.chapter.name, self.settings)

    def _use(self, include: Include, target: Target) -> Use:
        quote, numbers = includes.as_quote(include, target, self.settings)
        return Use(quote, self.chapter.place(include.offset), numbers)
