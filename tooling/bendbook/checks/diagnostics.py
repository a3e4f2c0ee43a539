"""Reading what a compiler says: its own words apart from the source that it echoes, and its lines."""

import re
from collections.abc import Iterable, Mapping, Sequence

from bendbook.model.problems import Place

_GUTTER = re.compile(r"\s*(?:>?\s*\d+\s*>?\s*[|│:]|[|│>]|\d+\s)")
# Bend names no def in an error of its parser.
_SYNTAX_ERROR = re.compile(r"^Location:$|^\w*(?:Syntax|Indentation)Error\b|\berror: expected\b", re.M)


def says(diagnostic: str, words: str, files: Mapping[str, bytes]) -> bool:
    """Whether `words` stand in the diagnostic, and not only inside echoed lines or the names of files."""
    lines = {_squeezed(line) for data in files.values() for line in data.decode(errors="replace").split("\n")}
    own = "\n".join(" " * len(line) if _is_echo(line, lines) else line for line in diagnostic.split("\n"))
    for name in files:
        own = own.replace(name, " " * len(name)) if "." in name else own
    starts = (match.start() for match in re.finditer(f"(?={re.escape(words)})", diagnostic))
    return any(own[start : start + len(words)].strip() for start in starts)


def is_syntax_error(diagnostic: str) -> bool:
    return bool(_SYNTAX_ERROR.search(diagnostic))


def first_line_named(diagnostic: str, files: Iterable[str]) -> tuple[str, int] | None:
    names = "|".join(map(re.escape, files))
    found = re.search(rf'(?<![\w./-])(?:\./)?({names})(?::|", line )([0-9]{{1,9}})', diagnostic)
    return (found[1], int(found[2])) if found else None


def _is_echo(line: str, source_lines: set[str]) -> bool:
    if _squeezed(line) in source_lines:
        return True
    gutter = _GUTTER.match(line)
    rest = _squeezed(line[gutter.end() :]).strip(".…") if gutter else ""  # a long line may be cut short
    return bool(rest) and any(rest in source_line for source_line in source_lines)


def _squeezed(line: str) -> str:
    return "".join(line.split())


def at_origins(
    diagnostic: str, name: str, lines: Sequence[str], origins: Sequence[Place]
) -> tuple[str, list[Place]]:
    """What is said of a program, with the places where its lines were written; and those places."""
    named: list[Place] = []
    marked: list[Place] = []

    def position(match: re.Match[str]) -> str:
        named.append(origins[max(1, min(int(match[2]), len(origins))) - 1])
        return f"{named[-1].file}{match[1]}{named[-1].line}"

    def gutter(match: re.Match[str]) -> str:
        number = int(match[2])
        if not 0 < number <= min(len(lines), len(origins)) or not _squeezed(lines[number - 1]).startswith(
            _squeezed(match[4])
        ):
            return match[0]
        if ">" in match[3]:
            marked.append(origins[number - 1])
        return f"{origins[number - 1].line:>{len(match[1]) + len(match[2])}}{match[3]}{match[4]}"

    text = re.sub(rf'(?<![\w./-])(?:\./)?{re.escape(name)}(:|", line )([0-9]{{1,9}})', position, diagnostic)
    text = re.sub(r"^( *)([0-9]{1,9})( ?>? ?\|)(.*)$", gutter, text, flags=re.M)
    return text, named + marked
