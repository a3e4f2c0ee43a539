"""Text as Markdown that shows that very text."""

import re
from collections.abc import Iterable


def escape(text: str) -> str:
    """Character references mean the same in every Markdown, where backslashes do not."""
    return re.sub(r"[\\`*_{}\[\]<>&|~$\n]", lambda match: f"&#{ord(match[0])};", text)


def fenced(text: str, language: str = "text") -> str:
    marks = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{marks}{language}\n{text}\n{marks}"


def markdown_table(headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [map(escape, headings), ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)
