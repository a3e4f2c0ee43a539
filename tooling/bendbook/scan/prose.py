"""Asking the book's own Markdown parser, with the book's extensions, which text is prose."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import markdown
import pymdownx  # type: ignore[import-untyped]

from bendbook.model.jobs import digest
from bendbook.model.problems import BookError
from bendbook.model.settings import NEEDED_EXTENSIONS, SNIPPETS, Settings
from bendbook.scan.markdown import Fence, Landmark, fences
from bendbook.store.cache import Cache
from bendbook.text.html import Placement, placements_in_html

METHOD = 1  # raise this when a change here or in `text/html.py` makes cached answers wrong

_PROBE = re.compile(r"bendbookprobe\d+z")
_MAY_ENCLOSE = re.compile(r"<[!?a-zA-Z]|```|~~~")
_FORMATTED = "<pre data-formatted>"
_SAMPLE = "# A\n\n[A](a.md#a) ![A](a.png)"


class Prose:
    """For MkDocs."""

    def __init__(self, settings: Settings) -> None:
        self._host = settings.host
        self._cache = Cache(settings.cache_dir / "prose", tuple[Placement, ...])

    def fences(self, text: str, start: int) -> list[Fence]:
        return list(fences(text, start))

    def has_formatter(self, fence: Fence) -> bool:
        """Whether SuperFences gives it to another's formatter, such as Mermaid's or markdown-exec's."""
        if not self._configs["pymdownx.superfences"]["custom_fences"]:
            return False
        return _FORMATTED in self._html(f"{fence.marks}{fence.info}\n{fence.marks}")

    def are_plainly_fenced(self, marks: list[Landmark], text: str, start: int, found: list[Fence]) -> bool:
        """Whether they all stand in fences beyond doubt, which spares a conversion of the chapter."""
        is_inside = all(any(fence.start <= mark.start < fence.end for fence in found) for mark in marks)
        return is_inside and self._are_sure(found, text, start)

    def placements(self, text: str, start: int, marks: Sequence[Landmark]) -> dict[Landmark, Placement]:
        """Where each mark comes out, found by putting a word in its place and converting the text."""
        if not marks:
            return {}
        parts, words = [], [f"bendbookprobe{index}z" for index in range(len(marks))]
        for mark, word in zip(marks, words, strict=True):
            parts += [text[start : mark.probe.start], word]
            start = mark.probe.stop
        probed = "".join([*parts, text[start:]])
        key = digest(self._identity, probed)
        if (found := self._cache.get(key)) is None:
            seen = placements_in_html(self._html(probed), _PROBE)
            found = tuple(seen.get(word, Placement.HIDDEN) for word in words)
            self._cache.put(key, found)
        return dict(zip(marks, found, strict=True))

    def _are_sure(self, found: list[Fence], text: str, start: int) -> bool:
        ends = [start, *(end for fence in found for end in (fence.start, fence.end)), len(text)]
        prose = "".join(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
        return not _MAY_ENCLOSE.search(prose) and all(_is_plain(fence, text) for fence in found)

    def _html(self, text: str) -> str:
        try:
            return self._markdown.reset().convert(text)
        except Exception as error:  # an extension can raise anything
            raise BookError(f"Markdown cannot convert this chapter: {error}") from error

    @cached_property
    def _identity(self) -> str:
        configs = {name: config for name, config in self._configs.items() if name != SNIPPETS}
        described = re.sub(r" at 0x[0-9a-f]+", "", ascii((self._host.extensions, configs)))
        return digest(METHOD, markdown.__version__, pymdownx.__version__, described)

    @cached_property
    def _markdown(self) -> markdown.Markdown:
        """Less the extensions that work only in MkDocs' own conversion, as Material's `preview` does."""
        names = [name for name in self._host.extensions if name != SNIPPETS]
        if parser := self._working_parser(names):
            return parser
        names = [name for name in names if self._working_parser([name, *NEEDED_EXTENSIONS])]
        return markdown.Markdown(extensions=names, extension_configs=self._configs)

    def _working_parser(self, names: list[str]) -> markdown.Markdown | None:
        try:
            parser = markdown.Markdown(extensions=names, extension_configs=self._configs)
            parser.convert(_SAMPLE)
        except Exception:
            return None
        return parser

    @cached_property
    def _configs(self) -> dict[str, dict[str, Any]]:
        """The book's, less what would only colour code, or would run it, as markdown-exec's fences do."""
        configs = {name: dict(config or {}) for name, config in self._host.configs.items()}
        configs.setdefault("pymdownx.highlight", {})["use_pygments"] = False
        configs.get("pymdownx.inlinehilite", {}).pop("custom_inline", None)
        own = configs.setdefault("pymdownx.superfences", {})
        own["custom_fences"] = [fence | {"format": _as_code} for fence in own.get("custom_fences", [])]
        return configs


def _as_code(source: str, *_: object, **__: object) -> str:
    return _FORMATTED + " ".join(_PROBE.findall(source)) + "</pre>"


def _is_plain(fence: Fence, text: str) -> bool:
    """Not indented, with a language alone, and closed by the same marks."""
    last = text[text.rfind("\n", 0, fence.end) + 1 : fence.end]
    at_margin = fence.start == 0 or text[fence.start - 1] == "\n"
    return at_margin and last == fence.marks and bool(re.fullmatch(r"\w*", fence.info))
