"""Bidirectional checking of terms.

A term is *live* if it will run, and dead if it is a type or an erased argument. Only live terms count as
uses, must terminate, and instantiate templates.
"""

from dataclasses import dataclass
from typing import Protocol

from bendlet.check import typed, values
from bendlet.check.context import Context
from bendlet.check.descent import NOT_DECREASING, Descent
from bendlet.check.equations import check_reflexivity, check_rewrite
from bendlet.check.functions import IO_INTERNALS, FunctionChecker
from bendlet.check.values import Family, Value
from bendlet.errors import Unsupported, counted
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.core import Binder, display
from bendlet.resolve.program import IO_TYPE
from bendlet.source import Span

UNFILLED = "a filled definition (an unfilled law is a dead claim: live code cannot use it)"

Inferred = tuple[typed.Expression, Value]


class Instances(Protocol):
    def instantiate(
        self, template: core.Definition, arguments: list[core.Term], span: Span, caller: "TermChecker"
    ) -> tuple[str, Value]: ...

    def running_parameters(self, template: core.Definition) -> list[bool]: ...


@dataclass
class Subject:
    """The def whose body is being checked. `mentions` collects the globals that it names.

    `columns` are its parameters, with None for each that is erased. `templates` are its `~` parameters.
    """

    columns: list[Binder | None]
    templates: list[Binder]
    instance_depth: int
    mentions: set[str]


def advice_on_unknown(name: core.Global) -> str:
    """Explains the two unknown names that come from a misunderstood do block."""
    span, (monad, _, method) = name.span, display(name.name).rpartition(".")
    if method in ("bind", "pure") and monad:
        return f"a do block on {monad} calls {monad}.bind and {monad}.pure"
    if span.source.text[span.end :].lstrip().startswith("<-"):
        return (
            f"{span.text} <- m takes {span.text} as a type. To name the result, write {span.text} : A <- m."
        )
    return ""


