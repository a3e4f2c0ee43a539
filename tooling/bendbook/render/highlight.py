"""Highlighting whole files, line by line, so that a quote that starts inside a comment is still right."""

import html
from functools import cache, lru_cache
from pathlib import Path

import pygments
from pygments.lexer import Lexer
from pygments.token import STANDARD_TYPES, _TokenType

from bendbook.model.jobs import digest
from bendbook.store.cache import Cache


@lru_cache(maxsize=1024)
def language_of(source: str) -> str:
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(source)
    return lexer.aliases[0] if lexer and lexer.aliases else "text"


@lru_cache(maxsize=2048)
def highlighted(lines: tuple[str, ...], language: str, revision: float, cache_dir: Path) -> tuple[str, ...]:
    """The HTML of each line."""
    stored = Cache(cache_dir / "highlights", tuple[str, ...])
    key = digest(pygments.__version__, revision, language, lines)
    if (found := stored.get(key)) is None:
        stored.put(key, found := _highlight("\n".join(lines), _lexer(language)))
    return found


def highlighted_text(text: str, language: str) -> tuple[str, ...]:
    """For a few lines that are in no file."""
    return _highlight(text, _lexer(language))


@lru_cache(maxsize=64)
def _lexer(language: str) -> Lexer:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return get_lexer_by_name("text")


def _highlight(text: str, lexer: Lexer) -> tuple[str, ...]:
    tokens = [(kind, value) for _, kind, value in lexer.get_tokens_unprocessed(text + "\n")]
    if "".join(value for _, value in tokens) != text + "\n":  # a few lexers drop or add text
        return tuple(html.escape(line, quote=False) for line in text.split("\n"))
    lines = [""]
    for kind, value in tokens:
        if value == " ":
            lines[-1] += value
            continue
        style = _style(kind)
        for index, piece in enumerate(html.escape(value, quote=False).split("\n")):
            if index:
                lines.append("")
            lines[-1] += f'<span class="{style}">{piece}</span>' if style and piece.strip() else piece
    return tuple(lines[:-1])


@cache
def _style(kind: _TokenType) -> str:
    while kind not in STANDARD_TYPES and kind.parent:
        kind = kind.parent
    return STANDARD_TYPES.get(kind, "")
