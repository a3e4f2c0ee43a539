"""In lockstep, a value is a row of words. Records and variants exist only here, in the compiler."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from bendlet.lower.layouts import Layout, Storage, Variant


@dataclass(frozen=True)
class Word:
    """A 32-bit word or a Nat, as a C name or number. It is *uniform*, a scalar, if all active lanes agree."""

    text: str
    is_nat: bool = False
    varies: bool = False
    mask: str = ""  # for a word that is 0 or 1, the mask of the lanes where it is 1

    @property
    def type(self) -> str:
        return [["u32", "u64"], ["Wide", "WideNats"]][self.varies][self.is_nat]

    @property
    def constant(self) -> int | None:
        return int(self.text.rstrip("ul")) if self.text[0].isdigit() else None

    @property
    def vector(self) -> str:
        return self.text if self.varies else f"wide{'_nat' * self.is_nat}({self.text})"

    @property
    def half(self) -> str:
        """One of its two vectors, in an expression for `on_halves`."""
        return f"{self.text}.@" if self.varies else f"splat{'_nat' * self.is_nat}({self.text})"

    @property
    def parts(self) -> list[str]:
        """As 32-bit words."""
        return [f"lows({self.vector})", f"highs({self.vector})"] if self.is_nat else [self.vector]

    def at(self, lane: str) -> str:
        return f"{'nat' if self.is_nat else 'word'}_at({self.text}, {lane})" if self.varies else self.text


def on_halves(expression: str) -> str:
    return f"{{{expression.replace('@', 'a')}, {expression.replace('@', 'b')}}}"


Row = list[Word]


def number(value: int, is_nat: bool = False) -> Word:
    return Word(f"{value}u{'ll' * is_nat}", is_nat)


@dataclass(frozen=True)
class Shape:
    """Which of a layout's words are Nats, and where each variant's fields lie. The variants overlap."""

    nats: tuple[bool, ...]
    places: dict[int, list[list[int]]]  # by tag, and then by field

    @property
    def vectors(self) -> int:
        return len(self.nats) + sum(self.nats)


@cache
def shape_of(layout: Layout) -> Shape:
    if layout.storage != Storage.FLAT:
        return Shape((layout.storage == Storage.NAT,), {variant.tag: [] for variant in layout.variants})
    tagged = len(layout.variants) > 1
    nats, places = [False] * tagged, {}
    for variant in layout.variants:
        free = {kind: [at for at in range(tagged, len(nats)) if nats[at] == kind] for kind in (False, True)}

        def take(is_nat: bool, free: dict[bool, list[int]] = free) -> int:
            if free[is_nat]:
                return free[is_nat].pop(0)
            nats.append(is_nat)
            return len(nats) - 1

        places[variant.tag] = [list(map(take, shape_of(field).nats)) for field in variant.fields]
    return Shape(tuple(nats), places)


def constructed(layout: Layout, variant: Variant, fields: Sequence[Row]) -> Row:
    shape = shape_of(layout)
    row = [number(0, is_nat) for is_nat in shape.nats]
    if len(layout.variants) > 1:
        row[0] = number(variant.tag)
    for places, field in zip(shape.places[variant.tag], fields, strict=True):
        for place, word in zip(places, field, strict=True):
            row[place] = word
    return row


def fields_of(layout: Layout, variant: Variant, row: Row) -> list[Row]:
    return [[row[place] for place in places] for places in shape_of(layout).places[variant.tag]]


def read_row(nats: Sequence[bool], array: str) -> list[str]:
    """Each word of a row that lies in an array of vectors."""
    found, at = [], 0
    for is_nat in nats:
        found.append(f"nats_of({array}[{at}], {array}[{at + 1}])" if is_nat else f"{array}[{at}]")
        at += 1 + is_nat
    return found
