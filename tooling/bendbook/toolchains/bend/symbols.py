"""Definitions by name, in Bend."""

from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_bend
from tree_sitter import Node

from bendbook.toolchains.symbols import Found, index, named


@lru_cache(maxsize=256)
def definitions(text: str) -> dict[str, list[range]]:
    lines = text.split("\n")
    found = index(text.encode(), tree_sitter_bend.language(), _definitions)
    return {name: [_trimmed(numbers, lines) for numbers in parts] for name, parts in found.items()}


def _trimmed(numbers: range, lines: list[str]) -> range:
    """A body's node takes in the comments that follow it."""
    last = numbers[-1]
    while not lines[last - 1].strip() or lines[last - 1].startswith("#"):
        last -= 1
    return range(numbers.start, last + 1)


def _definitions(root: Node) -> Iterator[Found]:
    for node in root.named_children:
        if node.type in ("function_definition", "type_declaration", "law_declaration"):
            yield from named(node.child_by_field_name("name"), node)
