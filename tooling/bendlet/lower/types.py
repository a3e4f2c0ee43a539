"""The types of run-time values, with all that does not decide their storage taken out.

Only *static* things stand in them: types, quantities, and functions that give those.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bendlet import limits
from bendlet.errors import Unsupported
from bendlet.parse.syntax import Quantity
from bendlet.records import node
from bendlet.resolve.core import Binder, display

DEPENDENT = "compiling a def whose parameters are computed from a value"


class Type:
    __slots__ = ()


@node
class Data(Type):
    name: str
    arguments: tuple[Type, ...] = ()
    size: int = 1


@node
class Arrow(Type):
    quantity: Quantity
    domain: Type
    codomain: Type
    size: int


@node
class Variable(Type):
    """A generic's parameter, with any arguments."""

    head: Binder | str
    arguments: tuple[Type, ...] = ()


@node
class Abstraction(Type):
    binder: Binder
    body: Type


@node
class Amount(Type):
    """`&0`, `&1` or `&2`."""

    quantity: Quantity


@node
class Meet(Type):
    left: Type
    right: Type


@node
class Mark(Type):
    text: str


ANY = Mark("a computed type")  # known only at run time, so each value carries a tag
ANY_FUNCTION = Arrow(Quantity.ONCE, ANY, ANY, 3)
VALUE = Mark("_")  # a value that a type is indexed by
NOTHING = Mark("an erased value")  # the type of types and of proofs, and of functions that give those

Statics = Mapping[Binder, Type]


def measure(parts: Sequence[Type]) -> int:
    """The size of a type made of these parts."""
    size = 1
    for part in parts:
        while isinstance(part, Abstraction):
            part = part.body
        if isinstance(part, Variable):
            size += measure(part.arguments)
        else:
            size += part.size if isinstance(part, Data | Arrow) else 1
    require_small(size)
    return size


def require_small(size: int) -> None:
    if size > limits.TYPE_SIZE:
        raise Unsupported(None, f"a type of more than {limits.TYPE_SIZE} names")


def data(name: str, arguments: Sequence[Type]) -> Data:
    return Data(name, tuple(arguments), measure(arguments))


def arrow(quantity: Quantity, domain: Type, codomain: Type) -> Type:
    domain = domain if quantity else NOTHING
    return NOTHING if codomain is NOTHING else Arrow(quantity, domain, codomain, measure((domain, codomain)))


def meet(left: Type, right: Type) -> Type:
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Amount) and one.quantity != Quantity.ONCE:
            return other if one.quantity == Quantity.MANY else one
    return left if isinstance(left, Amount) and isinstance(right, Amount) else Meet(left, right)


def applied(function: Type, arguments: Sequence[Type]) -> Type:
    for argument in arguments:
        if isinstance(function, Abstraction):
            function = substitute(function.body, {function.binder: argument})
        elif isinstance(function, Variable):
            function = Variable(function.head, (*function.arguments, argument))
    return function


def substitute(type_: Type, values: Statics) -> Type:
    """Every binder passed on the way gets a new identity, so nothing is captured."""
    match type_:
        case Data(name, arguments) if arguments:
            return data(name, [substitute(argument, values) for argument in arguments])
        case Variable(head, arguments):
            function = values[head] if isinstance(head, Binder) and head in values else Variable(head)
            return applied(function, [substitute(argument, values) for argument in arguments])
        case Arrow(quantity, domain, codomain):
            return arrow(quantity, substitute(domain, values), substitute(codomain, values))
        case Abstraction(old, body):
            new = replace(old)
            return Abstraction(new, substitute(body, {**values, old: Variable(new)}))
        case Meet(left, right):
            return meet(substitute(left, values), substitute(right, values))
    return type_


def identity(type_: Type, depth: int = 0) -> str:
    """A text that two closed types share exactly when they are equal."""
    match type_:
        case Data(name, arguments) | Variable(str(name), arguments):
            listed = ", ".join([identity(argument, depth) for argument in arguments])
            return f"{name}<{listed}>" if arguments else name
        case Arrow(quantity, domain, codomain):
            return f"({quantity.mark}{identity(domain, depth)} -> {identity(codomain, depth)})"
        case Abstraction():
            return f"(#{depth} => {identity(applied(type_, [Variable(f'#{depth}')]), depth + 1)})"
        case Amount(quantity):
            return f"&{quantity.value}"
        case Meet(left, right):
            return f"({identity(left, depth)} <&> {identity(right, depth)})"
        case Mark(text):
            return text
    return ANY.text  # a type that a constructor holds or a closure is given


def outline(type_: Type) -> Type:
    """What is left when nothing is known but the outermost name. Equal types have the same outline."""
    match type_:
        case Data(name, arguments):
            return data(name, [VALUE if argument is VALUE else ANY for argument in arguments])
        case Arrow():
            return ANY_FUNCTION
    return type_


def show(type_: Type) -> str:
    return display(identity(type_))
