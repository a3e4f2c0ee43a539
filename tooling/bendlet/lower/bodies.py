"""Lowers the body of one specialised def. Lambdas and the values of parallel lets become functions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from bendlet.check import typed
from bendlet.check.values import Value
from bendlet.errors import Refused, Unsupported, located
from bendlet.lower import ir, types
from bendlet.lower.conversions import Conversions
from bendlet.lower.erasure import Eraser, Parameter, Routine
from bendlet.lower.layouts import Layout, Layouts, Storage, Variant
from bendlet.lower.types import Statics, Type
from bendlet.resolve.core import Binder
from bendlet.source import Span

# Upstream compiles a generic def once, so it cannot do these to an array of unknown elements.
CELL_OPERATIONS = {"Array.new", "Array.size", "Array.get", "Array.set", "Array.swap", "Array.clone"}


class Program(Protocol):
    """What a body needs of the program around it."""

    eraser: Eraser
    layouts: Layouts
    names: ir.Names
    conversions: Conversions

    def definition(self, name: str) -> Routine: ...

    def static_arguments(self, call: typed.Call) -> list[Type]: ...

    def function(self, origin: str, parameters: list[ir.Variable], result: Layout) -> ir.Function: ...

    def specialise(self, definition: Routine, arguments: list[Type]) -> ir.Function: ...


@dataclass
class Frame:
    """The function being written, and the variables that it needs from the function around it."""

    statements: list[ir.Statement] = field(default_factory=list)
    own: set[ir.Variable] = field(default_factory=set)
    captured: dict[ir.Variable, None] = field(default_factory=dict)


class BodyLowerer:
    def __init__(self, program: Program, definition: Routine, statics: Statics) -> None:
        self.program = program
        self.definition = definition
        self.statics = statics
        self.frame = Frame()
        self.variables: dict[Binder, ir.Variable] = {}
        self.taken_apart: dict[tuple[Variant, tuple[ir.Variable, ...]], ir.Variable] = {}

    def fill(self, function: ir.Function) -> None:
        binders = [parameter.binder for parameter in self.definition.parameters if parameter.is_passed]
        self.variables.update(zip(binders, function.parameters, strict=True))
        if self.definition.body is None:
            result = self.assign(
                function.result, ir.Primitive(list(function.parameters), self.definition.name)
            )
            function.body = ir.Block(self.frame.statements, ir.Return([result]))
        else:
            function.body = self.block(self.definition.body, function.result, function)

    def layout(self, type_: Value) -> Layout:
        return self.program.layouts.of(types.substitute(self.program.eraser.type(type_), self.statics))

    def note_uses(self, variables: list[ir.Variable]) -> None:
        self.frame.captured.update((each, None) for each in variables if each not in self.frame.own)

    def new_variable(self, name: str, layout: Layout) -> ir.Variable:
        variable = self.program.names.variable(name, layout)
        self.frame.own.add(variable)
        return variable

    def assign(self, layout: Layout, operation: ir.Operation) -> ir.Variable:
        self.note_uses(operation.operands)
        target = self.new_variable("t", layout)
        self.frame.statements.append(ir.Assign(target, operation))
        return target

    def fitted(self, value: ir.Variable, layout: Layout) -> ir.Variable:
        if value.layout is layout:
            return value
        return self.assign(layout, ir.Call([value], self.program.conversions.function(value.layout, layout)))

    def block(self, expression: typed.Expression, layout: Layout, function: ir.Function | None) -> ir.Block:
        """Lower an expression in the tail position of `function`, whose result has this layout."""
        statements = self.frame.statements = []
        while isinstance(expression, typed.Let):
            self.let(expression)
            expression = expression.body
        if isinstance(expression, typed.Match):
            return ir.Block(statements, self.switch(expression, layout, function))
        result = self.fitted(self.value(expression), layout)
        self.note_uses([result])
        block = ir.Block(statements, ir.Return([result]))
        call = block.tail_call()
        if isinstance(call, ir.Call) and call.function is function:
            return ir.Block(statements[:-1], ir.Repeat(call.operands))
        return block

    def switch(self, match: typed.Match, result: Layout, function: ir.Function | None) -> ir.Switch:
        self.require_known_cells(match.span, self.program.eraser.type(match.type))
        before = scrutinee = self.variables[match.scrutinee]
        if before.layout is self.program.layouts.any:
            scrutinee = self.variables[match.scrutinee] = self.fitted(before, self.layout(match.type))
        arms = []
        for case in match.arms:
            body = case.body
            if case.bits is not None:
                arms.append(ir.Arm(case.bits, [], self.block(body, result, function)))
                continue
            variant = variant_of(scrutinee.layout, case.constructor, match.span)
            pairs = zip(case.fields, variant.fields, strict=True)
            fields = [self.new_variable(binder.name, layout) for binder, layout in pairs]
            self.variables.update(zip(case.fields, fields, strict=True))
            # Taking apart a value that owns no memory leaves it whole, so building it again can be skipped.
            if fields and not scrutinee.layout.owns_heap:
                self.taken_apart[variant, tuple(fields)] = scrutinee
            arms.append(ir.Arm(variant, fields, self.block(body, result, function)))
        if match.default:
            arms.append(ir.Arm(None, [], self.block(match.default, result, function)))
        self.variables[match.scrutinee] = before
        return ir.Switch(scrutinee, arms)

    def value(self, expression: typed.Expression) -> ir.Variable:
        match expression:
            case typed.Variable(binder) if binder in self.variables:
                return self.variables[binder]
            case typed.Constant(type_, constant):
                return self.assign(self.layout(type_), ir.Constant([], constant))
            case typed.Construct(span, type_, constructor, fields):
                self.require_known_cells(span, self.program.eraser.type(type_))
                layout = self.layout(type_)
                variant = variant_of(layout, constructor, span)
                pairs = zip(fields, variant.fields, strict=True)
                operands = [self.fitted(self.value(each), wanted) for each, wanted in pairs]
                whole = self.taken_apart.get((variant, tuple(operands)))
                return whole or self.assign(layout, ir.Construct(operands, variant))
            case typed.Call():
                return self.call(expression)
            case typed.Apply(function, arguments):
                return self.apply(self.value(function), arguments)
            case typed.Lambda(_, type_, binder, body):

                def lambda_body(parameter: ir.Variable) -> ir.Variable | ir.Switch:
                    self.variables[binder] = parameter
                    if isinstance(body, typed.Match):
                        return self.switch(body, self.layout(type_).parts[1], None)
                    return self.value(body)

                return self.closure(self.layout(type_), binder.name, lambda_body)
            case typed.Let():
                self.let(expression)
                return self.value(expression.body)
            case typed.Rewritten(body):
                return self.value(body)
        return self.assign(self.program.layouts.nothing, ir.Constant([], 0))

    def apply(self, closure: ir.Variable, arguments: list[typed.Expression]) -> ir.Variable:
        for argument in arguments:
            if closure.layout is self.program.layouts.any:
                closure = self.fitted(closure, self.program.layouts.of(types.ANY_FUNCTION))
            value = self.value(argument)
            # A type function has no closure to call.
            if parts := closure.layout.parts:
                closure = self.assign(parts[1], ir.Apply([closure, self.fitted(value, parts[0])]))
        return closure

    def call(self, call: typed.Call) -> ir.Variable:
        callee = self.program.definition(call.name)
        given = list(zip(callee.parameters, call.arguments, strict=False))
        missing = callee.parameters[len(given) :]
        if callee.result is types.NOTHING:
            return self.value(typed.Erased())
        pairs = zip(callee.parameters, self.program.static_arguments(call), strict=False)
        written = {parameter.binder: type_ for parameter, type_ in pairs if parameter.is_static}
        written |= {parameter.binder: types.ANY for parameter in missing if parameter.is_static}
        if call.name in CELL_OPERATIONS:
            self.require_known_cells(call.span, types.Data("Array", tuple(written.values())))
        statics = {binder: types.substitute(type_, self.statics) for binder, type_ in written.items()}
        function = self.program.specialise(callee, list(statics.values()))
        operands = [self.value(argument) for parameter, argument in given if parameter.is_passed]

        def curried(operands: list[ir.Variable], missing: list[Parameter]) -> ir.Variable:
            if not missing:
                pairs = zip(operands, function.parameters, strict=True)
                operands = [self.fitted(operand, parameter.layout) for operand, parameter in pairs]
                if callee.body is None and not call.bang:
                    return self.assign(function.result, ir.Primitive(operands, callee.name))
                return self.assign(function.result, ir.Call(operands, function, call.bang))
            type_ = callee.result
            for parameter in reversed(missing):
                type_ = types.arrow(parameter.quantity, parameter.type, type_)
            first, *rest = missing
            return self.closure(
                self.program.layouts.of(types.substitute(type_, statics)),
                first.binder.name,
                lambda argument: curried([*operands, argument] if first.is_passed else operands, rest),
            )

        return self.apply(curried(operands, missing), call.arguments[len(given) :])

    def lifted(
        self,
        parameters: list[ir.Variable],
        body: Callable[[], ir.Variable | ir.Switch],
        result: Layout | None,
    ) -> ir.Call:
        """Make a function of `body`, and give a call of it that lacks only `parameters`."""
        outer, self.frame = self.frame, Frame(own=set(parameters))
        statements, ending = self.frame.statements, body()
        if isinstance(ending, ir.Variable):
            ending = self.fitted(ending, result or ending.layout)
            self.note_uses([ending])
            result = ending.layout
        inner, self.frame = self.frame, outer
        assert result
        function = self.program.function(self.definition.name, [*inner.captured, *parameters], result)
        function.body = ir.Block(
            statements, ir.Return([ending]) if isinstance(ending, ir.Variable) else ending
        )
        return ir.Call(list(inner.captured), function)

    def closure(
        self, layout: Layout, name: str, body: Callable[[ir.Variable], ir.Variable | ir.Switch]
    ) -> ir.Variable:
        if not layout.parts:
            return self.value(typed.Erased())
        parameter = self.program.names.variable(name, layout.parts[0])
        call = self.lifted([parameter], lambda: body(parameter), layout.parts[1])
        return self.assign(layout, ir.Close(call.operands, call.function))

    def let(self, let: typed.Let) -> None:
        bindings = list(zip(let.binders, let.values, strict=True))
        parallel = [(binder, value) for binder, value in bindings if not self.is_instant(value)]
        if len(parallel) < 2:
            parallel = []
        for binder, value in bindings:
            if not parallel or self.is_instant(value):
                self.variables[binder] = self.value(value)
        branches = []
        for binder, value in parallel:
            call = self.deferred(value)
            self.note_uses(call.operands)
            self.variables[binder] = self.new_variable(binder.name, call.function.result)
            branches.append(ir.Assign(self.variables[binder], call))
        if branches:
            self.frame.statements.append(ir.Fork(branches))

    def deferred(self, expression: typed.Expression) -> ir.Call:
        """A call, not yet made, that does all the real work of an expression."""
        if isinstance(expression, typed.Call) and all(map(self.is_instant, expression.arguments)):
            callee = self.program.definition(expression.name)
            if len(expression.arguments) == len(callee.parameters) and callee.result is not types.NOTHING:
                self.call(expression)
                made = self.frame.statements.pop()
                assert isinstance(made, ir.Assign) and isinstance(made.operation, ir.Call)
                return made.operation
        return self.lifted([], lambda: self.value(expression), None)

    def is_instant(self, expression: typed.Expression) -> bool:
        """Whether an expression only builds values and applies primitives, and so is not worth a thread."""
        match expression:
            case typed.Call(_, name, arguments, _, bang):
                is_primitive = self.program.definition(name).body is None and not bang
                return is_primitive and all(map(self.is_instant, arguments))
            case typed.Construct(_, _, _, fields):
                return all(map(self.is_instant, fields))
        return not isinstance(expression, typed.Apply | typed.Let | typed.Rewritten)

    def require_known_cells(self, span: Span, type_: Type) -> None:
        match type_:
            case types.Data("Array", (types.Variable(),)) if not span.source.is_base:
                raise Refused("\n".join(["Error: an open Array element type", *located(span)]))
            case types.Data("Array", (types.ANY,)) if not span.source.is_base:
                raise Unsupported(span, "an array whose cells have a type that is computed from a value")


def variant_of(layout: Layout, constructor: str, span: Span) -> Variant:
    if layout.storage == Storage.NUMBER:
        raise Unsupported(span, "compiling a number taken apart into bits, or built from them")
    return layout.variant(constructor)
