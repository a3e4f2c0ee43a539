"""Turns the core terms that denote types into types, unfolding aliases such as `Pair` and `IO`."""

from dataclasses import dataclass, replace

from bendlet.check import types
from bendlet.check.types import VALUE, Type
from bendlet.errors import Unsupported
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.core import Binder
from bendlet.resolve.program import Program

Statics = dict[Binder, Type]
"""What each static variable stands for. A binder that is missing holds a run-time value."""


@dataclass(frozen=True)
class Field:
    quantity: Quantity
    type: Type


class Evaluator:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.filled: set[str] = set()
        self.signatures: dict[str, Type] = {}
        self.unfolding: set[str] = set()

    def is_filled(self, definition: core.Definition) -> bool:
        return definition.name in self.filled or definition.span.source.is_base

    def fill(self, definition: core.Definition) -> None:
        """From here on the def may be called, and if it is an alias, unfolded."""
        self.filled.add(definition.name)
        if types.is_static(self.signature(definition)):
            self.signatures.clear()

    def signature(self, declared: core.Definition | core.Datatype) -> Type:
        if declared.name not in self.signatures:
            if isinstance(declared, core.Definition):
                term = declared.type
            else:
                term = core.arrows(declared.parameters, declared.kind)
            self.signatures[declared.name] = self.type(term, {})
        return self.signatures[declared.name]

    def type(self, term: core.Term, statics: Statics) -> Type:
        """Evaluate a term that has to be static."""
        try:
            result = self.evaluate(term, statics)
            types.measure((result,))
        except Unsupported as error:
            keeps_place = error.span and not error.span.source.is_base
            raise Unsupported(error.span if keeps_place else term.span, error.feature) from None
        return result

    def evaluate(self, term: core.Term, statics: Statics) -> Type:
        match term:
            case core.Variable(_, binder):
                return statics.get(binder, VALUE)
            case core.Global(_, name):
                return self.reference(name, [])
            case core.Family(_, name, arguments):
                return types.data(name, [self.evaluate(argument, statics) for argument in arguments])
            case core.Apply(_, function, arguments):
                values = [self.evaluate(argument, statics) for argument in arguments]
                if isinstance(function, core.Global):
                    return self.reference(function.name, values)
                return types.applied(self.evaluate(function, statics), values)
            case core.Arrow(_, binder, domain_term, codomain):
                domain = self.evaluate(domain_term, statics)
                named = binder if binder.name != "_" and types.is_static(domain) else None
                if named:
                    statics[binder] = types.Stuck(binder)
                return types.arrow(
                    binder.quantity, binder.name, named, domain, self.evaluate(codomain, statics)
                )
            case core.Lambda(_, binder, body):
                fresh = replace(binder)
                return types.Abstraction(fresh, self.evaluate(body, {**statics, binder: types.Stuck(fresh)}))
            case core.Let(_, binders, terms, body):
                values = [self.evaluate(value, statics) for value in terms]
                return self.evaluate(body, statics | dict(zip(binders, values, strict=True)))
            case core.Annotated(_, inner) | core.Share(_, _, inner):
                return self.evaluate(inner, statics)
            case core.Kind(_, quantity):
                return types.Kind(self.evaluate(quantity, statics))
            case core.QuantityLiteral(_, amount):
                return types.Amount(amount)
            case core.Meet(_, left, right):
                return types.meet(self.evaluate(left, statics), self.evaluate(right, statics))
            case core.QuantSort():
                return types.QUANT
        return VALUE

    def reference(self, name: str, arguments: list[Type]) -> Type:
        declared = self.program.find(name)
        if isinstance(declared, core.Datatype):
            return types.Data(name)
        if declared is None:
            return types.applied(types.Stuck(name), arguments)
        if name in self.unfolding:
            raise Unsupported(None, f"a type alias that mentions itself ({core.display(name)})")
        self.unfolding.add(name)
        try:
            return self.unfold(declared, arguments)
        finally:
            self.unfolding.remove(name)

    def unfold(self, alias: core.Definition, arguments: list[Type]) -> Type:
        kind = self.signature(alias)
        if not types.is_static(kind):
            return VALUE
        if alias.body is None or not self.is_filled(alias):
            return types.applied(types.Stuck(alias.name), arguments)
        missing = [replace(binder) for binder in alias.parameters[len(arguments) :]]
        given = arguments + [types.Stuck(binder) for binder in missing]
        result = self.evaluate(alias.body, dict(zip(alias.parameters, given, strict=False)))
        result = types.applied(result, given[len(alias.parameters) :])
        if isinstance(result, types.Data):
            result = replace(result, alias_kind=after_arguments(kind, given))
        for binder in reversed(missing):
            result = types.Abstraction(binder, result)
        return result

    def parameter_values(self, type_: types.Data) -> tuple[core.Datatype, Statics]:
        datatype = self.program.datatype(type_.name)
        assert datatype
        binders = [binder for binder, _ in datatype.parameters]
        return datatype, dict(zip(binders, type_.arguments, strict=False))

    def fields(self, constructor: core.Constructor, type_: types.Data) -> list[Field]:
        _, statics = self.parameter_values(type_)
        return [Field(binder.quantity, self.type(term, statics)) for binder, term in constructor.fields]

    def kind_of_data(self, type_: types.Data) -> Type:
        if type_.alias_kind:
            return type_.alias_kind
        datatype, statics = self.parameter_values(type_)
        return self.type(datatype.kind, statics)


def after_arguments(function_type: Type, arguments: list[Type] | tuple[Type, ...]) -> Type:
    for argument in arguments:
        if isinstance(function_type, types.Arrow):
            function_type = function_type.result(argument)
    return function_type
