"""The modules and definitions of a Rust file."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_rust
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from bendbook.toolchains.api import Content, Import
from bendbook.toolchains.symbols import Found, index, text_of, whole, with_short_names

_GRAMMAR = Language(tree_sitter_rust.language())
_MODULES = Query(_GRAMMAR, "(mod_item !body) @module")
# Not from the tree, which leaves the arguments of an outer macro, such as `println!`, unread.
_INCLUDE = re.compile(rb'\binclude(_str|_bytes)?!\s*[(\[{]\s*"([^"\n]+)"')


def imports(name: str, data: bytes, *, is_root: bool) -> Iterator[Import]:
    """The modules of a crate's root, and of a `mod.rs`, lie beside it; those of `a.rs` lie in `a/`."""
    beside, below = posixpath.dirname(name), name.removesuffix(".rs")
    folders = [beside, below] if is_root or posixpath.basename(name) == "mod.rs" else [below, beside]
    tree = Parser(_GRAMMAR).parse(data)
    for module in QueryCursor(_MODULES).captures(tree.root_node).get("module", []):
        *outer, own = _module_path(module)
        attributes = " ".join(map(text_of, _attributes(module)))
        if path := re.search(r'\bpath\s*=\s*"([^"]+)"', attributes):
            found = [posixpath.join(folder, *outer, path[1]) for folder in (folders if outer else [beside])]
        else:
            found = [posixpath.join(f, *outer, own + end) for f in folders for end in (".rs", "/mod.rs")]
        yield Import(found, module.start_byte)
    for match in _INCLUDE.finditer(data):
        target = posixpath.join(beside, match[2].decode(errors="replace"))
        yield Import([target], match.start(), Content.BYTES if match[1] == b"_bytes" else Content.TEXT)


def _module_path(module: Node) -> list[str]:
    names: list[str] = []
    node: Node | None = module
    while node is not None:
        if node.type == "mod_item":
            names.insert(0, text_of(node.child_by_field_name("name")).removeprefix("r#"))
        node = node.parent
    return names


def _attributes(item: Node) -> Iterator[Node]:
    """Those above it, nearest first. Comments may stand between them."""
    node = item.prev_named_sibling
    while node is not None and node.type.endswith(("attribute_item", "comment")):
        if node.type == "attribute_item":
            yield node
        node = node.prev_named_sibling


@lru_cache(maxsize=256)
def definitions(text: str) -> dict[str, list[range]]:
    found = index(text.encode(), tree_sitter_rust.language(), _definitions, _extent)
    short = with_short_names(found, "::")
    # A `main` in a module, or a method of that name, makes no program.
    return {name: lines for name, lines in short.items() if name != "main" or name in found}


def _extent(item: Node) -> tuple[int, int] | None:
    rows = whole(item)
    return rows and (min(node.start_point.row for node in (item, *_attributes(item))), rows[1])


def _definitions(parent: Node, prefix: str = "") -> Iterator[Found]:
    for node in parent.named_children:
        if node.type == "impl_item":
            name, trait = (_plain(node.child_by_field_name(field)) for field in ("type", "trait"))
            yield f"{prefix}impl {trait} for {name}" if trait else f"{prefix}impl {name}", node
        elif node.type.endswith(("_item", "macro_definition")) and node.child_by_field_name("name"):
            name = text_of(node.child_by_field_name("name"))
            yield prefix + name, node
        else:
            continue
        if node.type in ("impl_item", "mod_item", "trait_item") and (
            body := node.child_by_field_name("body")
        ):
            yield from _definitions(body, f"{prefix}{name}::")


def _plain(node: Node | None) -> str:
    """`fmt::Display` is `Display`, and `Stack<T>` is `Stack`."""
    return text_of(node).partition("<")[0].rpartition("::")[2]