class TermChecker:
    def __init__(self, context: Context, subject: Subject, instances: Instances) -> None:
        self.context = context
        self.evaluator = context.evaluator
        self.program = context.evaluator.program
        self.subject = subject
        self.instances = instances

    def check(self, term: core.Term, wanted: Value, live: bool) -> typed.Expression:
        match term:
            case core.Variable(_, binder, True):
                found, type_ = self.variable(binder, live)
            case core.Literal():
                return self.literal(term, wanted, live)
            case core.Construct():
                return self.construct(term, wanted, live)
            case core.Lambda() | core.Matcher():
                return FunctionChecker(self.context, self.check, live).check(term, wanted, [])
            case core.Let():
                return self.let(term, wanted, live)
            case core.Reflexivity():
                return check_reflexivity(self, term, wanted)
            case core.Rewrite():
                return check_rewrite(self, term, wanted, live)
            case core.Hole(_, "TODO"):
                return typed.Erased()
            case core.Hole():
                raise self.context.rejection(term.span, wanted, term)
            case _:
                found, type_ = self.infer(term, live)
        if not self.context.fits(type_, wanted):
            rejection = self.context.rejection(term.span, wanted, type_)
            given, asked = self.evaluator.reduce(type_), self.evaluator.reduce(wanted)
            if isinstance(given, values.Arrow) and not isinstance(asked, values.Arrow):
                rejection.note = "this call is missing arguments."
            raise rejection
        return found

    def infer(self, term: core.Term, live: bool) -> Inferred:
        match term:
            case core.Variable(_, binder, False):
                return self.variable(binder, live)
            case core.Global():
                return self.call(term.span, term, [], live)
            case core.Apply(span, core.Global() as function, arguments):
                return self.call(span, function, arguments, live)
            case core.Apply(span, head, arguments):
                closure, type_ = self.infer(head, live)
                checked, _, result = self.arguments(span, type_, arguments, live)
                return typed.Apply(closure, checked), result
            case core.Annotated(_, inner, type_term):
                type_ = self.type(type_term)
                return self.check(inner, type_, live), type_
            case core.Construct(span, name) if not self.constructor(span, name):
                raise self.context.rejection(span, "a declared constructor", term)
        return typed.Erased(), self.infer_static(term, live)

    def infer_static(self, term: core.Term, live: bool) -> Value:
        match term:
            case core.Family(span, name, arguments):
                datatype = self.find(span, name)
                if not isinstance(datatype, core.Datatype):
                    raise self.context.rejection(span, f"a declared datatype (unknown: {display(name)})")
                if len(arguments) != len(datatype.parameters):
                    expected = f"{display(name)} with {counted(len(datatype.parameters), 'parameter')}"
                    raise self.context.rejection(span, expected, term)
                return self.arguments(span, self.evaluator.signature(datatype), arguments, live)[2]
            case core.Arrow():
                self.arrow(term)
                return values.TYPE
            case core.Equation(_, left, right, type_term):
                type_ = self.type(type_term)
                self.check(left, type_, False)
                self.check(right, type_, False)
                return values.DATA
            case core.Kind(_, quantity):
                self.check(quantity, values.QUANT, False)
                return values.TYPE
            case core.QuantSort():
                return values.TYPE
            case core.QuantityLiteral():
                return values.QUANT
            case core.Meet(_, left, right):
                self.check(left, values.QUANT, live)
                self.check(right, values.QUANT, live)
                return values.QUANT
        raise self.context.rejection(term.span, "an annotated term (cannot infer)", term)

    def type(self, term: core.Term, kind: Value = values.TYPE) -> Value:
        self.check(term, kind, False)
        return self.context.value(term)

    def arrow(self, term: core.Arrow) -> None:
        binder, domain = term.binder, self.type(term.domain)
        if binder.quantity == Quantity.MANY:
            self.context.require_reusable(binder.name, domain, term.domain.span)
        self.context.bind(binder, domain, binder.quantity)
        self.check(term.codomain, values.TYPE, False)
        self.context.close(binder)

    def variable(self, binder: Binder, live: bool) -> Inferred:
        context = self.context
        if live:
            context.uses[binder] = context.uses.get(binder, 0) + 1
        local = context.locals[binder]
        return typed.Variable(local.slot), local.type

    def find(self, span: Span, name: str) -> core.Datatype | core.Definition | None:
        self.subject.mentions.add(name)
        try:
            return self.program.find(name)
        except Unsupported as error:
            raise Unsupported(span, error.feature) from None

    def constructor(self, span: Span, name: str) -> core.Constructor | None:
        try:
            return self.program.find_constructor(name)
        except Unsupported as error:
            raise Unsupported(span, error.feature) from None

    def call(self, span: Span, function: core.Global, arguments: list[core.Term], live: bool) -> Inferred:
        context, name = self.context, function.name
        declared = self.find(function.span, name)
        if declared is None:
            rejection = context.rejection(function.span, "a defined name", function)
            rejection.note = advice_on_unknown(function)
            raise rejection
        type_ = self.evaluator.signature(declared)
        if isinstance(declared, core.Datatype):
            if declared.parameters:
                raise context.rejection(
                    function.span, f"a family instance (write {display(name)}<..>)", function
                )
            return typed.Erased(), self.arguments(span, type_, arguments, live)[2]
        if live:
            instantiates = declared.template_count > 0 and not self.subject.templates
            may_be_unfilled = name == context.name or (context.unsafe and not instantiates)
            if not self.evaluator.is_filled(declared) and not may_be_unfilled:
                raise context.rejection(function.span, UNFILLED, function)
            if instantiates:
                name, type_ = self.instances.instantiate(declared, arguments, function.span, self)
                arguments = arguments[declared.template_count :]
            if name == context.name and not context.unsafe and not self.decreases(arguments):
                raise context.rejection(function.span, NOT_DECREASING, function)
        checked, given, result = self.arguments(span, type_, arguments, live)
        if live and self.subject.templates and declared.template_count and not context.unsafe:
            self.running_arguments(function.span, declared, type_, arguments)
        return typed.Call(span, name, checked, given, function.bang), result

    def running_arguments(
        self, span: Span, template: core.Definition, type_: Value, arguments: list[core.Term]
    ) -> None:
        """A template is checked before it has instances, so no instance shows that these `~` arguments run.

        They are checked here as live, or a law could be its own premise. One may run any number of times.
        """
        context, own = self.context, self.subject.templates
        is_recursive = template.name == context.name
        running = [True] * len(own) if is_recursive else self.instances.running_parameters(template)
        if any(running[len(arguments) :]):  # one that is given later would pass for an erased argument
            raise context.rejection(span, "a template applied to all its ~ arguments", display(template.name))
        for place, (argument, runs) in enumerate(zip(arguments, running, strict=False)):
            arrow = self.evaluator.reduce(type_)
            assert isinstance(arrow, values.Arrow)
            type_ = arrow.result(context.value(argument))
            if not runs or (
                is_recursive and isinstance(argument, core.Variable) and argument.binder is own[place]
            ):
                continue
            outside, context.uses = context.uses, {}
            self.check(argument, arrow.domain, True)
            inside, context.uses = context.uses, outside
            for binder, count in inside.items():
                local = context.locals[binder]
                if count and not (local.quantity and context.is_reusable(local.type)):
                    outside[binder] = outside.get(binder, 0) + min(local.quantity + 1, Quantity.MANY)

    def decreases(self, arguments: list[core.Term]) -> bool:
        pairs = zip(arguments, self.subject.columns, strict=False)
        columns = [(self.context.value(argument), slot) for argument, slot in pairs if slot]
        return Descent(self.context.patterns).decreases(columns)

    def arguments(
        self, span: Span, type_: Value, arguments: list[core.Term], live: bool
    ) -> tuple[list[typed.Expression], list[Value], Value]:
        """Check the arguments of a function of this type. Give them, their values and the result's type."""
        checked: list[typed.Expression] = []
        given = []
        for argument in arguments:
            arrow = self.evaluator.reduce(type_)
            if not isinstance(arrow, values.Arrow):
                if isinstance(arrow, Family) and arrow.name == IO_TYPE:
                    raise Unsupported(span, IO_INTERNALS)
                raise self.context.rejection(span, "a function type", type_)
            runs = live and arrow.quantity != Quantity.ERASED
            expression = self.check(argument, arrow.domain, runs)
            checked.append(expression if runs else typed.Erased())
            given.append(self.context.value(argument))
            type_ = arrow.result(given[-1])
        return checked, given, type_

    def literal(self, literal: core.Literal, wanted: Value, live: bool) -> typed.Expression:
        match self.evaluator.reduce(wanted):
            case Family(literal.type, _, ()) if self.program.in_base(literal.type):
                return typed.Constant(wanted, literal.value)
        return self.construct(literal.unfolded(), wanted, live)

    def construct(self, term: core.Construct, wanted: Value, live: bool) -> typed.Expression:
        span, name, family = term.span, term.name, self.evaluator.reduce(wanted)
        constructor = self.constructor(span, name)
        if not constructor or not isinstance(family, Family) or constructor.datatype != family.name:
            raise self.wrong_constructor(term, constructor, family)
        if name in family.removed:
            raise self.wrong_constructor(term, constructor, family)
        if len(term.fields) != len(constructor.fields):
            expected = f"{display(name)} with {counted(len(constructor.fields), 'field')}"
            raise self.context.rejection(span, expected, term)
        kept, frame = [], self.evaluator.parameters_of(family)
        for field, (binder, type_) in zip(term.fields, constructor.fields, strict=True):
            checked = self.check(
                field, values.delay(type_, frame), live and binder.quantity != Quantity.ERASED
            )
            frame.values[binder] = self.context.value(field)
            if binder.quantity:
                kept.append(checked)
        return typed.Construct(span, family, name, kept)

    def wrong_constructor(
        self, term: core.Construct, constructor: core.Constructor | None, wanted: Value
    ) -> Exception:
        if constructor:
            return self.context.rejection(term.span, wanted, display(constructor.datatype))
        if isinstance(wanted, Family) and wanted.name != IO_TYPE:
            names = ", ".join(map(display, self.evaluator.constructors(wanted)))
            expected = f"a declared constructor ({display(wanted.name)} declares {names})"
            return self.context.rejection(term.span, expected, term)
        rejection = self.context.rejection(term.span, wanted, "non-inferrable term")
        if self.program.datatype(term.name):
            rejection.note = f"{display(term.name)} is a datatype: write its arguments as <>"
        return rejection

    def let(self, term: core.Let, wanted: Value, live: bool) -> typed.Expression:
        context = self.context
        inferred = []
        for binder, value in zip(term.binders, term.values, strict=True):
            checked, type_ = self.infer(value, live and binder.quantity != Quantity.ERASED)
            if isinstance(value, core.Variable):
                context.require_inferrable(
                    context.locals[value.binder].slot, value.binder.name, type_, value.span
                )
            if binder.quantity == Quantity.MANY:
                context.require_reusable(binder.name, type_, binder.span)
            inferred.append((binder, value, checked, type_))
        for binder, value, _, type_ in inferred:
            context.bind(binder, type_, binder.quantity)
            context.frame.values[binder] = context.value(value)
        body = self.check(term.body, wanted, live)
        for binder in term.binders:
            context.close(binder)
        kept = [(binder, checked) for binder, _, checked, _ in inferred if binder.quantity]
        return typed.Let([binder for binder, _ in kept], [checked for _, checked in kept], body)
