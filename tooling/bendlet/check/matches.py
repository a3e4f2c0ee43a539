"""Checks a match: its arms, that together they leave nothing out, and the uses they make."""

from collections.abc import Callable
from dataclasses import replace

from bendlet.check import typed, types
from bendlet.check.context import Context
from bendlet.errors import Unsupported
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.core import Binder

CheckBody = Callable[[core.Term], typed.Expression]
SIGN_BIT = 1 << 31


def check_match(match: core.Match, context: Context, check_body: CheckBody) -> typed.Expression:
    local = context.locals[match.scrutinee]
    if local.is_template:
        raise context.rejection(match.span, "an annotated term (cannot infer)", match)
    if local.quantity == Quantity.ERASED:
        raise context.rejection(match.span, "a live scrutinee (a - scrutinee matches only in a dead region)")
    type_ = local.type
    if not isinstance(type_, types.Data) or (type_.name == types.IO_TYPE and not match.span.source.is_base):
        raise context.rejection(match.span, "a datatype", type_)
    remaining = constructors_left(type_, local.excluded, context)
    outside, most = context.uses, dict[Binder, int]()

    def branch(check: Callable[[], typed.Expression]) -> typed.Expression:
        """Only one branch runs, so a variable's uses are those of the branch that has the most."""
        context.uses = {}
        result = check()
        for binder, uses in context.uses.items():
            most[binder] = max(uses, most.get(binder, 0))
        return result

    arms = []
    for case, body in match.arms:
        constructor = remaining.get(case.constructor)
        if constructor is None:
            expected = f"a constructor of {core.display(type_.name)} (missing, or already matched)"
            raise context.rejection(case.span, expected, case.span.text)
        if case.bits is None:
            del remaining[case.constructor]
        elif not constructor.span.source.is_base:
            raise Unsupported(case.span, "a number as a pattern without Base")
        arm = Arm(match.scrutinee, type_, case, constructor, context)
        arms.append((arm.without_erased_fields(), branch(lambda: arm.check(body, check_body))))  # noqa: B023

    default = None
    if remaining and (default_body := match.default):
        taken = {case.constructor for case, _ in match.arms if case.bits is None}
        context.locals[match.scrutinee] = replace(local, excluded=local.excluded | taken)
        default = branch(lambda: check_body(default_body))
        context.locals[match.scrutinee] = local
    elif remaining and not is_unreachable(match, context):
        raise context.rejection(match.span, f"cases for {missing_cases(match, list(remaining))}", "\\{}")
    for binder, uses in most.items():
        outside[binder] = outside.get(binder, 0) + uses
    context.uses = outside
    return typed.Match(match.span, type_, match.scrutinee, arms, default)


class Arm:
    def __init__(
        self,
        scrutinee: Binder,
        type_: types.Data,
        case: core.Case,
        constructor: core.Constructor,
        context: Context,
    ) -> None:
        self.scrutinee = scrutinee
        self.case = case
        self.context = context
        fields = [] if case.bits is not None else context.evaluator.fields(constructor, type_)
        self.fields = list(zip(case.fields, fields, strict=True))

    def without_erased_fields(self) -> core.Case:
        return replace(self.case, fields=[binder for binder, field in self.fields if field.quantity])

    def check(self, body: core.Term, check_body: CheckBody) -> typed.Expression:
        context = self.context
        inherited = context.locals[self.scrutinee].quantity
        context.cases[self.scrutinee] = self.case
        for binder, field in self.fields:
            quantity = max(field.quantity, inherited) if field.quantity else Quantity.ERASED
            if quantity == Quantity.ONCE and binder.quantity == Quantity.MANY:
                context.require_reusable(binder.name, context.kind_of(field.type), binder.span)
                quantity = Quantity.MANY
            context.bind(binder, field.type, quantity)
        result = check_body(body)
        for binder, _ in reversed(self.fields):
            context.close(binder)
        del context.cases[self.scrutinee]
        return result


def check_share(share: core.Share, context: Context, check_body: CheckBody) -> typed.Expression:
    binder, local = share.binder, context.locals[share.binder]
    if local.quantity != Quantity.ONCE:
        return check_body(share.body)
    context.require_reusable(binder.name, context.kind_of(local.type), share.span)
    context.locals[binder] = replace(local, quantity=Quantity.MANY)
    result = check_body(share.body)
    context.locals[binder] = local
    context.uses.pop(binder, None)
    return result


def constructors_left(
    type_: types.Data, excluded: frozenset[str], context: Context
) -> dict[str, core.Constructor]:
    datatype, _ = context.evaluator.parameter_values(type_)
    return {each.name: each for each in datatype.constructors if each.name not in excluded}


def is_unreachable(match: core.Match, context: Context) -> bool:
    """Whether some variable already in the context is of a type that has no values."""
    return any(
        isinstance(local.type, types.Data) and not constructors_left(local.type, local.excluded, context)
        for binder, local in context.locals.items()
        if local.quantity and binder not in match.later
    )


def missing_cases(match: core.Match, remaining: list[str]) -> str:
    bits = match.arms[0][0].bits if match.arms else None
    if bits is None:
        return ", ".join(map(core.display, remaining))
    # Upstream matches a number bit by bit, so it first misses the other value of the first literal's top bit.
    return "False" if bits & SIGN_BIT else "True"
