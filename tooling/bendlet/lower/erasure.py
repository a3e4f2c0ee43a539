"""From the checker's types, which may depend on anything, to the types that decide how values are stored."""

from dataclasses import dataclass

from bendlet.check import typed, values
from bendlet.check.evaluate import Evaluator
from bendlet.check.values import Frame, Unknown, Value
from bendlet.errors import Unsupported
from bendlet.lower import types
from bendlet.lower.types import Type
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.core import Binder
from bendlet.source import Span

# A type such as `Full(20n)` is spelt out for so many levels, and is stored as `ANY` below them.
COMPUTED_DEPTH = 4


@dataclass(frozen=True)
class Parameter:
    binder: Binder
    type: Type
    quantity: Quantity
    is_static: bool

    @property
    def is_passed(self) -> bool:
        """Whether there is anything to pass at run time."""
        return self.quantity != Quantity.ERASED and not self.is_static


@dataclass(eq=False)
class Routine:
    """A checked def, with its signature erased. A primitive has no body."""

    span: Span
    name: str
    parameters: list[Parameter]
    result: Type
    body: typed.Expression | None


class Eraser:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.known: dict[Value, Type] = {}
        self.known_fields: dict[core.Constructor, list[Parameter]] = {}
        self.depth = self.computed_depth = 0

    def routine(self, definition: typed.Definition) -> Routine:
        parameters, type_ = [], definition.type
        for binder in definition.parameters:
            arrow = self.evaluator.reduce(type_)
            if not isinstance(arrow, values.Arrow):
                raise Unsupported(definition.span, types.DEPENDENT)
            parameters.append(self.parameter(binder, arrow.domain, arrow.quantity))
            type_ = arrow.result(Unknown(binder, arrow.domain, binder))
        return Routine(definition.span, definition.name, parameters, self.type(type_), definition.body)

    def parameter(self, binder: Binder, type_: Value, quantity: Quantity) -> Parameter:
        return Parameter(
            binder, self.type(type_) if quantity else types.NOTHING, quantity, self.is_static(type_)
        )

    def fields(self, datatype: core.Datatype, constructor: core.Constructor) -> list[Parameter]:
        """Their types are in terms of the datatype's parameters."""
        if constructor not in self.known_fields:
            frame = Frame({})
            for binder, term in datatype.parameters + constructor.fields:
                frame.values[binder] = Unknown(binder, values.Delayed(term, frame), binder)
            self.known_fields[constructor] = [
                self.parameter(binder, values.Delayed(term, frame), binder.quantity)
                for binder, term in constructor.fields
            ]
        return self.known_fields[constructor]

    def is_static(self, type_: Value) -> bool:
        """Whether the things of this type are types, quantities, or functions that give those."""
        while isinstance(type_ := self.evaluator.reduce(type_), values.Arrow):
            type_ = type_.result(values.fresh())
        return isinstance(type_, values.Kind) or type_ is values.QUANT

    def argument(self, value: Value, type_: Value) -> Type:
        """What a type needs to know of one of its arguments."""
        if not self.is_static(type_):
            return types.VALUE
        arrow = self.evaluator.reduce(type_)
        if not isinstance(arrow, values.Arrow):
            return self.type(value)
        binder = Binder(core.NOWHERE, "_")
        unknown = Unknown(binder, arrow.domain, binder)
        return types.Abstraction(binder, self.argument(values.applied(value, unknown), arrow.result(unknown)))

    def arguments(self, function_type: Value, given: list[Value] | tuple[Value, ...]) -> list[Type]:
        found = []
        for value in given:
            arrow = self.evaluator.reduce(function_type)
            if not isinstance(arrow, values.Arrow):
                raise Unsupported(None, types.DEPENDENT)
            found.append(self.argument(value, arrow.domain))
            function_type = arrow.result(value)
        return found

    def type(self, value: Value) -> Type:
        is_computed = self.is_computed(value)
        if is_computed and self.computed_depth >= COMPUTED_DEPTH:
            return types.ANY
        value = self.evaluator.reduce(value)
        if value not in self.known:
            self.depth += 1
            self.computed_depth += is_computed
            types.require_small(self.depth)
            self.known[value] = self.erased(value)
            self.computed_depth -= is_computed
            self.depth -= 1
        return self.known[value]

    def is_computed(self, type_: Value) -> bool:
        """Whether it is a call of a def that takes a value, or comes to one."""
        while isinstance(type_ := values.opened(type_), values.Call):
            if isinstance(type_.head, str) and (definition := self.evaluator.program.definition(type_.head)):
                signature = self.evaluator.signature(definition)
                for argument in type_.arguments:
                    arrow = self.evaluator.reduce(signature)
                    if not isinstance(arrow, values.Arrow) or not self.is_static(arrow.domain):
                        return True
                    signature = arrow.result(argument)
            self.evaluator.spend()
            if (following := self.evaluator.step(type_)) is None:
                break
            type_ = following
        return False

    def erased(self, value: Value) -> Type:
        match value:
            case values.Family(name, arguments):
                datatype = self.evaluator.program.datatype(name)
                assert datatype
                return types.data(name, self.arguments(self.evaluator.signature(datatype), arguments))
            case values.Arrow(quantity, binder, domain):
                result = self.type(value.result(Unknown(binder, domain)))
                return types.arrow(quantity, self.type(domain) if quantity else types.NOTHING, result)
            case Unknown(slot=slot):
                return types.Variable(slot) if slot else types.ANY
            case values.Call(Value() as head, arguments):
                head = self.evaluator.reduce(head)
                if isinstance(head, Unknown) and head.slot and head.type:
                    return types.Variable(head.slot, tuple(self.arguments(head.type, arguments)))
            case values.Amount(amount):
                return types.Amount(amount)
            case values.Meet(left, right):
                return types.meet(self.type(left), self.type(right))
            case values.Kind() | values.Equation() | values.QUANT:
                return types.NOTHING
        return types.ANY
