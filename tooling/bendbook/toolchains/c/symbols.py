"""Definitions by name, in C and its GPU dialects."""

import re
from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_c
from tree_sitter import Node

from bendbook.toolchains.symbols import Found, index, named

# What CUDA and OpenCL add to C. Blanked, it leaves the grammar and the positions intact.
_DIALECT = re.compile(
    rb"\b__(?:global|device|host|shared|constant|noinline|forceinline)__\b"
    rb"|\b__(?:kernel|global|local|constant|private)\b|\b(?:kernel|global)(?= +\w+[ *]+\w)|<<<[^\n]*?>>>"
)
_GROUPS = ("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "linkage_specification", "ERROR")


@lru_cache(maxsize=256)
def definitions(text: str) -> dict[str, list[range]]:
    data = _DIALECT.sub(lambda match: b" " * len(match[0]), text.encode())
    return index(data, tree_sitter_c.language(), _definitions)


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
            name, is_function = _declared_name(declarator)
            if not (is_function and node.type == "declaration"):  # a prototype defines nothing
                yield from named(name, node)


def _declared_name(node: Node) -> tuple[Node, bool]:
    is_function = False
    while node.type.endswith("declarator") and node.named_children:
        is_function = node.type == "function_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[0]
    return node, is_function
