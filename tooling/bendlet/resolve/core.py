"""The core language: no sugar, every variable tied to its binder, every match a function of one argument."""

from __future__ import annotations

from dataclasses import field

from bendlet.parse.syntax import Quantity
from bendlet.records import node
from bendlet.source import Source, Span

NOWHERE = Span(Source("", "", is_base=True), 0, 0)


@node
class Binder:
    """One variable. Two binders are the same only if they are the same object."""

    span: Span
    name: str
    quantity: Quantity = Quantity.ONCE


@node
class Term:
    span: Span


@node
class Variable(Term):
    """A `rebuilt` variable is a number that no literal pattern fitted. Like a literal, it cannot infer."""

    binder: Binder
    rebuilt: bool = False


@node
class Global(Term):
    name: str
    bang: bool = False


@node
class Literal(Term):
    type: str
    value: int | tuple[int, ...]

    def unfolded(self) -> Construct:
        """Its outermost constructor. A U32 or an F32 holds its bits, lowest first."""
        span, value = self.span, self.value
        if isinstance(value, tuple):
            if not value:
                return Construct(span, "SNil", [])
            head = Construct(span, "Chr", [Literal(span, "U32", value[0])])
            return Construct(span, "SCon", [head, Literal(span, "String", value[1:])])
        if self.type == "Nat":
            fields: list[Term] = [Literal(span, "Nat", value - 1)] if value else []
            return Construct(span, "Succ" if value else "Zero", fields)
        word = Construct(span, "WNil", [])
        for place in reversed(range(32)):
            word = Construct(span, "WCon", [Construct(span, str(bool(value >> place & 1)), []), word])
        return Construct(span, self.type, [word])


@node
class Construct(Term):
    name: str
    fields: list[Term]


@node
class Apply(Term):
    """The function is never itself an Apply."""

    function: Term
    arguments: list[Term]


@node
class Lambda(Term):
    """It is `reusable` if its binder, or a pattern that stands for it here, has a `+`."""

    binder: Binder
    body: Term
    reusable: bool = False


@node
class Let(Term):
    binders: list[Binder]
    values: list[Term]
    body: Term


@node
class Arm:
    """The body is a function of the constructor's fields. With `bits`, the arm is for one U32 or F32."""

    span: Span
    constructor: str
    bits: int | None
    body: Term


@node
class Matcher(Term):
    """A function that takes its argument apart. The default is a function of the whole argument."""

    arms: list[Arm]
    default: Term | None
    by_test: dict[str | int, Arm] = field(init=False)

    def __post_init__(self) -> None:
        self.by_test = {arm.constructor if arm.bits is None else arm.bits: arm for arm in reversed(self.arms)}

    @property
    def is_on_numbers(self) -> bool:
        return bool(self.arms) and self.arms[0].bits is not None


@node
class Equation(Term):
    left: Term
    right: Term
    type: Term


@node
class Reflexivity(Term):
    pass


@node
class Rewrite(Term):
    """The motive is a function of the equation's right side and of the evidence."""

    evidence: Term
    motive: Term
    body: Term


@node
class Hole(Term):
    name: str


@node
class Annotated(Term):
    term: Term
    type: Term


@node
class Kind(Term):
    quantity: Term


@node
class QuantSort(Term):
    pass


@node
class QuantityLiteral(Term):
    quantity: Quantity


@node
class Meet(Term):
    """`p <&> q`."""

    left: Term
    right: Term


@node
class Family(Term):
    name: str
    arguments: list[Term]


@node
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


@node
class Constructor:
    span: Span
    name: str
    datatype: str
    fields: Telescope


@node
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


@node
class Definition:
    """A def, or a law and the def that fills it. Primitives and unfilled laws have no body.

    The body is a function that starts by taking the parameters, each through a lambda or a matcher.
    """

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
