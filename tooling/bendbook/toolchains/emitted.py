"""Finding the functions in what a compiler emitted."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator

from bendbook.text.plain import split_lines
from bendbook.text.symbols import demangled
from bendbook.toolchains.c.language import C

_LABEL = re.compile(r'"?([A-Za-z_$][\w$.]*)"?:')
_END = re.compile(r"\s*\.(?:cfi_endproc|size)\b")
_DIRECTIVE = re.compile(r"\s*(?:\.(?!\S*:)|\.?L(?:FB|FE|func_|tmp|COLD|HOT)\w*:|[#;]|//|$)")
_PTX_FUNCTION = re.compile(r"(?:\.\w+ )*\.(?:entry|func) +(?:\([^)]*\) *)?([\w$]+)")


def symbols_in(product: str, text: str) -> dict[str, list[int]]:
    """The lines of each, by the names that its source would use. A compiler's copies of it are part of it."""
    if product == "c":
        found: dict[str, list[int]] = defaultdict(list)
        for name, parts in C().definitions(text).items():
            own = re.fullmatch(r"def_(\w+)_\d+", name)  # as bendlet names a definition
            for each in {name, own[1] if own else name}:
                found[each] += (number for part in parts for number in part)
        return dict(found)
    found = defaultdict(list)
    for label, numbers in (_of_ptx if product == "ptx" else _of_assembly)(split_lines(text)):
        for name in {
            label,
            "::".join(demangled(label if label.startswith("_Z") else label.partition(".")[0])),
        }:
            found[name] += numbers
    from bendbook.toolchains.symbols import with_short_names  # loading tree-sitter would slow every build

    return with_short_names(found, "::")


def _of_assembly(lines: list[str]) -> Iterator[tuple[str, list[int]]]:
    """Less comments, and the lines that only instruct the assembler."""
    name, numbers = "", list[int]()
    for number, line in enumerate([*lines, ".size"], 1):
        label = _LABEL.match(line) if not (sys.platform == "darwin" and line.startswith("L")) else None
        if label or _END.match(line):
            if name and len(numbers) > 1:
                yield name.removeprefix("_") if sys.platform == "darwin" else name, numbers
            name, numbers = label[1] if label else "", [number]
        elif not _DIRECTIVE.match(line):
            numbers.append(number)


def _of_ptx(lines: list[str]) -> Iterator[tuple[str, list[int]]]:
    name, first = "", 0
    for number, line in enumerate(lines, 1):
        if function := _PTX_FUNCTION.match(line):
            name, first = function[1], number
        elif name and line.rstrip() == "}":
            yield name, [n for n in range(first, number + 1) if lines[n - 1].strip()]
            name = ""
