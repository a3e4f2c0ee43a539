"""The include lines of PyMdown Snippets. Outside fences, they are left to that extension."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bendbook.model.chapters import Span, Use
from bendbook.model.problems import BookError
from bendbook.model.settings import SNIPPETS
from bendbook.scan.dialects.base import Dialect, OpenChapter
from bendbook.scan.dialects.nested import expand
from bendbook.scan.includes import Cut, Include
from bendbook.scan.markdown import Landmark, Line, Scissors
from bendbook.text.html import Placement

_LINE = re.compile(r"""(\s*)(;*)-+8<-+(?:[ \t]+(["'])(.+)\3)?\s*""")
_UNQUOTED_LINE = re.compile(r"^(?:[ \t]*>)*(.*)", re.M)


class Snippets(Dialect):
    def __init__(self, chapter: OpenChapter) -> None:
        self.chapter, settings = chapter, chapter.settings
        self.is_on = "snippets" in settings.options.includes
        self._has_extension = SNIPPETS in settings.host.extensions
        self._config = settings.host.configs.get(SNIPPETS, {})

    def cuts(self, lines: Sequence[Line], folder: Path) -> Iterator[Cut]:
        listing = False  # between two bare `--8<--` lines, each line names a file
        for offset, line in lines:
            match = _LINE.fullmatch(line)
            target = (match[4] or "" if match else line).strip()
            if match and match[2]:
                yield range(offset + match.start(2), offset + match.start(2) + 1)
            elif match and not match[4]:
                listing = not listing
                yield range(offset, offset + len(line) + 1)
            elif (match or listing) and target.startswith(";"):
                yield range(offset, offset + len(line) + 1)
            elif (match or listing) and target:
                yield self._include(offset, line, target)

    def span_at(self, mark: Landmark, placement: Placement) -> Span | None:
        if not isinstance(mark, Scissors):
            return None
        if self._has_extension:
            return self._left_to_host(self._includes_at(mark), mark.start) if placement.is_read else None
        if self.chapter.line_at(mark.start).strip("-8<> \t") and (placement.is_read or self.is_on):
            advice = "put it in a fence and set `includes: [snippets]`, or turn on `pymdownx.snippets`"
            raise BookError(f"nothing reads this include line; {advice}")
        return None

    def check_expandable(self, include: Include, depth: int) -> None:
        if not self._has_extension:
            raise BookError("only the `pymdownx.snippets` extension can expand this include line")

    def unmarked_spans(self) -> Iterator[Span]:
        if self._has_extension and (names := self._config.get("auto_append")):
            includes = [self._include(0, name, name) for name in names]
            yield self._left_to_host((include for include in includes if include.path.exists()), 0)

    def _includes_at(self, mark: Scissors) -> Iterator[Include]:
        """That of its own line, or those of the list that it opens."""
        text = self.chapter.text
        lines = [(line.start(1), line[1]) for line in _UNQUOTED_LINE.finditer(text, self.chapter.body)]
        next_mark = next((at for at, line in lines if at > mark.start and _LINE.fullmatch(line)), len(text))
        for cut in self.cuts(lines, self.chapter.folder):
            if isinstance(cut, Include) and mark.start < cut.stop and cut.start < next_mark:
                yield cut

    def _left_to_host(self, includes: Iterable[Include], offset: int) -> Span:
        uses: list[Use] = []
        for include in includes:
            try:
                uses += expand(self, include)[1]
            except BookError as error:
                if self.is_on:
                    self.chapter.report(include.start, error)
        return Span(offset, offset, self.chapter.place(offset), tuple(uses), stays=True)

    def _include(self, offset: int, line: str, target: str) -> Include:
        file, colon, selection = target.partition(":")
        bases = self._config.get("base_path", [self.chapter.settings.root])
        paths = [(base.parent if base.is_file() else base) / file.strip() for base in bases]
        return Include(
            start=offset,
            stop=offset + len(line),
            target=target,
            path=next(filter(os.path.lexists, paths), paths[0]),
            selection=selection,
            selection_start=offset + line.rindex(target) + len(file) + 1,
            style="snippets",
            indent=line[: len(line) - len(line.lstrip())].expandtabs(4),
            dedent=bool(colon and self._config.get("dedent_subsections")),
        )
