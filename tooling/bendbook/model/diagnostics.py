"""Telling a compiler's own words from the source that it echoes."""

import re
from collections.abc import Mapping

_GUTTER = re.compile(r"\s*(?:>?\s*\d+\s*>?\s*[|│:]|[|│>]|\d+\s)")


def says(diagnostic: str, words: str, files: Mapping[str, bytes]) -> bool:
    """Whether `words` stand in the diagnostic, and not only inside echoed lines or the names of files."""
    lines = {_squeezed(line) for data in files.values() for line in data.decode(errors="replace").split("\n")}
    own = "\n".join(" " * len(line) if _is_echo(line, lines) else line for line in diagnostic.split("\n"))
    for name in files:
        own = own.replace(name, " " * len(name)) if "." in name else own
    starts = (match.start() for match in re.finditer(f"(?={re.escape(words)})", diagnostic))
    return any(own[start : start + len(words)].strip() for start in starts)


def _is_echo(line: str, source_lines: set[str]) -> bool:
    if _squeezed(line) in source_lines:
        return True
    gutter = _GUTTER.match(line)
    rest = _squeezed(line[gutter.end() :]).strip(".…") if gutter else ""  # a long line may be cut short
    return bool(rest) and any(rest in source_line for source_line in source_lines)


def _squeezed(line: str) -> str:
    return "".join(line.split())
