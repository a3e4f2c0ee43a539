"""The syntax tree. Patterns are parsed as terms, because only a later `=` or `=>` tells them apart."""

from __future__ import annotations

from enum import IntEnum

from bendlet.records import node
from bendlet.source import Span


class Quantity(IntEnum):
    """How often a variable may be used."""

    ERASED = 0
    ONCE = 1
    MANY = 2

    @property
    def mark(self) -> str:
        return ("-", "", "+")[self]


@node
class Term:
    span: Span


@node
class Name(Term):
    text: str


@node
class Reusable(Term):
    """`+x` or `+List<A>`."""

    term: Term


@node
class Literal(Term):
    """A U32, a Nat, the bits of an F32, or the code points of a String."""

    type: str
    value: int | tuple[int, ...]


@node
class Successor(Term):
    """`2n+rest`."""

    count: int
    rest: Term


@node
class Constructor(Term):
    """`K{a, b}`; also what tuples, lists, `<>` and characters stand for."""

    name: str
    fields: list[Term]


@node
class Kind(Term):
    quantity: Term


@node
class QuantityLiteral(Term):
    quantity: Quantity


@node
class QuantSort(Term):
    """The word `Quant`."""


@node
class Family(Term):
    """`List<A>`."""

    name: str
    arguments: list[Term]


@node
class Operator(Term):
    symbol: Span
    left: Term
    right: Term


@node
class Namespaced(Term):
    """`(body : T)`, which says whose operators the body uses."""

    body: Term
    type: Term


@node
class Annotated(Term):
    term: Term
    type: Term


@node
class Call(Term):
    function: Term
    arguments: list[Term]
    tildes: list[Span]
    bang: bool


@node
class NewArray(Term):
    value: Term
    type: Term
    depth: Term


@node
class Index(Term):
    """`a[i]`, or with a value, `a[i] <- v`."""

    array: Term
    index: Term
    value: Term | None


@node
class Lambda(Term):
    binder: Term
    body: Term


@node
class Let(Term):
    """One binding, or several in parallel."""

    patterns: list[Term]
    values: list[Term]
    erased: bool
    body: Term


@node
class Row:
    patterns: list[Term]
    body: Term


@node
class Match(Term):
    scrutinees: list[Term]
    rows: list[Row]


@node
class Block(Term):
    """A let or match that sits inside a term, where no outer binder is open to matching."""

    body: Term


@node
class Step:
    """`binder : type <- value` in a do block, or with `is_let`, `binder : type = value`."""

    span: Span
    binder: Term
    type: Term
    value: Term
    is_let: bool


@node
class Do(Term):
    monad: Family
    steps: list[Step]
    last: Term
    returns: bool


@node
class Parameter:
    """A parameter or a field. A bare name has no type."""

    name: Name
    quantity: Quantity
    type: Term | None
    is_template: bool = False


@node
class Forall(Term):
    """`@x: A -> B`."""

    parameter: Parameter
    body: Term


@node
class Exists(Term):
    """`&x: A -> B`."""

    name: Name
    domain: Term
    body: Term


@node
class Equation(Term):
    """`{a == b : T}`, or with `is_denied`, `{a != b : T}`."""

    left: Term
    right: Term
    type: Term
    is_denied: bool


@node
class Reflexivity(Term):
    """`{==}`."""


@node
class Rewrite(Term):
    """`%name@evidence : motive`, and then the body."""

    name: str
    evidence: Term
    motive: Term
    body: Term


@node
class Hole(Term):
    name: str


@node
class Matcher(Term):
    """`\\{K: f; g}`."""

    arms: list[tuple[Name, Term]]
    default: Term | None


@node
class Variant:
    name: Name
    fields: list[Parameter]


@node
class TypeDeclaration:
    name: Name
    parameters: list[Parameter]
    kind: Term
    variants: list[Variant]


@node
class Law:
    name: Name
    parameters: list[Parameter]
    result: Term


@node
class Def:
    """A def with no result fills a law. One with no body is a primitive of Base."""

    name: Name
    parameters: list[Parameter]
    result: Term | None
    body: Term | None
    unsafe: bool
    after_parameters: Span


Declaration = TypeDeclaration | Law | Def
