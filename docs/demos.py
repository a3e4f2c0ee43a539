"""A hook for the manual: each `!!! demo` block is shown first as it was written, and then as it comes out."""

import re
import textwrap
from pathlib import Path
from typing import Any

DEMO = re.compile(r"^!!! demo\n((?:(?:    .*)?\n)*)", re.M)


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """bendbook has answered the directives by now, so their text comes from the page's file."""
    sources = iter(DEMO.findall(Path(page.file.abs_src_path).read_text(encoding="utf-8")))

    def with_source(demo: re.Match[str]) -> str:
        fence = f"`````markdown\n{textwrap.dedent(next(sources)).strip()}\n`````\n\n"
        return f'!!! demo "You write"\n{textwrap.indent(fence, "    ")}!!! demo "The page shows"\n{demo[1]}'

    return DEMO.sub(with_source, markdown.rstrip("\n") + "\n")
