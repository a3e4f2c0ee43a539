"""The imports and definitions of a Python file."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_python
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from bendbook.toolchains.api import Import
from bendbook.toolchains.symbols import Found, index, text_of, whole, with_short_names

_GRAMMAR = Language(tree_sitter_python.language())
_IMPORTS = Query(_GRAMMAR, "[(import_statement) (import_from_statement)] @import")


def imports(name: str, data: bytes, root: str) -> Iterator[Import]:
    """`root` is the folder of the main program, which Python searches first."""
    tree = Parser(_GRAMMAR).parse(data)
    for statement in QueryCursor(_IMPORTS).captures(tree.root_node).get("import", []):
        module = "".join(text_of(statement.child_by_field_name("module_name")).split())
        dots = len(module) - len(module.lstrip("."))
        start = posixpath.join(posixpath.dirname(name), *[".."] * (dots - 1)) if dots else root
        names = [
            node.child_by_field_name("name") or node for node in statement.children_by_field_name("name")
        ]
        for imported in list(map(text_of, names)) or [""]:
            path = start
            for part in filter(None, f"{module}.{imported}".split(".")):
                path = posixpath.join(path, part.strip())
                yield Import([f"{path}/__init__.py", f"{path}.py"], statement.start_byte)


@lru_cache(maxsize=256)
def definitions(text: str) -> dict[str, list[range]]:
    return with_short_names(index(text.encode(), tree_sitter_python.language(), _definitions, whole), ".")


def _definitions(parent: Node, prefix: str = "") -> Iterator[Found]:
    for node in parent.named_children:
        inner = node.child_by_field_name("definition") or node  # what decorators stand on
        if inner.type in ("function_definition", "class_definition"):
            name = prefix + text_of(inner.child_by_field_name("name"))
            yield name, node
            if inner.type == "class_definition" and (body := inner.child_by_field_name("body")):
                yield from _definitions(body, f"{name}.")
        elif node.type == "expression_statement" and node.named_children[0].type == "assignment":
            target = node.named_children[0].child_by_field_name("left")
            if target is not None and target.type == "identifier":
                yield prefix + text_of(target), node
        elif node.type == "block" or node.type.endswith(("if_statement", "try_statement", "_clause")):
            yield from _definitions(node, prefix)
