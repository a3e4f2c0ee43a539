"""Makes one function for each def and each set of types that `main` can reach it with."""

from __future__ import annotations

from dataclasses import dataclass

from bendlet import limits
from bendlet.check import typed, types
from bendlet.check.declarations import Checker
from bendlet.check.evaluate import Statics
from bendlet.check.types import Type
from bendlet.errors import Unsupported
from bendlet.lower import ir
from bendlet.lower.bodies import BodyLowerer
from bendlet.lower.layouts import POLYMORPHIC_RECURSION, Layout, Layouts
from bendlet.resolve.program import base_name
from bendlet.source import Span


@dataclass(eq=False)
class Specialisation:
    """`lineage` names the generic defs that led to this one. `place` is the last of the user's among them."""

    definition: typed.Definition
    statics: Statics
    function: ir.Function
    lineage: tuple[str, ...]
    place: Span


def specialise_program(checker: Checker) -> ir.Module:
    specialiser = Specialiser(checker)
    main = checker.definition("main")
    result = main.result
    runs_io = isinstance(result, types.Data) and result.name == types.IO_TYPE and not main.parameters
    if runs_io:
        assert isinstance(result, types.Data)
        call = typed.Call(main.span, "main", [], False)
        body = typed.Call(main.span, base_name("_run"), [typed.Erased(result.arguments[0]), call], False)
        main = typed.Definition(main.span, "(start)", [], result.arguments[0], body)
    entry = specialiser.run(main)
    return ir.Module(specialiser.layouts.finished, specialiser.functions, entry, runs_io, specialiser.names)


class Specialiser:
    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.layouts = Layouts(checker.evaluator)
        self.functions: list[ir.Function] = []
        self.known: dict[tuple[str, ...], ir.Function] = {}
        self.pending: list[Specialisation] = []
        self.current: Specialisation | None = None
        self.names = ir.Names()

    def run(self, main: typed.Definition) -> ir.Function:
        try:
            entry = self.specialise(main, [])
            while self.pending:
                self.current = self.pending.pop()
                BodyLowerer(self, self.current.definition, self.current.statics).fill(self.current.function)
        except Unsupported as error:
            if error.span and not error.span.source.is_base:
                raise
            raise Unsupported(self.current.place if self.current else main.span, error.feature) from None
        return entry

    def definition(self, name: str) -> typed.Definition:
        return self.checker.definition(name)

    def function(self, origin: str, parameters: list[ir.Variable], result: Layout) -> ir.Function:
        function = self.names.function(origin, parameters, result)
        self.functions.append(function)
        return function

    def specialise(self, definition: typed.Definition, arguments: list[Type]) -> ir.Function:
        """The function for a def whose static parameters have these values. Its body is lowered later."""
        key = (definition.name, *[types.identity(argument) for argument in arguments])
        if key in self.known:
            return self.known[key]
        parent, is_base = self.current, definition.span.source.is_base
        lineage = (*parent.lineage, definition.name) if parent and arguments else ()
        if not is_base and lineage.count(definition.name) > limits.SPECIALISATION_DEPTH:
            raise Unsupported(definition.span, POLYMORPHIC_RECURSION)
        binders = [parameter.binder for parameter in definition.parameters if parameter.is_static]
        statics = dict(zip(binders, arguments, strict=True))
        parameters = [
            self.names.variable(
                parameter.binder.name, self.layouts.of(types.substitute(parameter.type, statics))
            )
            for parameter in definition.parameters
            if parameter.is_passed
        ]
        result = self.layouts.of(types.substitute(definition.result, statics))
        function = self.known[key] = self.function(definition.name, parameters, result)
        place = parent.place if parent and is_base else definition.span
        self.pending.append(Specialisation(definition, statics, function, lineage, place))
        return function
