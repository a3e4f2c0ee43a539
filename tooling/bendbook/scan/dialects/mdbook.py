"""mdBook's include lines, in a book that mdBook builds."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from bendbook.directives.quote import Style
from bendbook.model.chapters import Span
from bendbook.model.problems import BookError
from bendbook.scan.dialects.base import Dialect, OpenChapter
from bendbook.scan.dialects.nested import expand
from bendbook.scan.includes import Cut, Include
from bendbook.scan.markdown import Landmark, Line
from bendbook.text.html import Placement

INCLUDE = re.compile(r"(\\?)\{\{\s*#(include|rustdoc_include|playground|playpen)\s+([^}]+?)\s*\}\}")
MAX_DEPTH = 10  # mdBook drops what lies deeper

_QUOTED = re.compile(r'"((?:\\.|[^"\\])*)"\s*')
_PROSE_SUFFIXES = (".md", ".markdown", ".html", ".htm", ".svg", ".txt", "")


class MdBook(Dialect):
    plain_style: Style = "mdbook"

    def __init__(self, chapter: OpenChapter) -> None:
        self.chapter = chapter
        self.is_on = "mdbook" in chapter.settings.options.includes

    def cuts(self, lines: Sequence[Line], folder: Path) -> Iterator[Cut]:
        for offset, line in lines:
            for match in INCLUDE.finditer(line):
                start = offset + match.start()
                yield range(start, start + 1) if match[1] else self.include_of(match, offset, folder)

    def span_at(self, mark: Landmark, placement: Placement) -> Span | None:
        if not (match := INCLUDE.match(self.chapter.text, mark.start)):
            return None
        include = self.include_of(match, 0, self.chapter.folder)
        use = include.use(self.chapter, self.chapter.settings)
        if include.playground:
            return Span(mark.start, match.end(), use.place, (use, "\n"), include.playground, placement)
        if self.is_left_to_host(include, placement):
            text, uses = expand(self, include)
            if use.numbers or not include.source(self.chapter.settings).startswith(".."):
                uses.append(use)
            return Span(mark.start, match.end(), use.place, (text, *uses), stays=True)
        return Span(mark.start, match.end(), use.place, (use,), placement=placement)

    def is_left_to_host(self, include: Include, placement: Placement) -> bool:
        return include.path.suffix in _PROSE_SUFFIXES or not placement.is_read

    def check_expandable(self, include: Include, depth: int) -> None:
        if include.target.startswith('"') or " " in include.path.name:
            raise BookError("mdBook itself expands this include, and 0.5.2 reads no quoted path or space")
        if depth >= MAX_DEPTH:
            raise BookError(f"mdBook drops an include that lies more than {MAX_DEPTH} files deep")

    def include_of(self, match: re.Match[str], offset: int, folder: Path) -> Include:
        file, rest = _file_and_rest(match[3], folder)
        selection, *words = re.split(r"\s+", rest.rstrip())
        if not selection.startswith(":"):
            selection, words = "", rest.split()
        if selection == ":" or selection.endswith(","):  # spaces inside it, as in `file: name`
            selection, words = rest.rstrip(), []
        return Include(
            start=offset + match.start(),
            stop=offset + match.end(),
            target=match[3],
            path=folder / file,
            selection=selection[1:],
            selection_start=offset + match.end(3) - len(rest) + 1,
            style="rustdoc" if match[2] == "rustdoc_include" else self.plain_style,
            playground=",".join(["rust", *words]) if match[2].startswith("play") else "",
        )


def _file_and_rest(target: str, folder: Path) -> tuple[str, str]:
    if quoted := _QUOTED.match(target):
        file = re.sub(r"\\(.)", r"\1", quoted[1])
        if ":" in file and not os.path.lexists(folder / file):  # the selection is inside the marks
            return file.partition(":")[0], target[target.index(":") :].replace('"', " ")
        return file, target[quoted.end() :]
    file = target.partition(":")[0]
    if not os.path.lexists(folder / file) and os.path.lexists(folder / file.split(" ")[0]):
        file = file.split(" ")[0]
    return file, target[len(file) :]
