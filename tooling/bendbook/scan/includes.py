"""An include line of any dialect, read as a quote."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from bendbook.directives.quote import Included, Style
from bendbook.model.chapters import Numbers, Spelling, Use
from bendbook.model.problems import BookError
from bendbook.model.settings import Settings
from bendbook.scan.markdown import Line, Text

_NUMBERED = re.compile(r"[0-9:,-]*")
_RANGE = re.compile(r"(?:-?[0-9]{1,9})?(?::(?:-?[0-9]{1,9})?)?")


class Include(Struct, frozen=True):
    start: int
    stop: int
    target: str  # `file`, `file:10:20` or `file:anchor`
    path: Path
    selection: str
    selection_start: int
    style: Style
    indent: str = ""
    dedent: bool = False
    playground: str = ""  # the info string of the fence that it makes for itself

    def source(self, settings: Settings) -> str:
        return os.path.relpath(self.path, settings.code_dir)

    def use(self, file: Text, settings: Settings) -> Use:
        """`file` is the text that holds it."""
        selection, place = self.selection, file.place(self.start)
        if self.target.startswith('"') and self.target.count('"') == 1:
            raise BookError(f"`{self.target}` lacks its closing quotation mark")
        quote = Included(self.source(settings), style=self.style, indent=self.indent, dedent=self.dedent)
        if not selection.strip(":"):
            return Use(quote, place)
        if not _NUMBERED.fullmatch(selection):
            return Use(replace(quote, anchor=selection.partition(":")[0].strip()), place)
        spelling: Spelling = "snippets" if self.style == "snippets" else "mdbook"
        numbers = (Numbers("lines", self.selection_start, self.selection_start + len(selection), spelling),)
        parts = selection.split(",")
        if not all(map(_RANGE.fullmatch, parts)) or ("-" in selection and spelling == "mdbook"):
            advice = f"write a range as `{self.path.name}:3:9`, counting from the first line"
            raise BookError(f"`{self.target}`: {advice}")
        if "-" in selection:
            return Use(replace(quote, from_end=selection), place, numbers)
        # A lone number is that line to mdBook, and all lines from there on to Snippets. To both, 0 is 1.
        rest = "-" if spelling == "snippets" else ""
        parts = [re.sub(r"^0+(?=:|$)|^(?=:$)", "1", part) for part in parts]
        lines = ",".join(part.replace(":", "-") if ":" in part else part + rest for part in parts)
        return Use(replace(quote, lines=lines), place, numbers)


Cut = Include | range  # a range is notation that is dropped, such as the mark that escapes an include


def split(lines: Sequence[Line], cuts: Iterable[Cut]) -> Iterator[tuple[int, str | Include]]:
    """The text and its line ends, with each include in its place. A part comes with its line's offset."""
    in_order = sorted(cuts, key=lambda cut: cut.start)
    for offset, line in lines:
        position = 0
        for cut in in_order:
            if position <= cut.start - offset <= len(line):
                yield offset, line[position : cut.start - offset]
                if isinstance(cut, Include):
                    yield from ((offset, cut.indent), (offset, cut))
                position = cut.stop - offset
        if position <= len(line):
            yield from ((offset, line[position:]), (offset, "\n"))
