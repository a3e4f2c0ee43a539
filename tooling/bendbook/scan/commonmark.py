"""Which text is prose, and where the fences are, as mdBook reads a chapter."""

import re
from functools import cached_property

import markdown_it
from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from bendbook.model.jobs import digest
from bendbook.scan.markdown import Fence
from bendbook.scan.prose import METHOD, Prose


class CommonMark(Prose):
    def fences(self, text: str, start: int) -> list[Fence]:
        """Those that are closed, and not merely ended by their list item or by the chapter."""
        starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
        found = []
        for token in self._blocks.parse(text):
            if token.type != "fence" or token.map is None:
                continue
            first, after = token.map
            lines = token.content.split("\n")[:-1]
            if after - first != len(lines) + 2:
                continue
            body = tuple((starts[row + 1] - 1 - len(line), line) for row, line in enumerate(lines, first + 1))
            opening = text.index(token.markup, starts[first])
            found.append(Fence(opening, starts[after] - 1, token.markup, token.info.strip(), body))
        return found

    def _are_sure(self, found: list[Fence], text: str, start: int) -> bool:
        return True  # the parser itself found them

    def _html(self, text: str) -> str:
        return str(self._parser.render(text))

    @cached_property
    def _identity(self) -> str:
        return digest(METHOD, "commonmark", markdown_it.__version__)

    @cached_property
    def _parser(self) -> MarkdownIt:
        return _new_parser()

    @cached_property
    def _blocks(self) -> MarkdownIt:
        return _new_parser().disable("inline")


def _new_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table").use(deflist_plugin)
    return parser.use(footnote_plugin, inline=False, move_to_end=False)
