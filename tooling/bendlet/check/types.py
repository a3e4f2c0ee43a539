"""Types in normal form, and how they are substituted into, compared and shown.

Only *static* things can stand in a type: types, quantities, and functions that give those.
A type that would depend on a run-time value is a dependent type, which is unsupported.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bendlet import limits
from bendlet.errors import Unsupported
from bendlet.parse.syntax import Quantity
from bendlet.resolve.core import Binder, display
from bendlet.resolve.program import BASE_PRIVATE

IO_TYPE = BASE_PRIVATE + "_IO"
DEPENDENT = "dependent types (a type computed from a value)"


class Type:
    __slots__ = ()


@dataclass(slots=True, eq=False)
class Data(Type):
    """`alias_kind` is the kind that an alias declared for it, which may promise less than its own."""

    name: str
    arguments: tuple[Type, ...] = ()
    size: int = 1
    alias_kind: Type | None = None


@dataclass(slots=True, eq=False)
class Arrow(Type):
    """There is a binder only where the parameter is static, so that the codomain may mention it."""

    quantity: Quantity
    name: str
    binder: Binder | None
    domain: Type
    codomain: Type
    size: int

    def result(self, argument: Type) -> Type:
        return substitute(self.codomain, {self.binder: argument}) if self.binder else self.codomain


@dataclass(slots=True, eq=False)
class Stuck(Type):
    """A static variable, or an alias whose def is further down, with any arguments."""

    head: Binder | str
    arguments: tuple[Type, ...] = ()


@dataclass(slots=True, eq=False)
class Abstraction(Type):
    binder: Binder
    body: Type


@dataclass(slots=True, eq=False)
class Kind(Type):
    quantity: Type


@dataclass(slots=True, eq=False)
class Amount(Type):
    """`&0`, `&1` or `&2`."""

    quantity: Quantity


@dataclass(slots=True, eq=False)
class Meet(Type):
    left: Type
    right: Type


class QuantSort(Type):
    __slots__ = ()


class RunTimeValue(Type):
    """What any other term evaluates to. A type function may ignore it, but no type may hold it."""

    __slots__ = ()


QUANT = QuantSort()
VALUE = RunTimeValue()
TYPE = Kind(Amount(Quantity.ONCE))
DATA = Kind(Amount(Quantity.MANY))


def measure(parts: Sequence[Type]) -> int:
    """The size of a type made of these parts."""
    size = 1
    for part in parts:
        while isinstance(part, Abstraction):
            part = part.body
        if part is VALUE:
            raise Unsupported(None, DEPENDENT)
        if isinstance(part, Stuck):
            size += measure(part.arguments)
        else:
            size += part.size if isinstance(part, Data | Arrow) else 1
    if size > limits.TYPE_SIZE:
        raise Unsupported(None, f"a type of more than {limits.TYPE_SIZE} names")
    return size


def data(name: str, arguments: Sequence[Type]) -> Data:
    return Data(name, tuple(arguments), measure(arguments))


def arrow(quantity: Quantity, name: str, binder: Binder | None, domain: Type, codomain: Type) -> Arrow:
    return Arrow(quantity, name, binder, domain, codomain, measure((domain, codomain)))


def meet(left: Type, right: Type) -> Type:
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Amount) and one.quantity != Quantity.ONCE:
            return other if one.quantity == Quantity.MANY else one
    return left if isinstance(left, Amount) and isinstance(right, Amount) else Meet(left, right)


def applied(function: Type, arguments: Sequence[Type]) -> Type:
    for argument in arguments:
        if isinstance(function, Abstraction):
            function = substitute(function.body, {function.binder: argument})
        elif isinstance(function, Stuck):
            measure((argument,))
            function = Stuck(function.head, (*function.arguments, argument))
        else:
            return VALUE
    return function


def is_static(type_: Type) -> bool:
    """Whether the things of this type can stand in types."""
    while isinstance(type_, Arrow):
        type_ = type_.codomain
    return isinstance(type_, Kind | QuantSort)


def substitute(type_: Type, values: Mapping[Binder, Type]) -> Type:
    """Every binder passed on the way gets a new identity, so nothing is captured."""
    match type_:
        case Data(name, arguments) if arguments:
            result = data(name, [substitute(argument, values) for argument in arguments])
            result.alias_kind = type_.alias_kind and substitute(type_.alias_kind, values)
            return result
        case Stuck(head, arguments):
            function = values[head] if isinstance(head, Binder) and head in values else Stuck(head)
            return applied(function, [substitute(argument, values) for argument in arguments])
        case Arrow(quantity, name, binder, domain, codomain):
            fresh = binder and replace(binder)
            inner = {**values, binder: Stuck(fresh)} if binder and fresh else values
            return arrow(quantity, name, fresh, substitute(domain, values), substitute(codomain, inner))
        case Abstraction(old, body):
            new = replace(old)
            return Abstraction(new, substitute(body, {**values, old: Stuck(new)}))
        case Kind(amount):
            return Kind(substitute(amount, values))
        case Meet(left, right):
            return meet(substitute(left, values), substitute(right, values))
    return type_


def fits(found: Type, wanted: Type, exactly: bool = False) -> bool:
    """Whether a term of type `found` may stand where `wanted` is asked for. Only kinds have any slack."""
    if found is wanted:
        return True
    match found, wanted:
        case (Data(one, ours), Data(other, theirs)):
            return one == other and all_equal(ours, theirs)
        case (Abstraction(binder), _) | (_, Abstraction(binder)):
            variable = [Stuck(replace(binder))]
            return fits(applied(found, variable), applied(wanted, variable), exactly)
        case Stuck(head, ours), Stuck(other_head, theirs):
            return head == other_head and all_equal(ours, theirs)
        case Arrow() as given, Arrow() as asked:
            named = given.binder or asked.binder
            argument = Stuck(replace(named)) if named else VALUE
            return (
                given.quantity == asked.quantity
                and fits(asked.domain, given.domain, exactly)
                and fits(given.result(argument), asked.result(argument), exactly)
            )
        case Kind(offered), Kind(needed):
            return fits(offered, needed, True) if exactly else covers(offered, needed)
        case Amount(quantity), Amount(other_quantity):
            return quantity == other_quantity
        case Meet(left, right), Meet(other_left, other_right):
            return all_equal((left, right), (other_left, other_right))
    return False


def all_equal(ours: Sequence[Type], theirs: Sequence[Type]) -> bool:
    return len(ours) == len(theirs) and all(fits(a, b, True) for a, b in zip(ours, theirs, strict=True))


def covers(offered: Type, needed: Type) -> bool:
    """Whether a type of `Kind(offered)` is also of `Kind(needed)`."""
    if isinstance(offered, Amount) and offered.quantity == Quantity.MANY:
        return True
    if isinstance(needed, Amount) and needed.quantity != Quantity.MANY:
        return True
    if isinstance(offered, Meet):
        return covers(offered.left, needed) and covers(offered.right, needed)
    if isinstance(needed, Meet):
        return covers(offered, needed.left) or covers(offered, needed.right)
    return fits(offered, needed, True)


def show(type_: Type, nested: bool = False) -> str:
    """A type as upstream's diagnostics spell it, with aliases unfolded."""
    match type_:
        case Data(name, (result,)) if name == IO_TYPE:
            text = f"@-R:Type -> @k:(@_:{show(result, True)} -> IO.OP<R>) -> IO.OP<R>"
        case Data(name, arguments):
            return display(name) + (f"<{listed(arguments)}>" if arguments else "")
        case Stuck(head, arguments):
            name = head.name if isinstance(head, Binder) else display(head)
            return name + (f"({listed(arguments)})" if arguments else "")
        case Arrow(quantity, name, _, domain, codomain):
            text = f"@{quantity.mark}{name}:{show(domain, True)} -> {show(codomain)}"
        case Abstraction(binder, body):
            text = f"{binder.name} => {show(body)}"
        case Kind(Amount(Quantity.ONCE)):
            return "Type"
        case Kind(Amount(Quantity.MANY)):
            return "Data"
        case Kind(amount):
            return f"Kind({show(amount)})"
        case Amount(quantity):
            return f"&{quantity.value}"
        case Meet(left, right):
            text = f"{show(left, True)} <&> {show(right, True)}"
        case _:
            return "Quant" if type_ is QUANT else "_"
    return f"({text})" if nested else text


def listed(types: Sequence[Type]) -> str:
    return ", ".join([show(type_) for type_ in types])


def identity(type_: Type, depth: int = 0) -> str:
    """A text that two closed types share exactly when they are equal."""
    match type_:
        case Data(name, arguments) | Stuck(str(name), arguments):
            return f"{name}<{','.join([identity(argument, depth) for argument in arguments])}>"
        case Arrow(quantity, _, _, domain):
            codomain = type_.result(Stuck(f"#{depth}"))
            return f"({quantity.mark}{identity(domain, depth)}->{identity(codomain, depth + 1)})"
        case Abstraction():
            return f"(=>{identity(applied(type_, [Stuck(f'#{depth}')]), depth + 1)})"
    return show(type_)
