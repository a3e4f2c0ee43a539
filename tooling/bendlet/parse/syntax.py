"""The syntax tree. Patterns are parsed as terms, because only a later `=` or `=>` tells them apart."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from bendlet.source import Span


class Quantity(IntEnum):
    """How often a variable may be used."""

    ERASED = 0
    ONCE = 1
    MANY = 2

    @property
    def mark(self) -> str:
        return ("-", "", "+")[self]


@dataclass(slots=True, eq=False)
class Term:
    span: Span


@dataclass(slots=True, eq=False)
class Name(Term):
    text: str


@dataclass(slots=True, eq=False)
class Reusable(Term):
    """`+x` or `+List<A>`."""

    term: Term


@dataclass(slots=True, eq=False)
class Literal(Term):
    """A U32, a Nat, the bits of an F32, or the code points of a String."""

    type: str
    value: int | tuple[int, ...]


@dataclass(slots=True, eq=False)
class Successor(Term):
    """`2n+rest`."""

    count: int
    rest: Term


@dataclass(slots=True, eq=False)
class Constructor(Term):
    """`K{a, b}`; also what tuples, lists, `<>` and characters stand for."""

    name: str
    fields: list[Term]


@dataclass(slots=True, eq=False)
class Kind(Term):
    quantity: Term


@dataclass(slots=True, eq=False)
class QuantityLiteral(Term):
    quantity: Quantity


@dataclass(slots=True, eq=False)
class QuantSort(Term):
    """The word `Quant`."""


@dataclass(slots=True, eq=False)
class Family(Term):
    """`List<A>`."""

    name: str
    arguments: list[Term]


@dataclass(slots=True, eq=False)
class Operator(Term):
    symbol: Span
    left: Term
    right: Term


@dataclass(slots=True, eq=False)
class Namespaced(Term):
    """`(body : T)`, which says whose operators the body uses."""

    body: Term
    type: Term


@dataclass(slots=True, eq=False)
class Annotated(Term):
    term: Term
    type: Term


@dataclass(slots=True, eq=False)
class Call(Term):
    function: Term
    arguments: list[Term]
    tildes: list[Span]
    bang: bool


@dataclass(slots=True, eq=False)
class NewArray(Term):
    value: Term
    type: Term
    depth: Term


@dataclass(slots=True, eq=False)
class Index(Term):
    """`a[i]`, or with a value, `a[i] <- v`."""

    array: Term
    index: Term
    value: Term | None


@dataclass(slots=True, eq=False)
class Lambda(Term):
    binder: Term
    body: Term


@dataclass(slots=True, eq=False)
class Let(Term):
    """One binding, or several in parallel."""

    patterns: list[Term]
    values: list[Term]
    erased: bool
    body: Term


@dataclass(slots=True, eq=False)
class Row:
    patterns: list[Term]
    body: Term


@dataclass(slots=True, eq=False)
class Match(Term):
    scrutinees: list[Term]
    rows: list[Row]


@dataclass(slots=True, eq=False)
class Block(Term):
    """A let or match that sits inside a term, where no outer binder is open to matching."""

    body: Term


@dataclass(slots=True, eq=False)
class Step:
    """`binder : type <- value` in a do block, or with `is_let`, `binder : type = value`."""

    span: Span
    binder: Term
    type: Term
    value: Term
    is_let: bool


@dataclass(slots=True, eq=False)
class Do(Term):
    monad: Family
    steps: list[Step]
    last: Term
    returns: bool


@dataclass(slots=True, eq=False)
class Parameter:
    """A parameter or a field. A bare name has no type."""

    name: Name
    quantity: Quantity
    type: Term | None
    is_template: bool = False


@dataclass(slots=True, eq=False)
class Forall(Term):
    """`@x: A -> B`."""

    parameter: Parameter
    body: Term


@dataclass(slots=True, eq=False)
class Exists(Term):
    """`&x: A -> B`."""

    name: Name
    domain: Term
    body: Term


@dataclass(slots=True, eq=False)
class Equation(Term):
    """`{a == b : T}`, or with `is_denied`, `{a != b : T}`."""

    left: Term
    right: Term
    type: Term
    is_denied: bool


@dataclass(slots=True, eq=False)
class Reflexivity(Term):
    """`{==}`."""


@dataclass(slots=True, eq=False)
class Rewrite(Term):
    """`%name@evidence : motive`, and then the body."""

    name: str
    evidence: Term
    motive: Term
    body: Term


@dataclass(slots=True, eq=False)
class Hole(Term):
    name: str


@dataclass(slots=True, eq=False)
class Matcher(Term):
    """`\\{K: f; g}`."""

    arms: list[tuple[Name, Term]]
    default: Term | None


@dataclass(slots=True, eq=False)
class Variant:
    name: Name
    fields: list[Parameter]


@dataclass(slots=True, eq=False)
class TypeDeclaration:
    name: Name
    parameters: list[Parameter]
    kind: Term
    variants: list[Variant]


@dataclass(slots=True, eq=False)
class Law:
    name: Name
    parameters: list[Parameter]
    result: Term


@dataclass(slots=True, eq=False)
class Def:
    """A def with no result fills a law. One with no body is a primitive of Base."""

    name: Name
    parameters: list[Parameter]
    result: Term | None
    body: Term | None
    unsafe: bool
    after_parameters: Span


Declaration = TypeDeclaration | Law | Def
