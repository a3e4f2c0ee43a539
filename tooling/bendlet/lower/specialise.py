"""Makes one function for each def and each set of types that `main` can reach it with."""

from __future__ import annotations

from dataclasses import dataclass

from bendlet import limits
from bendlet.check import typed, values
from bendlet.check.declarations import Checker
from bendlet.errors import Unsupported
from bendlet.lower import ir, types
from bendlet.lower.bodies import BodyLowerer
from bendlet.lower.conversions import Conversions
from bendlet.lower.erasure import Eraser, Routine
from bendlet.lower.layouts import POLYMORPHIC_RECURSION, Layout, Layouts
from bendlet.lower.types import Statics, Type
from bendlet.resolve.program import IO_TYPE, base_name
from bendlet.source import Span


@dataclass(eq=False)
class Specialisation:
    """`lineage` names the generic defs that led to this one. `place` is the last of the user's among them."""

    definition: Routine
    statics: Statics
    function: ir.Function
    lineage: tuple[str, ...]
    place: Span


def gives_action(checker: Checker) -> bool:
    """Whether `main` is an IO action."""
    type_ = checker.evaluator.reduce(checker.definition("main").type)
    return isinstance(type_, values.Family) and type_.name == IO_TYPE


def specialise_program(checker: Checker) -> ir.Module:
    specialiser = Specialiser(checker)
    main = checker.definition("main")
    runs_io = gives_action(checker)
    if runs_io:
        action = checker.evaluator.reduce(main.type)
        assert isinstance(action, values.Family)
        arguments = [typed.Erased(), typed.Call(main.span, "main", [], [], False)]
        given = [action.arguments[0], values.fresh()]
        body = typed.Call(main.span, base_name("_run_all"), arguments, given, False)
        main = typed.Definition(main.span, "(start)", values.Call("Unit", ()), [], body)
    entry = specialiser.run(main)
    return ir.Module(specialiser.layouts.finished, specialiser.functions, entry, runs_io, specialiser.names)


class Specialiser:
    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.eraser = Eraser(checker.evaluator)
        self.layouts = Layouts(self.eraser)
        self.routines: dict[str, Routine] = {}
        self.functions: list[ir.Function] = []
        self.known: dict[tuple[str, ...], ir.Function] = {}
        self.pending: list[Specialisation] = []
        self.current: Specialisation | None = None
        self.names = ir.Names()
        self.conversions = Conversions(self.layouts, self.names, self.function)

    def run(self, main: typed.Definition) -> ir.Function:
        try:
            entry = self.specialise(self.eraser.routine(main), [])
            while self.pending:
                self.current = self.pending.pop()
                self.checker.evaluator.refuel()
                BodyLowerer(self, self.current.definition, self.current.statics).fill(self.current.function)
        except Unsupported as error:
            if error.span and not error.span.source.is_base:
                raise
            raise Unsupported(self.current.place if self.current else main.span, error.feature) from None
        return entry

    def definition(self, name: str) -> Routine:
        if name not in self.routines:
            self.routines[name] = self.eraser.routine(self.checker.definition(name))
        return self.routines[name]

    def static_arguments(self, call: typed.Call) -> list[Type]:
        given = call.values[: len(self.definition(call.name).parameters)]
        return self.eraser.arguments(self.checker.definition(call.name).type, given)

    def function(self, origin: str, parameters: list[ir.Variable], result: Layout) -> ir.Function:
        function = self.names.function(origin, parameters, result)
        self.functions.append(function)
        return function

    def specialise(self, definition: Routine, arguments: list[Type]) -> ir.Function:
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
