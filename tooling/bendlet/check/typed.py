"""The typed core: what is left of a def once it has checked. Types and proofs are `Erased`."""

from __future__ import annotations

from dataclasses import dataclass

from bendlet.check.values import Value
from bendlet.resolve.core import Binder
from bendlet.source import Span


class Expression:
    __slots__ = ()


class Erased(Expression):
    __slots__ = ()


@dataclass(slots=True, eq=False)
class Variable(Expression):
    binder: Binder


@dataclass(slots=True, eq=False)
class Constant(Expression):
    type: Value
    value: int | tuple[int, ...]


@dataclass(slots=True, eq=False)
class Construct(Expression):
    """Erased fields are left out."""

    span: Span
    type: Value
    constructor: str
    fields: list[Expression]


@dataclass(slots=True, eq=False)
class Call(Expression):
    """A def with any number of arguments, from none to more than it has parameters.

    `values` are the arguments as the checker sees them, from which a generic def learns its types.
    """

    span: Span
    name: str
    arguments: list[Expression]
    values: list[Value]
    bang: bool


@dataclass(slots=True, eq=False)
class Apply(Expression):
    function: Expression
    arguments: list[Expression]


@dataclass(slots=True, eq=False)
class Lambda(Expression):
    span: Span
    type: Value
    binder: Binder
    body: Expression


@dataclass(slots=True, eq=False)
class Let(Expression):
    binders: list[Binder]
    values: list[Expression]
    body: Expression


@dataclass(slots=True, eq=False)
class Rewritten(Expression):
    """A term that an equation has given another type."""

    span: Span
    type: Value
    body: Expression


@dataclass(slots=True, eq=False)
class Arm:
    """Erased fields are left out. With `bits`, the arm is for one U32 or F32."""

    constructor: str
    bits: int | None
    fields: list[Binder]
    body: Expression


@dataclass(slots=True, eq=False)
class Match(Expression):
    """It is always the whole body of a def, a lambda or an arm."""

    span: Span
    type: Value
    scrutinee: Binder
    arms: list[Arm]
    default: Expression | None


@dataclass(slots=True, eq=False)
class Definition:
    """A def or an instance of a template. A primitive has no body."""

    span: Span
    name: str
    type: Value
    parameters: list[Binder]
    body: Expression | None
