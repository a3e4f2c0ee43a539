"""Definitions by name, in C++."""

import re
from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_cpp
from tree_sitter import Node

from bendbook.toolchains.symbols import Found, declared_name, index, text_of, whole, with_short_names

_GROUPS = ("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "linkage_specification")
_NAMED = ("preproc_def", "preproc_function_def", "alias_declaration", "concept_definition")


@lru_cache(maxsize=256)
def definitions(text: str) -> dict[str, list[range]]:
    return with_short_names(index(text.encode(), tree_sitter_cpp.language(), _definitions, whole), "::")


def _definitions(parent: Node, prefix: str = "") -> Iterator[Found]:
    for node in parent.named_children:
        inner = node
        while inner.type == "template_declaration":
            inner = inner.named_children[-1]
        if inner.type in (*_GROUPS, "declaration_list"):
            yield from _definitions(inner, prefix)
        elif inner.type in _NAMED:
            yield prefix + _name(inner.child_by_field_name("name")), node
        else:
            yield from _scopes(inner, node, prefix)
            for declarator in inner.children_by_field_name("declarator"):
                name, is_function = declared_name(declarator)
                if not is_function or inner.type in ("function_definition", "type_definition"):
                    yield prefix + _name(name), node


def _scopes(inner: Node, node: Node, prefix: str) -> Iterator[Found]:
    """A namespace, class or enumeration, and what it holds."""
    for scope in filter(None, (inner, inner.child_by_field_name("type"))):
        body = scope.child_by_field_name("body")
        if body and scope.type.endswith(("_specifier", "namespace_definition")):
            if name := _name(scope.child_by_field_name("name")):
                yield prefix + name, node
            yield from _definitions(body, f"{prefix}{name}::" if name else prefix)


def _name(node: Node | None) -> str:
    """Less the arguments of templates: `Stack<T>::push` is `Stack::push`."""
    scope, operator, rest = text_of(node).partition("operator")
    return "".join((re.sub(r"<[^:]*>", "", scope) + operator + rest).split())
