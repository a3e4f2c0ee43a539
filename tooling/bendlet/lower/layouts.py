"""How the values of each closed type are stored.

A datatype is *flat*, a C struct passed by value, unless it contains itself or is very wide; then it is
*boxed*.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from bendlet import limits
from bendlet.errors import Unsupported
from bendlet.lower import types
from bendlet.lower.erasure import Eraser
from bendlet.lower.types import Type
from bendlet.resolve.core import display

FLAT_WORDS = 256
POLYMORPHIC_RECURSION = "polymorphic recursion (a generic that uses itself at ever larger types)"


class Storage(Enum):
    ERASED = auto()  # a type or an erased argument, where a word has to be passed all the same
    NUMBER = auto()  # U32 and F32
    NAT = auto()
    ENUM = auto()  # no constructor has fields
    FLAT = auto()
    BOXED = auto()
    ARRAY = auto()
    CLOSURE = auto()


@dataclass(eq=False)
class Variant:
    constructor: str
    tag: int
    fields: list[Layout]
    has_erased_fields: bool = False

    @property
    def is_immediate(self) -> bool:
        """Whether, in a boxed layout, it fits in the word itself, with no cell."""
        return [each.name for each in self.fields] in ([], ["u32"])


@dataclass(eq=False)
class Layout:
    """`parts` are an array's element, or a closure's parameter and result.

    `words` bounds its size in 32-bit words. It is `shared` if the program ever copies such a value, and
    `crosses` if one can be handed to another thread.
    """

    name: str
    description: str
    storage: Storage
    words: int = 2
    owns_heap: bool = False
    variants: list[Variant] = field(default_factory=list)
    parts: list[Layout] = field(default_factory=list)
    shared: bool = False
    crosses: bool = False

    def variant(self, constructor: str) -> Variant:
        return next(variant for variant in self.variants if variant.constructor == constructor)

    @property
    def contents(self) -> list[Layout]:
        """The layouts that a value holds directly. What a closure holds depends on the closure."""
        if self.storage == Storage.ARRAY:
            return self.parts
        return [each for variant in self.variants for each in variant.fields]


def identifier(name: str, number: int) -> str:
    """A C name that recalls the Bend name. The number makes it unique, and no keyword."""
    letters = re.sub(r"[^A-Za-z0-9]+", "_", name.rpartition(":")[2]).lstrip("_0123456789").rstrip("_")
    return f"{letters[:40] or 'v'}_{number}"


class Layouts:
    """`finished` lists every flat layout after the layouts of its fields."""

    def __init__(self, eraser: Eraser) -> None:
        self.eraser = eraser
        self.program = eraser.evaluator.program
        self.by_identity: dict[str, Layout] = {}
        self.finished: list[Layout] = []
        self.open: dict[Layout, str] = {}
        self.deferred: list[tuple[Layout, list[Type]]] = []
        self.nothing = Layout("u32", "an erased value", Storage.ERASED, 1)
        self.any = Layout("T_any", types.ANY.text, Storage.BOXED, owns_heap=True)  # see conversions.py
        self.types: dict[Layout, Type] = {self.nothing: types.NOTHING}

    def of(self, type_: Type) -> Layout:
        layout = self.visit(type_)
        # Arrays and closures are pointers, so what they hold waits until no datatype is half done.
        while self.deferred:
            pointer, parts = self.deferred.pop()
            pointer.parts = [self.visit(part) for part in parts]
            if pointer.storage == Storage.ARRAY:
                pointer.variants = [
                    Variant("ALeaf", 0, pointer.parts),
                    Variant("ANode", 1, [pointer, pointer]),
                ]
        return layout

    def visit(self, type_: Type) -> Layout:
        key = types.identity(type_)
        if key == types.ANY.text:
            if self.any not in self.finished:
                self.finished.append(self.any)
            return self.any
        if not isinstance(type_, types.Data | types.Arrow):
            return self.nothing
        if known := self.by_identity.get(key):
            if known in self.open:
                known.storage, known.owns_heap = Storage.BOXED, True
            return known
        name = type_.name if isinstance(type_, types.Data) else "Closure"
        layout = Layout(
            identifier("T_" + display(name), len(self.by_identity)), types.show(type_), Storage.FLAT
        )
        self.by_identity[key], self.types[layout] = layout, type_
        if isinstance(type_, types.Arrow):
            self.defer(layout, Storage.CLOSURE, [type_.domain, type_.codomain])
        elif not (self.program.base and self.built_in(layout, type_)):
            self.fill_datatype(layout, type_)
        self.finished.append(layout)
        return layout

    def defer(self, layout: Layout, storage: Storage, parts: list[Type]) -> None:
        layout.storage, layout.owns_heap = storage, True
        self.deferred.append((layout, parts))

    def built_in(self, layout: Layout, type_: types.Data) -> bool:
        match type_.name:
            case "U32" | "F32":
                layout.name, layout.storage, layout.words = type_.name.lower(), Storage.NUMBER, 1
            case "Nat":
                layout.name, layout.storage = "u64", Storage.NAT
                layout.variants = [Variant("Zero", 0, []), Variant("Succ", 1, [layout])]
            case "Array":
                self.defer(layout, Storage.ARRAY, [type_.arguments[0]])
            case _:
                return False
        return True

    def fill_datatype(self, layout: Layout, type_: types.Data) -> None:
        datatype = self.program.datatype(type_.name)
        assert datatype
        statics = dict(zip((binder for binder, _ in datatype.parameters), type_.arguments, strict=True))
        is_users = not datatype.span.source.is_base
        if is_users and list(self.open.values()).count(type_.name) > limits.SPECIALISATION_DEPTH:
            raise Unsupported(datatype.span, POLYMORPHIC_RECURSION)
        self.open[layout] = type_.name
        for tag, constructor in enumerate(datatype.constructors):
            fields = self.eraser.fields(datatype, constructor)
            kept = [self.visit(types.substitute(each.type, statics)) for each in fields if each.quantity]
            layout.variants.append(Variant(constructor.name, tag, kept, len(kept) < len(fields)))
        del self.open[layout]
        if not layout.contents:
            layout.storage, layout.words = Storage.ENUM, 1
        elif layout.storage == Storage.FLAT:
            words = flat_words(layout.variants)
            if words > FLAT_WORDS:
                layout.storage, layout.owns_heap = Storage.BOXED, True
            else:
                layout.words = words
                layout.owns_heap = any(each.owns_heap for each in layout.contents)


def flat_words(variants: list[Variant]) -> int:
    return max(padded_words(variant.fields) for variant in variants) + (2 if len(variants) > 1 else 0)


def padded_words(fields: list[Layout]) -> int:
    """A bound on the size of a struct: any field of an even size may be aligned to two words."""
    words = 0
    for each in fields:
        words += each.words + (words % 2 if each.words % 2 == 0 else 0)
    return words + (words % 2 if any(each.words % 2 == 0 for each in fields) else 0)
