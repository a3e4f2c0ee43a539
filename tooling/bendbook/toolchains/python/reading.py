"""The imports and definitions of a Python file."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_python
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from bendbook.toolchains.api import Import
from bendbook.toolchains.symbols import Found, index, text_of, whole, with_short_names

_GRAMMAR = Language(tree_sitter_python.language())
_IMPORTS = Query(_GRAMMAR, "[(import_statement) (import_from_statement)] @import")
_ALL = re.compile(rb"""^__all__[^=\n]*=\s*[\[(]((?:\s|,|"\w+"|'\w+'|#.*\n)*)[\])][ \t]*(?:#.*)?$""", re.M)


def imports(name: str, data: bytes, root: str) -> Iterator[Import]:
    """`root` is the folder of the main program, which Python searches first."""
    tree = Parser(_GRAMMAR).parse(data)
    if posixpath.basename(name) == "__init__.py":
        for exported in _exported(data):
            path = posixpath.join(posixpath.dirname(name), exported)
            yield from (Import([f"{path}/__init__.py"]), Import([f"{path}.py"]))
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


def _exported(data: bytes) -> list[str]:
    """The modules that `from package import *` loads. Where `__all__` is computed, that may be any."""
    lists = _ALL.findall(data)
    if len(lists) < len(re.findall(rb"\b__all__\b", data)):
        return ["*"]
    return [name.decode() for names in lists for name in re.findall(rb"""["'](\w+)["']""", names)]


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
