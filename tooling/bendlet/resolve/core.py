"""The core language: no sugar, every variable tied to its binder, every match one level deep."""

from __future__ import annotations

from dataclasses import dataclass

from bendlet.parse.syntax import Quantity
from bendlet.source import Span


@dataclass(slots=True, eq=False)
class Binder:
    """One variable. Two binders are the same only if they are the same object."""

    span: Span
    name: str
    quantity: Quantity = Quantity.ONCE


@dataclass(slots=True, eq=False)
class Term:
    span: Span


@dataclass(slots=True, eq=False)
class Variable(Term):
    """A `rebuilt` variable is a number that no literal pattern fitted. Like a literal, it cannot infer."""

    binder: Binder
    rebuilt: bool = False


@dataclass(slots=True, eq=False)
class Global(Term):
    name: str
    bang: bool = False


@dataclass(slots=True, eq=False)
class Literal(Term):
    type: str
    value: int | tuple[int, ...]

    def unfolded(self) -> Construct | None:
        """A Nat or a String as its outermost constructor."""
        span, value = self.span, self.value
        if isinstance(value, tuple):
            if not value:
                return Construct(span, "SNil", [])
            head = Construct(span, "Chr", [Literal(span, "U32", value[0])])
            return Construct(span, "SCon", [head, Literal(span, "String", value[1:])])
        if self.type != "Nat":
            return None
        return (
            Construct(span, "Succ", [Literal(span, "Nat", value - 1)])
            if value
            else Construct(span, "Zero", [])
        )


@dataclass(slots=True, eq=False)
class Construct(Term):
    name: str
    fields: list[Term]


@dataclass(slots=True, eq=False)
class Apply(Term):
    """The function is never itself an Apply."""

    function: Term
    arguments: list[Term]


@dataclass(slots=True, eq=False)
class Lambda(Term):
    binder: Binder
    body: Term


@dataclass(slots=True, eq=False)
class Let(Term):
    binders: list[Binder]
    values: list[Term]
    body: Term


@dataclass(slots=True, eq=False)
class Case:
    """What one arm matches: a constructor and binders for its fields, or one U32 or F32."""

    span: Span
    constructor: str
    fields: list[Binder]
    bits: int | None = None


@dataclass(slots=True, eq=False)
class Match(Term):
    """`later` are the binders behind the scrutinee, which are not yet in the checker's context."""

    scrutinee: Binder
    arms: list[tuple[Case, Term]]
    default: Term | None
    later: list[Binder]


@dataclass(slots=True, eq=False)
class Share(Term):
    """A `+x` pattern: within the body, the binder may be used any number of times."""

    binder: Binder
    body: Term


@dataclass(slots=True, eq=False)
class Annotated(Term):
    term: Term
    type: Term


@dataclass(slots=True, eq=False)
class Kind(Term):
    quantity: Term


@dataclass(slots=True, eq=False)
class QuantSort(Term):
    pass


@dataclass(slots=True, eq=False)
class QuantityLiteral(Term):
    quantity: Quantity


@dataclass(slots=True, eq=False)
class Meet(Term):
    """`p <&> q`."""

    left: Term
    right: Term


@dataclass(slots=True, eq=False)
class Family(Term):
    name: str
    arguments: list[Term]


@dataclass(slots=True, eq=False)
class Arrow(Term):
    binder: Binder
    domain: Term
    codomain: Term


def apply(span: Span, function: Term, arguments: list[Term]) -> Term:
    if isinstance(function, Apply):
        return Apply(span, function.function, function.arguments + arguments)
    return Apply(span, function, arguments) if arguments else function


Telescope = list[tuple[Binder, Term]]
"""Binders with their types, each of which may mention the binders before it."""


def arrows(telescope: Telescope, result: Term) -> Term:
    for binder, domain in reversed(telescope):
        result = Arrow(binder.span, binder, domain, result)
    return result


@dataclass(slots=True, eq=False)
class Constructor:
    span: Span
    name: str
    datatype: str
    fields: Telescope


@dataclass(slots=True, eq=False)
class Datatype:
    span: Span
    name: str
    parameters: Telescope
    kind: Term
    constructors: list[Constructor]

    @property
    def leading_quantities(self) -> int:
        sorts = [isinstance(type_, QuantSort) for _, type_ in self.parameters]
        return [*sorts, False].index(False)


@dataclass(slots=True, eq=False)
class Definition:
    """A def, or a law and the def that fills it. Primitives and unfilled laws have no body."""

    span: Span
    name: str
    type: Term
    template_count: int
    parameters: list[Binder]
    body: Term | None = None
    unsafe: bool = False


def display(name: str) -> str:
    """A global name as diagnostics spell it. Inside the compiler, a colon follows the module's path."""
    return name.replace(":", ".")
