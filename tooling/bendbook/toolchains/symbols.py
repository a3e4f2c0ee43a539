"""Finding the lines of definitions in a tree-sitter tree."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TypeVar

from tree_sitter import Language, Node, Parser

Lines = TypeVar("Lines")
Found = tuple[str, Node]
Extent = Callable[[Node], tuple[int, int] | None]  # a definition's first and last row; None if unsure


def index(
    data: bytes, grammar: object, definitions: Callable[[Node], Iterator[Found]], extent: Extent
) -> dict[str, list[range]]:
    """The line numbers of each definition, with the comment directly above it.

    A grammar that meets what it cannot read ends a definition anywhere, so `extent` has the last word.
    A definition whose end it cannot find has an empty range.
    """
    root = Parser(Language(grammar)).parse(data).root_node
    lines = data.split(b"\n")
    found: dict[str, list[range]] = {}
    for name, node in definitions(root):
        rows = extent(node)
        numbers = range(_first_row(root, rows[0], lines) + 1, rows[1] + 2) if rows else range(0)
        if numbers not in found.setdefault(name, []):
            found[name].append(numbers)
    return found


def whole(node: Node) -> tuple[int, int] | None:
    """The extent of a definition that the grammar has read without fault."""
    return None if node.has_error else (node.start_point.row, last_row(node))


def with_short_names(found: dict[str, Lines], separator: str) -> dict[str, Lines]:
    """`Shelf.count` is also `count`, if nothing else is."""
    owners = defaultdict(list)
    for name in found:
        parts = name.split(separator)
        for start in range(1, len(parts)):
            owners[separator.join(parts[start:])].append(name)
    for names in owners.values():  # a class goes before its constructor
        names[:] = [name for name in names if name.rpartition(separator)[0] not in names]
    return {short: found[names[0]] for short, names in owners.items() if len(names) == 1} | found


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node is not None and node.text else ""


def last_row(node: Node) -> int:
    return node.end_point.row - (node.end_point.column == 0)


def _first_row(root: Node, row: int, lines: list[bytes]) -> int:
    while row > 0 and lines[row - 1].strip():
        start = (row - 1, len(lines[row - 1]) - len(lines[row - 1].lstrip()))
        above = root.descendant_for_point_range(start, (start[0], start[1] + 1))
        while above is not None and above.parent is not None and "comment" in above.parent.type:
            above = above.parent
        if above is None or not above.type.endswith("comment"):
            break
        if lines[above.start_point.row].lstrip().startswith((b"#!", b"//!", b"/*!")):
            break  # it speaks of the file
        if lines[above.start_point.row][: above.start_point.column].strip():
            break  # the end of a comment that trails other code
        row = above.start_point.row
    return row


def named(name: Node | None, definition: Node) -> Iterator[Found]:
    if name is not None and name.text:
        yield name.text.decode(), definition


def declared_name(node: Node) -> tuple[Node, bool]:
    """The name in a declarator of C or C++, and whether it is a function's."""
    is_function = False
    while node.type.endswith("declarator") and node.named_children:
        is_function = node.type == "function_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[0]
    return node, is_function
