"""What terms evaluate to. Types are values like any other.

Evaluation is lazy: any part of a value may be `Delayed`, and a `Call` is not made until it is needed.
Both remember their result, so shared work is done once.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import field

from bendlet.parse.syntax import Quantity
from bendlet.records import node
from bendlet.resolve import core
from bendlet.resolve.core import Binder


class Value:
    __slots__ = ()


@node
class Frame:
    """The variables of one application. A binder has one meaning in a frame, so lets just add theirs."""

    values: dict[Binder, Value]
    parent: Frame | None = None

    def find(self, binder: Binder) -> Value:
        frame = self
        while binder not in frame.values:
            assert frame.parent, f"{binder.name} is not bound"
            frame = frame.parent
        return frame.values[binder]


@node
class Delayed(Value):
    term: core.Term
    frame: Frame
    value: Value | None = None


@node
class Unknown(Value):
    """A variable, equal only to itself. It is `vague` where upstream would know some of its bits.

    `slot` is its name in the typed core.
    """

    binder: Binder
    type: Value | None = None
    slot: Binder | None = None
    vague: bool = False


@node
class Call(Value):
    """A def, by name, or any other function. `stuck_at` is how many defs had bodies when it last stuck."""

    head: str | Value
    arguments: tuple[Value, ...]
    reduced: Value | None = None
    stuck_at: int = -1


@node
class Function(Value):
    term: core.Lambda
    frame: Frame


@node
class Matcher(Value):
    """`arms` holds the bodies that have been taken, so that its applications share their work."""

    term: core.Matcher
    frame: Frame
    arms: dict[core.Term, Value] = field(default_factory=dict)


@node
class Arrow(Value):
    quantity: Quantity
    binder: Binder
    domain: Value
    result: Callable[[Value], Value]


@node
class Family(Value):
    """A datatype. In a match's default, it lacks the constructors that the arms have `removed`."""

    name: str
    arguments: tuple[Value, ...]
    removed: tuple[str, ...] = ()


@node
class Construct(Value):
    name: str
    fields: tuple[Value, ...] = ()


@node
class Literal(Value):
    type: str
    value: int | tuple[int, ...]


@node
class Kind(Value):
    quantity: Value


@node
class Amount(Value):
    """`&0`, `&1` or `&2`."""

    quantity: Quantity


@node
class Meet(Value):
    left: Value
    right: Value


@node
class Equation(Value):
    left: Value
    right: Value
    type: Value


@node
class Rewrite(Value):
    evidence: Value
    motive: Value
    body: Value


@node
class Atom(Value):
    """`Quant`, `{==}` or a hole, by its spelling."""

    text: str


QUANT = Atom("Quant")
REFLEXIVITY = Atom("{==}")
TYPE = Kind(Amount(Quantity.ONCE))
DATA = Kind(Amount(Quantity.MANY))


def evaluate(term: core.Term, frame: Frame) -> Value:
    """The outermost layer of a term as a value. Nothing is reduced."""
    while True:
        match term:
            case core.Global(_, name):
                return Call(name, ())
            case core.Variable(_, binder):
                return frame.find(binder)
            case core.Apply(_, function, arguments):
                head = function.name if isinstance(function, core.Global) else delay(function, frame)
                return Call(head, delay_all(arguments, frame))
            case core.Construct(_, name, fields):
                return Construct(name, delay_all(fields, frame))
            case core.Let():
                term = enter_let(term, frame)
            case core.Annotated():
                term = term.term
            case _:
                return evaluate_former(term, frame)


def evaluate_former(term: core.Term, frame: Frame) -> Value:
    match term:
        case core.Arrow(_, binder, domain, codomain):
            return Arrow(
                binder.quantity,
                binder,
                delay(domain, frame),
                lambda argument: Delayed(codomain, Frame({binder: argument}, frame)),
            )
        case core.Family(_, name, arguments):
            return Family(name, delay_all(arguments, frame))
        case core.Literal(_, type_, value):
            return Literal(type_, value)
        case core.Lambda():
            return Function(term, frame)
        case core.Matcher():
            return Matcher(term, frame)
        case core.Kind(_, quantity):
            return Kind(delay(quantity, frame))
        case core.QuantityLiteral(_, amount):
            return Amount(amount)
        case core.Meet(_, left, right):
            return Meet(*delay_all([left, right], frame))
        case core.Equation(_, left, right, type_term):
            return Equation(*delay_all([left, right, type_term], frame))
        case core.Rewrite(_, evidence, motive, body):
            return Rewrite(*delay_all([evidence, motive, body], frame))
        case core.Hole(_, name):
            return Atom(f"?{name}")
    return REFLEXIVITY if isinstance(term, core.Reflexivity) else QUANT


def enter_let(let: core.Let, frame: Frame) -> core.Term:
    for binder, value in zip(let.binders, let.values, strict=True):
        if binder not in frame.values:
            frame.values[binder] = delay(value, frame)
    return let.body


def delay(term: core.Term, frame: Frame) -> Value:
    return frame.find(term.binder) if isinstance(term, core.Variable) else Delayed(term, frame)


def delay_all(terms: list[core.Term], frame: Frame) -> tuple[Value, ...]:
    return tuple([delay(term, frame) for term in terms])


def opened(value: Value) -> Value:
    while isinstance(value, Delayed):
        if value.value is None:
            value.value = evaluate(value.term, value.frame)
        value = value.value
    return value


def applied(function: Value, *arguments: Value) -> Value:
    return Call(function, arguments) if arguments else function


def body_at(function: Value, argument: Value) -> Value:
    if isinstance(function, Function):
        return Delayed(function.term.body, Frame({function.term.binder: argument}, function.frame))
    return applied(function, argument)


def unfolded(literal: Literal) -> Construct:
    """Its outermost constructor."""
    found = evaluate(core.Literal(core.NOWHERE, literal.type, literal.value).unfolded(), Frame({}))
    assert isinstance(found, Construct)
    return found


def fresh(name: str = "_") -> Unknown:
    return Unknown(Binder(core.NOWHERE, name))
