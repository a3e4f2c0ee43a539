"""Checks a program's declarations in order, and makes the instances of templates as calls ask for them."""

from collections import Counter
from dataclasses import replace

from bendlet import limits
from bendlet.check import typed, values
from bendlet.check.context import Context
from bendlet.check.descent import NOT_DECREASING
from bendlet.check.evaluate import Evaluator
from bendlet.check.functions import FunctionChecker
from bendlet.check.terms import Subject, TermChecker
from bendlet.check.values import Value
from bendlet.errors import Refused, Rejected, Unsupported, counted, located
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.program import Program
from bendlet.resolve.substitution import OpenArgument, Substitution, spelling
from bendlet.source import Span

# Upstream's own bounds on templates.
INSTANCE_DEPTH = 64
ARGUMENT_SPELLING = 32_768


class Checker:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.evaluator = Evaluator(program)
        self.checked: dict[str, typed.Definition] = {}
        self.instances: dict[tuple[str, str], tuple[str, Value]] = {}
        self.instance_counts: Counter[str] = Counter()
        self.mentions: dict[str, set[str]] = {}
        self.running: dict[str, list[bool]] = {}

    def check_program(self) -> None:
        last_place = {declared: place for place, declared in enumerate(self.program.order)}
        for place, declared in enumerate(self.program.order):
            self.evaluator.refuel()
            try:
                if isinstance(declared, core.Datatype):
                    self.check_datatype(declared)
                    continue
                self.term_checker(declared.name, declared.unsafe).type(declared.type)
                if declared.body and last_place[declared] == place:
                    self.check_def(declared)
                    self.evaluator.filled.add(declared.name)
            except Unsupported as error:
                placed = error.span and not error.span.source.is_base
                raise Unsupported(error.span if placed else declared.span, error.feature) from None
        unfilled = [each for each in last_place if isinstance(each, core.Definition) and each.body is None]
        if todos := self.program.todos + [each.span for each in unfilled]:
            lines = [
                f"Error: {counted(len(todos), 'TODO')} found.",
                "The code is incomplete, and not a valid proof yet.",
                *located(todos[0]),
            ]
            raise Refused("\n".join(["SOME PROOFS FAIL", *lines]))

    def definition(self, name: str) -> typed.Definition:
        """The typed form of a def. Base's are checked only here, when something needs them."""
        if name not in self.checked:
            declared = self.program.definition(name)
            assert declared
            self.check_def(declared)
        return self.checked[name]

    def relying_on_unsafe(self) -> list[str]:
        """The user's defs that are `@unsafe`, or that lead to one that is."""
        definitions = {each.name: each for each in self.program.order if isinstance(each, core.Definition)}
        users: dict[str, list[str]] = {}
        for name, mentions in self.mentions.items():
            for mentioned in mentions:
                users.setdefault(mentioned, []).append(name)
        pending = [name for name, definition in definitions.items() if definition.unsafe]
        relying = set()
        while pending:
            name = pending.pop()
            if name not in relying:
                relying.add(name)
                pending += users.get(name, [])
        return [name for name in definitions if name in relying]

    def term_checker(self, name: str, unsafe: bool = False) -> TermChecker:
        subject = Subject([], [], 0, self.mentions.setdefault(name, set()))
        return TermChecker(Context(self.evaluator, name, unsafe), subject, self)

    def check_datatype(self, datatype: core.Datatype) -> None:
        checker = self.term_checker(datatype.name)
        context = checker.context
        checker.type(core.arrows(datatype.parameters, datatype.kind))
        for binder, term in datatype.parameters:
            context.bind(binder, context.value(term), binder.quantity)
        kind = self.evaluator.reduce(context.value(datatype.kind))
        if not isinstance(kind, values.Kind):
            expected = f"a kind (type {core.display(datatype.name)}<..> is Kind(g))"
            raise context.rejection(datatype.kind.span, expected, kind)
        for constructor in datatype.constructors:
            context.name = constructor.name
            for binder, term in constructor.fields:
                is_plain = binder.quantity == Quantity.ONCE
                type_ = checker.type(term, kind if is_plain else values.Kind(values.Amount(binder.quantity)))
                context.bind(binder, type_, binder.quantity)
            for binder, _ in constructor.fields:
                context.close(binder)

    def check_def(self, definition: core.Definition) -> None:
        """A template is checked once with unknown `~` arguments, which it may use any number of times."""
        checker = self.term_checker(definition.name, definition.unsafe)
        context, body, type_ = checker.context, definition.body, self.evaluator.signature(definition)
        templates = definition.parameters[: definition.template_count]
        for place, binder in enumerate(templates):
            if any(earlier.name == binder.name for earlier in templates[:place]):
                raise Rejected(binder.span, "a fresh ~ binder name", binder.name)
            arrow = self.evaluator.reduce(type_)
            assert isinstance(arrow, values.Arrow) and body
            if not isinstance(body, core.Lambda):
                raise context.rejection(body.span, "an annotated term (cannot infer)", body)
            type_, body = arrow.result(context.bind(binder, arrow.domain, Quantity.ERASED)), body.body
            context.locals[binder].is_template = True
            checker.subject.columns.append(None)
            checker.subject.templates.append(binder)
        self.check_body(replace(definition, body=body), type_, checker)
        self.running[definition.name] = [bool(context.uses.get(binder)) for binder in templates]

    def running_parameters(self, template: core.Definition) -> list[bool]:
        """Which of its `~` parameters a template uses in live code."""
        self.definition(template.name)
        return self.running[template.name]

    def check_body(self, definition: core.Definition, type_: Value, checker: TermChecker) -> None:
        """The body and the type are those that are left after the `~` parameters."""
        slots, rest = definition.parameters[definition.template_count :], type_
        for slot in slots:
            arrow = self.evaluator.reduce(rest)
            if not isinstance(arrow, values.Arrow):
                checker.subject.columns.append(slot)
                continue
            checker.subject.columns.append(slot if arrow.quantity else None)
            rest = arrow.result(values.fresh())
        functions = FunctionChecker(checker.context, checker.check, live=True)
        body = functions.check(definition.body, type_, slots) if definition.body else None
        self.checked[definition.name] = typed.Definition(definition.span, definition.name, type_, slots, body)

    def instantiate(
        self, template: core.Definition, arguments: list[core.Term], span: Span, caller: TermChecker
    ) -> tuple[str, Value]:
        """The name and type of the instance that a call's `~` arguments select."""

        def refuse(expected: str) -> Rejected:
            return caller.context.rejection(span, expected, core.display(template.name))

        closed = "a template applied to closed ~ arguments"
        if len(arguments) < template.template_count:
            raise refuse(f"{closed} (a def parameter is not comptime)")
        arguments = arguments[: template.template_count]
        try:
            key = (template.name, "\n".join([spelling(argument) for argument in arguments]))
        except OpenArgument as error:
            reason = f"{error.binder.name} is a variable here, not comptime: pass it at run time"
            raise refuse(f"{closed} ({reason})") from None
        *_, type_ = caller.arguments(span, self.evaluator.signature(template), arguments, False)
        if key in self.instances:
            name = self.instances[key][0]
            if name not in self.checked and name != caller.context.name:
                raise refuse(NOT_DECREASING)
            return self.instances[key]
        if len(key[1]) > ARGUMENT_SPELLING:
            raise refuse("a ~ argument that stops growing")
        if caller.subject.instance_depth >= INSTANCE_DEPTH:
            raise refuse(f"a template that stops instantiating itself ({INSTANCE_DEPTH} levels at most)")
        if len(self.instances) >= limits.TEMPLATE_INSTANCES:
            raise Unsupported(span, f"more than {limits.TEMPLATE_INSTANCES} instances of templates")
        name = f"{template.name}~{self.instance_counts[template.name]}"
        self.instance_counts[template.name] += 1
        self.instances[key] = name, type_
        checker = self.term_checker(name, template.unsafe)
        checker.subject.instance_depth = caller.subject.instance_depth + 1
        try:
            self.check_body(instance_of(template, name, arguments), type_, checker)
        except Rejected as error:
            if error.span and error.span.source.is_base:
                error.span = span  # the call is a place that the author can change
            raise
        return name, type_


def instance_of(template: core.Definition, name: str, arguments: list[core.Term]) -> core.Definition:
    assert template.body
    body = Substitution().applied(template.span, template.body, arguments)
    parameters = [replace(binder) for binder in template.parameters[len(arguments) :]]
    return replace(template, name=name, template_count=0, parameters=parameters, body=body)
