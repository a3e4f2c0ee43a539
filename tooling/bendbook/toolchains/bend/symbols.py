"""Definitions by name, in Bend."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

import tree_sitter_bend
from tree_sitter import Node

from bendbook.toolchains.symbols import Found, index, last_row, named

_TOP_LEVEL = re.compile(r"(?:def|type|law|import)\s|@\w")


@lru_cache(maxsize=256)
def definitions(text: str) -> dict[str, list[range]]:
    return index(text.encode(), tree_sitter_bend.language(), _definitions, partial(_extent, text.split("\n")))


def _extent(lines: list[str], node: Node) -> tuple[int, int]:
    """A definition runs up to the next one, less the blank lines and comments that lead to that."""
    name = node.child_by_field_name("name") or node
    last = name.start_point.row if node.has_error else last_row(node)
    while last + 1 < len(lines) and not _TOP_LEVEL.match(lines[last + 1]):
        last += 1
    while not lines[last].strip() or lines[last].startswith("#"):
        last -= 1
    return node.start_point.row, last


def _definitions(root: Node) -> Iterator[Found]:
    for node in root.named_children:
        if node.type in ("function_definition", "type_declaration", "law_declaration"):
            yield from named(node.child_by_field_name("name"), node)
