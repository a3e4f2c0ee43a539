"""Bidirectional checking of terms.

A term is *live* if it will run, and dead if it is a type or an erased argument. Only live terms count as
uses, must terminate, and instantiate templates.
"""

from dataclasses import dataclass
from typing import Protocol

from bendlet.check import typed, types
from bendlet.check.context import Context
from bendlet.check.descent import NOT_DECREASING, Descent
from bendlet.check.matches import check_match, check_share
from bendlet.check.types import Type
from bendlet.errors import Unsupported, counted
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.core import Binder, display
from bendlet.source import Span

UNFILLED = "a filled definition (an unfilled law is a dead claim: live code cannot use it)"
IO_INTERNALS = "IO.OP (an IO action taken as a function)"

Inferred = tuple[typed.Expression, Type]


class Instances(Protocol):
    def instantiate(
        self, template: core.Definition, arguments: list[core.Term], span: Span, caller: "TermChecker"
    ) -> tuple[str, Type]: ...


@dataclass
class Subject:
    """The def whose body is being checked. `mentions` collects the globals that it names."""

    parameters: list[typed.Parameter]
    is_template: bool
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

    def check(self, term: core.Term, wanted: Type, live: bool) -> typed.Expression:
        match term:
            case core.Variable(_, binder, True):
                found, type_ = self.variable(binder, live)
            case core.Literal():
                return self.literal(term, wanted, live)
            case core.Construct():
                return self.construct(term, wanted, live)
            case core.Lambda():
                return self.function(term, wanted, live)
            case core.Let():
                return self.let(term, wanted, live)
            case core.Match():
                if types.is_static(wanted):
                    raise Unsupported(term.span, types.DEPENDENT)
                return check_match(term, self.context, lambda body: self.check(body, wanted, live))
            case core.Share():
                return check_share(term, self.context, lambda body: self.check(body, wanted, live))
            case _:
                found, type_ = self.infer(term, live)
        if not types.fits(type_, wanted):
            rejection = self.context.rejection(term.span, wanted, type_)
            if isinstance(type_, types.Arrow) and not isinstance(wanted, types.Arrow):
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
                checked, result = self.arguments(span, type_, arguments, live)
                return typed.Apply(closure, checked), result
            case core.Annotated(_, inner, type_term):
                type_ = self.type(type_term)
                return self.check(inner, type_, live), type_
            case core.Construct(span, name) if not self.constructor(span, name):
                raise self.context.rejection(span, "a declared constructor", term)
        return typed.Erased(), self.infer_static(term, live)

    def infer_static(self, term: core.Term, live: bool) -> Type:
        match term:
            case core.Family(span, name, arguments):
                datatype = self.find(span, name)
                if not isinstance(datatype, core.Datatype):
                    raise self.context.rejection(span, f"a declared datatype (unknown: {display(name)})")
                if len(arguments) != len(datatype.parameters):
                    expected = f"{display(name)} with {counted(len(datatype.parameters), 'parameter')}"
                    raise self.context.rejection(span, expected, term)
                return self.arguments(span, self.evaluator.signature(datatype), arguments, live)[1]
            case core.Arrow():
                self.arrow(term)
                return types.TYPE
            case core.Kind(_, quantity):
                self.check(quantity, types.QUANT, False)
                return types.TYPE
            case core.QuantSort():
                return types.TYPE
            case core.QuantityLiteral():
                return types.QUANT
            case core.Meet(_, left, right):
                self.check(left, types.QUANT, live)
                self.check(right, types.QUANT, live)
                return types.QUANT
        raise self.context.rejection(term.span, "an annotated term (cannot infer)", term)

    def type(self, term: core.Term, kind: Type = types.TYPE) -> Type:
        self.check(term, kind, False)
        return self.context.type(term)

    def arrow(self, term: core.Arrow) -> None:
        binder, domain = term.binder, self.type(term.domain)
        if binder.quantity == Quantity.MANY:
            self.context.require_reusable(binder.name, self.context.kind_of(domain), term.domain.span)
        self.context.bind(binder, domain, binder.quantity)
        self.check(term.codomain, types.TYPE, False)
        self.context.close(binder)

    def variable(self, binder: Binder, live: bool) -> Inferred:
        context = self.context
        if live:
            context.uses[binder] = context.uses.get(binder, 0) + 1
        value = typed.Erased() if binder in context.statics else typed.Variable(binder)
        return value, context.locals[binder].type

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
            return typed.Erased(), self.arguments(span, type_, arguments, live)[1]
        if live:
            instantiates = declared.template_count > 0 and not self.subject.is_template
            may_be_unfilled = name == context.name or (context.unsafe and not instantiates)
            if not self.evaluator.is_filled(declared) and not may_be_unfilled:
                raise context.rejection(function.span, UNFILLED, function)
            if instantiates:
                name, type_ = self.instances.instantiate(declared, arguments, function.span, self)
                arguments = arguments[declared.template_count :]
            if name == context.name and not context.unsafe and not self.decreases(arguments):
                raise context.rejection(function.span, NOT_DECREASING, function)
        checked, result = self.arguments(span, type_, arguments, live)
        return typed.Call(span, name, checked, function.bang), result

    def decreases(self, arguments: list[core.Term]) -> bool:
        pairs = zip(arguments, self.subject.parameters, strict=False)
        columns = [(argument, parameter.binder) for argument, parameter in pairs if parameter.quantity]
        return Descent(self.context.cases, self.context.lets).decreases(columns)

    def arguments(
        self, span: Span, type_: Type, arguments: list[core.Term], live: bool
    ) -> tuple[list[typed.Expression], Type]:
        """Check the arguments of a function of this type, and find the type of its result."""
        checked: list[typed.Expression] = []
        for argument in arguments:
            if not isinstance(type_, types.Arrow):
                if isinstance(type_, types.Data) and type_.name == types.IO_TYPE:
                    raise Unsupported(span, IO_INTERNALS)
                raise self.context.rejection(span, "a function type", type_)
            runs = live and type_.quantity != Quantity.ERASED
            value = self.check(argument, type_.domain, runs)
            if type_.binder:
                static = self.context.type(argument)
                checked.append(typed.Erased(static))
                type_ = type_.result(static)
            else:
                checked.append(value if runs else typed.Erased())
                type_ = type_.codomain
        return checked, type_

    def literal(self, literal: core.Literal, wanted: Type, live: bool) -> typed.Expression:
        if (
            isinstance(wanted, types.Data)
            and wanted.name == literal.type
            and self.program.in_base(wanted.name)
        ):
            return typed.Constant(wanted, literal.value)
        if unfolded := literal.unfolded():
            return self.construct(unfolded, wanted, live)
        if self.program.base:
            raise self.context.rejection(literal.span, wanted, literal.type)
        if self.program.has_constructor(literal.type):
            raise Unsupported(literal.span, "a number literal without Base")
        return self.construct(core.Construct(literal.span, literal.type, []), wanted, live)

    def construct(self, term: core.Construct, wanted: Type, live: bool) -> typed.Expression:
        span, name = term.span, term.name
        constructor = self.constructor(span, name)
        if not isinstance(wanted, types.Data) or not constructor or constructor.datatype != wanted.name:
            raise self.wrong_constructor(term, constructor, wanted)
        if len(term.fields) != len(constructor.fields):
            expected = f"{display(name)} with {counted(len(constructor.fields), 'field')}"
            raise self.context.rejection(span, expected, term)
        if name in ("U32", "F32") and self.program.base:
            raise Unsupported(span, "a number built from its bits")
        kept = []
        for value, field in zip(term.fields, self.evaluator.fields(constructor, wanted), strict=True):
            checked = self.check(value, field.type, live and field.quantity != Quantity.ERASED)
            if field.quantity:
                kept.append(checked)
        return typed.Construct(span, wanted, name, kept)

    def wrong_constructor(
        self, term: core.Construct, constructor: core.Constructor | None, wanted: Type
    ) -> Exception:
        if constructor:
            return self.context.rejection(term.span, wanted, display(constructor.datatype))
        if isinstance(wanted, types.Data) and wanted.name != types.IO_TYPE:
            datatype, _ = self.evaluator.parameter_values(wanted)
            names = ", ".join(display(each.name) for each in datatype.constructors)
            expected = f"a declared constructor ({display(wanted.name)} declares {names})"
            return self.context.rejection(term.span, expected, term)
        rejection = self.context.rejection(term.span, wanted, "non-inferrable term")
        if self.program.datatype(term.name):
            rejection.note = f"{display(term.name)} is a datatype: write its arguments as <>"
        return rejection

    def function(self, term: core.Lambda, wanted: Type, live: bool) -> typed.Expression:
        context, binder = self.context, term.binder
        if (
            isinstance(wanted, types.Data)
            and wanted.name == types.IO_TYPE
            and isinstance(term.body, core.Lambda)
        ):
            raise Unsupported(term.span, IO_INTERNALS)
        if not isinstance(wanted, types.Arrow):
            raise context.rejection(term.span, wanted, "non-inferrable term")
        quantity = wanted.quantity
        if quantity == Quantity.ONCE and binder.quantity == Quantity.MANY:
            context.require_reusable(binder.name, context.kind_of(wanted.domain), term.span)
            quantity = Quantity.MANY
        context.bind(binder, wanted.domain, quantity)
        body = self.check(term.body, wanted.result(types.Stuck(binder)), live)
        context.close(binder)
        return typed.Lambda(term.span, wanted, binder, body)

    def let(self, term: core.Let, wanted: Type, live: bool) -> typed.Expression:
        context = self.context
        inferred = []
        for binder, value in zip(term.binders, term.values, strict=True):
            checked, type_ = self.infer(value, live and binder.quantity != Quantity.ERASED)
            if binder.quantity == Quantity.MANY:
                context.require_reusable(binder.name, context.kind_of(type_), binder.span)
            inferred.append((binder, value, checked, type_))
        for binder, value, _, type_ in inferred:
            context.bind(binder, type_, binder.quantity)
            context.lets[binder] = value
            if binder in context.statics:
                context.statics[binder] = context.type(value)
        body = self.check(term.body, wanted, live)
        for binder in term.binders:
            context.close(binder)
        kept = [(binder, checked) for binder, _, checked, _ in inferred if binder.quantity]
        return typed.Let([binder for binder, _ in kept], [checked for _, checked in kept], body)
