"""Definitions by name, in C and its GPU dialects."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

import tree_sitter_c
from tree_sitter import Node

from bendbook.toolchains.c.noise import NOISE
from bendbook.toolchains.symbols import Found, declared_name, index, last_row, named

# What CUDA and OpenCL add to C. Blanked, it leaves the grammar and the positions intact.
_DIALECT = re.compile(
    rb"\b__(?:global|device|host|shared|constant|noinline|forceinline)__\b"
    rb"|\b__(?:kernel|global|local|constant|private)\b|\b(?:kernel|global)(?= +\w+[ *]+\w)|<<<[^\n]*?>>>"
)
_GROUPS = ("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "linkage_specification", "ERROR")


@lru_cache(maxsize=256)
def definitions(text: str) -> dict[str, list[range]]:
    data = _DIALECT.sub(lambda match: b" " * len(match[0]), text.encode())
    code = NOISE.sub(lambda match: re.sub(rb"[^\n]", b" ", match[0]), text.encode())
    return index(data, tree_sitter_c.language(), _definitions, partial(_extent, code.split(b"\n")))


def _extent(code: list[bytes], node: Node) -> tuple[int, int] | None:
    """`code` is the file's lines, with comments and literals blanked."""
    first = node.start_point.row
    if node.type.startswith("preproc"):
        return first, last_row(node)
    counted = _closing_row(code, first, node.type.startswith("function_"))
    if counted is None and node.has_error:
        return None
    last = last_row(node) if counted is None else counted
    while first > 0 and _leads_on(code, first - 1):
        first -= 1
    return first, last


def _leads_on(code: list[bytes], row: int) -> bool:
    """Whether a line is the start of what follows it, as `template <typename T>` is."""
    line = code[row].strip()
    continues_macro = row > 0 and code[row - 1].rstrip().endswith(b"\\")
    return (
        bool(line)
        and not line.startswith(b"#")
        and not line.endswith((b";", b"{", b"}"))
        and not continues_macro
    )


def _closing_row(code: list[bytes], first: int, is_function: bool) -> int | None:
    """Count braces, in the first branch only of each `#if`."""
    depth, skipping, in_macro = 0, [False], False
    for row in range(first, len(code)):
        line = code[row].strip()
        directive = re.match(rb"#\s*(if|el|endif)?", line)
        if directive and directive[1] == b"if":
            skipping.append(False)
        elif directive and directive[1] == b"el":
            skipping[-1] = True
        elif directive and directive[1] == b"endif":
            skipping = skipping[:-1] or [False]
        elif not directive and not in_macro and not any(skipping):
            for mark in re.findall(rb"[{};]", line):
                depth += (mark == b"{") - (mark == b"}")
                if depth <= 0 and (mark == b";" or is_function):
                    return row if depth == 0 else None
        in_macro = (in_macro or bool(directive)) and line.endswith(b"\\")
    return None


def _definitions(parent: Node) -> Iterator[Found]:
    for node in parent.named_children:
        if node.type in (*_GROUPS, "declaration_list"):
            yield from _definitions(node)
            continue
        for tagged in (node, node.child_by_field_name("type")):
            if (
                tagged is not None
                and tagged.type.endswith("_specifier")
                and tagged.child_by_field_name("body")
            ):
                yield from named(tagged.child_by_field_name("name"), node)
        if node.type in ("preproc_def", "preproc_function_def"):
            yield from named(node.child_by_field_name("name"), node)
        for declarator in node.children_by_field_name("declarator"):
            name, is_function = declared_name(declarator)
            if not (is_function and node.type == "declaration"):  # a prototype defines nothing
                yield from named(name, node)
