"""The typed core: what is left of a def once it has checked. Types and proofs are `Erased`."""

from __future__ import annotations

from bendlet.check.values import Value
from bendlet.records import node
from bendlet.resolve.core import Binder
from bendlet.source import Span


class Expression:
    __slots__ = ()


class Erased(Expression):
    __slots__ = ()


@node
class Variable(Expression):
    binder: Binder


@node
class Constant(Expression):
    type: Value
    value: int | tuple[int, ...]


@node
class Construct(Expression):
    """Erased fields are left out."""

    span: Span
    type: Value
    constructor: str
    fields: list[Expression]


@node
class Call(Expression):
    """A def with any number of arguments, from none to more than it has parameters.

    `values` are the arguments as the checker sees them, from which a generic def learns its types.
    """

    span: Span
    name: str
    arguments: list[Expression]
    values: list[Value]
    bang: bool


@node
class Apply(Expression):
    function: Expression
    arguments: list[Expression]


@node
class Lambda(Expression):
    span: Span
    type: Value
    binder: Binder
    body: Expression


@node
class Let(Expression):
    binders: list[Binder]
    values: list[Expression]
    body: Expression


@node
class Rewritten(Expression):
    """A term that an equation has given another type."""

    body: Expression


@node
class Arm:
    """Erased fields are left out. With `bits`, the arm is for one U32 or F32."""

    constructor: str
    bits: int | None
    fields: list[Binder]
    body: Expression


@node
class Match(Expression):
    """It is always the whole body of a def, a lambda or an arm."""

    span: Span
    type: Value
    scrutinee: Binder
    arms: list[Arm]
    default: Expression | None


@node
class Definition:
    """A def or an instance of a template. A primitive has no body."""

    span: Span
    name: str
    type: Value
    parameters: list[Binder]
    body: Expression | None
