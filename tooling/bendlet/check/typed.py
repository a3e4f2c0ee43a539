"""The typed core: what is left of a def once it has checked. Both back ends start from it."""

from __future__ import annotations

from dataclasses import dataclass

from bendlet.check.types import Type
from bendlet.parse.syntax import Quantity
from bendlet.resolve.core import Binder, Case
from bendlet.source import Span


class Expression:
    __slots__ = ()


@dataclass(slots=True, eq=False)
class Erased(Expression):
    """Something with no run-time value. As a generic def's argument, it carries the type it stands for."""

    static: Type | None = None


@dataclass(slots=True, eq=False)
class Variable(Expression):
    binder: Binder


@dataclass(slots=True, eq=False)
class Constant(Expression):
    type: Type
    value: int | tuple[int, ...]


@dataclass(slots=True, eq=False)
class Construct(Expression):
    """Erased fields are left out."""

    span: Span
    type: Type
    constructor: str
    fields: list[Expression]


@dataclass(slots=True, eq=False)
class Call(Expression):
    """A def with any number of arguments, from none to more than it has parameters."""

    span: Span
    name: str
    arguments: list[Expression]
    bang: bool


@dataclass(slots=True, eq=False)
class Apply(Expression):
    function: Expression
    arguments: list[Expression]


@dataclass(slots=True, eq=False)
class Lambda(Expression):
    span: Span
    type: Type
    binder: Binder
    body: Expression


@dataclass(slots=True, eq=False)
class Let(Expression):
    binders: list[Binder]
    values: list[Expression]
    body: Expression


@dataclass(slots=True, eq=False)
class Match(Expression):
    """The cases leave out erased fields."""

    span: Span
    type: Type
    scrutinee: Binder
    arms: list[tuple[Case, Expression]]
    default: Expression | None


@dataclass(slots=True, eq=False)
class Parameter:
    binder: Binder
    type: Type
    quantity: Quantity
    is_static: bool

    @property
    def is_passed(self) -> bool:
        """Whether there is anything to pass at run time."""
        return self.quantity != Quantity.ERASED and not self.is_static


@dataclass(slots=True, eq=False)
class Definition:
    """A def or an instance of a template. A primitive has no body."""

    span: Span
    name: str
    parameters: list[Parameter]
    result: Type
    body: Expression | None
