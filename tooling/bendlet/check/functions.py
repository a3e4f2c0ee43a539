"""Checks lambdas and matchers against function types.

An arm is checked against the function's result at its own constructor. The later parameters are still part of
that result, so their types are refined as well.

`slots` are the arguments that the function is already known to get: a def's parameters, and an arm's fields.
"""

from collections.abc import Callable
from dataclasses import replace

from bendlet.check import typed, values
from bendlet.check.context import Context
from bendlet.check.descent import Matched
from bendlet.check.values import Arrow, Delayed, Family, Frame, Value
from bendlet.errors import Unsupported
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.core import Binder, display
from bendlet.resolve.program import IO_TYPE

IO_INTERNALS = "IO.OP (an IO action taken as a function)"
SIGN_BIT = 1 << 31

Check = Callable[[core.Term, Value, bool], typed.Expression]


class FunctionChecker:
    def __init__(self, context: Context, check_term: Check, live: bool) -> None:
        self.context = context
        self.evaluator = context.evaluator
        self.check_term = check_term
        self.live = live

    def check(
        self, term: core.Term, wanted: Value, slots: list[Binder], vague: bool = False
    ) -> typed.Expression:
        if not isinstance(term, core.Lambda | core.Matcher):
            body = self.check_term(term, wanted, self.live)
            return typed.Apply(body, [typed.Variable(slot) for slot in slots]) if slots else body
        arrow = self.evaluator.reduce(wanted)
        if not isinstance(arrow, Arrow):
            is_action = isinstance(arrow, Family) and arrow.name == IO_TYPE
            if is_action and isinstance(term, core.Lambda) and (slots or isinstance(term.body, core.Lambda)):
                raise Unsupported(term.span, IO_INTERNALS)
            raise self.context.rejection(term.span, wanted, "non-inferrable term")
        if not slots:
            slot = Binder(term.span, term.binder.name if isinstance(term, core.Lambda) else "matched")
            return typed.Lambda(term.span, arrow, slot, self.check(term, arrow, [slot]))
        if isinstance(term, core.Matcher):
            return self.matcher(term, arrow, slots)
        context, binder, quantity = self.context, term.binder, arrow.quantity
        if quantity == Quantity.ONCE and term.reusable:
            context.require_inferrable(slots[0], binder.name, arrow.domain, term.span)
            context.require_reusable(binder.name, arrow.domain, term.span)
            quantity = Quantity.MANY
        unknown = context.patterns[slots[0]] = context.bind(binder, arrow.domain, quantity, slots[0])
        unknown.vague = vague
        body = self.check(term.body, arrow.result(unknown), slots[1:])
        context.close(binder)
        return body

    def matcher(self, term: core.Matcher, arrow: Arrow, slots: list[Binder]) -> typed.Expression:
        context, family = self.context, self.context.nesting.family_of(slots[0], arrow.domain)
        if self.live and arrow.quantity == Quantity.ERASED:
            raise context.rejection(
                term.span, "a live scrutinee (a - scrutinee matches only in a dead region)"
            )
        if not isinstance(family, Family) or (self.is_opaque(family) and not term.span.source.is_base):
            raise context.rejection(term.span, "a datatype", family)
        remaining, branches, arms = self.evaluator.constructors(family), Branches(context), []
        for arm in term.arms:
            constructor = remaining.get(arm.constructor)
            if constructor is None:
                expected = f"a constructor of {display(family.name)} (missing, or already matched)"
                raise context.rejection(arm.span, expected, arm.span.text)
            if arm.bits is None:
                del remaining[arm.constructor]
            elif not constructor.span.source.is_base:
                raise Unsupported(arm.span, "a number as a pattern without Base")
            branches.start()
            arms.append(self.arm(arm, constructor, family, arrow, slots))
        default = None
        if term.default and (remaining or isinstance(term.default, core.Matcher)):
            taken = tuple(arm.constructor for arm in term.arms if arm.bits is None)
            rest = replace(arrow, domain=replace(family, removed=family.removed + taken))
            branches.start()
            default = self.check(term.default, rest, slots, vague=term.is_on_numbers)
        elif remaining and not self.is_unreachable():
            raise context.rejection(term.span, f"cases for {missing_cases(term, list(remaining))}", "\\{}")
        branches.finish()
        return typed.Match(term.span, family, slots[0], arms, default if remaining else None)

    def is_opaque(self, family: Family) -> bool:
        """Base's handles and actions, whose constructors are its own."""
        datatype = self.evaluator.program.datatype(family.name)
        return bool(datatype and datatype.constructors and "/:_" in datatype.constructors[0].name)

    def arm(
        self, arm: core.Arm, constructor: core.Constructor, family: Family, arrow: Arrow, slots: list[Binder]
    ) -> typed.Arm:
        fields = [] if arm.bits is not None else [replace(binder) for binder, _ in constructor.fields]

        def after(given: tuple[Value, ...], frame: Frame) -> Value:
            if arm.bits is not None:
                return arrow.result(values.Literal(arm.constructor, arm.bits))
            if len(given) == len(fields):
                return arrow.result(values.Construct(arm.constructor, given))
            binder, type_ = constructor.fields[len(given)]
            quantity = Quantity(min(binder.quantity * arrow.quantity, Quantity.MANY))
            return Arrow(
                quantity,
                binder,
                Delayed(type_, frame),
                lambda field: after((*given, field), Frame({binder: field}, frame)),
            )

        parameters = self.evaluator.parameters_of(family)
        for field, (_, type_) in zip(fields, constructor.fields, strict=False):
            self.context.nesting.add_field(field, type_, parameters, slots[0])
        self.context.patterns[slots[0]] = Matched(arm, fields)
        body = self.check(arm.body, after((), parameters), fields + slots[1:])
        return typed.Arm(arm.constructor, arm.bits, [field for field in fields if field.quantity], body)

    def is_unreachable(self) -> bool:
        """Whether a live variable is of a type that has no values. An erased one would prove nothing."""
        for local in self.context.locals.values():
            type_ = local.quantity and self.evaluator.reduce(local.type)
            if isinstance(type_, Family) and not self.evaluator.constructors(type_):
                return True
        return False


class Branches:
    """Only one branch runs, so a variable's uses are those of the branch that has the most."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.frame, self.outside, context.uses = context.frame, context.uses, {}
        self.most: dict[Binder, int] = {}

    def start(self) -> None:
        for binder, uses in self.context.uses.items():
            self.most[binder] = max(uses, self.most.get(binder, 0))
        self.context.frame, self.context.uses = Frame({}, self.frame), {}

    def finish(self) -> None:
        self.start()
        for binder, uses in self.most.items():
            self.outside[binder] = self.outside.get(binder, 0) + uses
        self.context.frame, self.context.uses = self.frame, self.outside


def missing_cases(matcher: core.Matcher, remaining: list[str]) -> str:
    bits = matcher.arms[0].bits if matcher.arms else None
    if bits is None:
        return ", ".join(map(display, remaining))
    # Upstream matches a number bit by bit, so it first misses the other value of the first literal's top bit.
    return "False" if bits & SIGN_BIT else "True"
