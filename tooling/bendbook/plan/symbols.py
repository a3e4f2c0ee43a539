"""Finding a definition by name, in Bend and in C and its GPU dialects."""

import re
from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_bend
import tree_sitter_c
from tree_sitter import Language, Node, Parser

from bendbook.problems import BookError, suggest

_C_SUFFIXES = (".c", ".h", ".cl", ".cu", ".cuh")
# What CUDA and OpenCL add to C. Blanked, it leaves the grammar and the positions intact.
_DIALECT = re.compile(
    rb"\b__(?:global|device|host|shared|constant|noinline|forceinline)__\b"
    rb"|\b__(?:kernel|global|local|constant|private)\b|\b(?:kernel|global)(?= +\w+[ *]+\w)|<<<[^\n]*?>>>"
)
_C_GROUPS = ("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "linkage_specification", "ERROR")

Found = tuple[str, Node]


def find_symbol(source: str, text: str, symbol: str) -> list[range]:
    """The lines of each definition of `symbol`, with the comment directly above it."""
    if not source.endswith((".bend", *_C_SUFFIXES)):
        raise BookError(f"`symbol` reads Bend and C only; use `anchor` or `lines` for `{source}`")
    index = _index(text, source.endswith(".bend"))
    if symbol not in index:
        raise BookError(f"`{source}` does not define `{symbol}`{suggest(symbol, index)}")
    return index[symbol]


@lru_cache(maxsize=256)
def _index(text: str, bend: bool) -> dict[str, list[range]]:
    data = text.encode() if bend else _DIALECT.sub(lambda match: b" " * len(match[0]), text.encode())
    grammar = tree_sitter_bend.language() if bend else tree_sitter_c.language()
    root = Parser(Language(grammar)).parse(data).root_node
    lines = data.split(b"\n")
    index: dict[str, list[range]] = {}
    for name, node in _bend_definitions(root) if bend else _c_definitions(root):
        first, last = _first_row(root, node, lines), _last_row(node)
        while bend and (not lines[last].strip() or lines[last].startswith(b"#")):
            last -= 1  # a body's node takes in the comments that follow it
        if range(first + 1, last + 2) not in index.setdefault(name, []):
            index[name].append(range(first + 1, last + 2))
    return index


def _last_row(node: Node) -> int:
    return node.end_point.row - (node.end_point.column == 0)


def _first_row(root: Node, node: Node, lines: list[bytes]) -> int:
    row = node.start_point.row
    while row > 0 and lines[row - 1].strip():
        start = (row - 1, len(lines[row - 1]) - len(lines[row - 1].lstrip()))
        above = root.descendant_for_point_range(start, (start[0], start[1] + 1))
        if above is None or above.type != "comment":
            break
        if lines[above.start_point.row][: above.start_point.column].strip():
            break  # the end of a comment that trails other code
        row = above.start_point.row
    return row


def _named(name: Node | None, definition: Node) -> Iterator[Found]:
    if name is not None and name.text:
        yield name.text.decode(), definition


def _bend_definitions(root: Node) -> Iterator[Found]:
    for node in root.named_children:
        if node.type in ("function_definition", "type_declaration", "law_declaration"):
            yield from _named(node.child_by_field_name("name"), node)


def _c_definitions(parent: Node) -> Iterator[Found]:
    for node in parent.named_children:
        if node.type in (*_C_GROUPS, "declaration_list"):
            yield from _c_definitions(node)
            continue
        for tagged in (node, node.child_by_field_name("type")):
            if (
                tagged is not None
                and tagged.type.endswith("_specifier")
                and tagged.child_by_field_name("body")
            ):
                yield from _named(tagged.child_by_field_name("name"), node)
        if node.type in ("preproc_def", "preproc_function_def"):
            yield from _named(node.child_by_field_name("name"), node)
        for declarator in node.children_by_field_name("declarator"):
            name, is_function = _declared_name(declarator)
            if not (is_function and node.type == "declaration"):  # a prototype defines nothing
                yield from _named(name, node)


def _declared_name(node: Node) -> tuple[Node, bool]:
    is_function = False
    while node.type.endswith("declarator") and node.named_children:
        is_function = node.type == "function_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[0]
    return node, is_function
