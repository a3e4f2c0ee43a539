"""Asking the book's own Markdown parser, with the book's extensions, which text is prose."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import markdown
import pymdownx  # type: ignore[import-untyped]

from bendbook.model.jobs import digest
from bendbook.model.problems import BookError
from bendbook.model.settings import Settings
from bendbook.scan.markdown import Fence, fences
from bendbook.store.cache import Cache
from bendbook.text.html import Placement, find_in_html, placements_in_html

SNIPPETS = "pymdownx.snippets"
METHOD = 1  # raise this when a change here or in `text/html.py` makes cached answers wrong

_PROBE = re.compile(r"bendbookprobe\d+z")


class Prose:
    """For MkDocs."""

    def __init__(self, settings: Settings) -> None:
        self._dialect = settings.dialect
        self._cache = Cache(settings.cache_dir / "prose", tuple[Placement, ...])
        self.has_snippets = SNIPPETS in self._dialect.extensions
        self.always_includes = self.has_snippets and bool(
            self._dialect.configs.get(SNIPPETS, {}).get("auto_append")
        )

    def fences(self, text: str, start: int) -> list[Fence]:
        return list(fences(text, start))

    def placements_at(self, text: str, stretches: Sequence[range]) -> tuple[Placement, ...]:
        """Where each stretch comes out, found by putting a word in its place and converting the text."""
        if not stretches:
            return ()
        parts, position = [], 0
        for index, stretch in enumerate(stretches):
            parts += [text[position : stretch.start], f"bendbookprobe{index}z"]
            position = stretch.stop
        probed = "".join([*parts, text[position:]])
        key = digest(self._identity, probed)
        if (found := self._cache.get(key)) is None:
            seen = placements_in_html(self._html(probed), _PROBE)
            found = tuple(
                seen.get(f"bendbookprobe{index}z", Placement.HIDDEN) for index in range(len(stretches))
            )
            self._cache.put(key, found)
        return found

    def found_with_includes(self, text: str, pattern: re.Pattern[str]) -> list[str]:
        """The matches in prose, once Snippets has included its files. Escaped characters stay escaped."""
        html = _convert(self._with_includes, text)
        html = re.sub(r"\x02(\d+)\x03", lambda match: "\\" + chr(int(match[1])), html)
        return [match for match, placement in find_in_html(html, pattern) if placement.is_read]

    def _html(self, text: str) -> str:
        return _convert(self._without_includes, text)

    @cached_property
    def _identity(self) -> str:
        configs = {name: config for name, config in self._configs.items() if name != SNIPPETS}
        described = re.sub(r" at 0x[0-9a-f]+", "", ascii((self._dialect.extensions, configs)))
        return digest(METHOD, markdown.__version__, pymdownx.__version__, described)

    @cached_property
    def _without_includes(self) -> markdown.Markdown:
        extensions = [name for name in self._dialect.extensions if name != SNIPPETS]
        return markdown.Markdown(extensions=extensions, extension_configs=self._configs)

    @cached_property
    def _with_includes(self) -> markdown.Markdown:
        parser = markdown.Markdown(extensions=self._dialect.extensions, extension_configs=self._configs)
        parser.treeprocessors.deregister("unescape")
        return parser

    @cached_property
    def _configs(self) -> dict[str, dict[str, Any]]:
        """The book's, less what would only colour code, or would run it, as markdown-exec's fences do."""
        configs = {name: dict(config or {}) for name, config in self._dialect.configs.items()}
        configs.setdefault("pymdownx.highlight", {})["use_pygments"] = False
        configs.get("pymdownx.inlinehilite", {}).pop("custom_inline", None)
        own = configs.setdefault("pymdownx.superfences", {})
        own["custom_fences"] = [fence | {"format": _as_code} for fence in own.get("custom_fences", [])]
        return configs


def _as_code(source: str, *_: object, **__: object) -> str:
    return "<pre>" + " ".join(_PROBE.findall(source)) + "</pre>"


def _convert(parser: markdown.Markdown, text: str) -> str:
    try:
        return parser.reset().convert(text)
    except Exception as error:  # an extension can raise anything
        raise BookError(f"Markdown cannot convert this chapter: {error}") from error
