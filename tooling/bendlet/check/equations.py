"""Checks the proofs of equations, and rewrites with them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from bendlet.check import typed, values
from bendlet.check.conversion import Conversion
from bendlet.check.values import Arrow, Equation, Value, applied
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core

if TYPE_CHECKING:
    from bendlet.check.terms import TermChecker


def check_reflexivity(checker: TermChecker, term: core.Reflexivity, wanted: Value) -> typed.Expression:
    equation = checker.evaluator.reduce(wanted)
    if not isinstance(equation, Equation):
        raise checker.context.rejection(term.span, wanted, "non-inferrable term")
    if not Conversion(checker.evaluator).same(equation.left, equation.right):
        raise checker.context.rejection(term.span, equation.left, equation.right)
    return typed.Erased()


def check_rewrite(checker: TermChecker, term: core.Rewrite, wanted: Value, live: bool) -> typed.Expression:
    """With `e : {a == b : T}`, the motive at `b` must fit the goal, and the body proves the motive at `a`."""
    context = checker.context
    _, type_ = checker.infer(term.evidence, live)
    equation = checker.evaluator.reduce(type_)
    if not isinstance(equation, Equation):
        raise context.rejection(term.evidence.span, "an equation {a == b : T}", type_)

    def arrow(name: str, domain: Value, result: Callable[[Value], Value]) -> Value:
        return Arrow(Quantity.ONCE, core.Binder(term.span, name), domain, result)

    def given_side(side: Value) -> Value:
        return arrow("e", Equation(equation.left, side, equation.type), lambda _: values.TYPE)

    checker.check(term.motive, arrow("_", equation.type, given_side), False)
    motive = context.value(term.motive)
    claimed = applied(motive, equation.right, context.value(term.evidence))
    if not context.fits(claimed, wanted):
        raise context.rejection(term.span, wanted, claimed)
    body = checker.check(term.body, applied(motive, equation.left, values.REFLEXIVITY), live)
    return typed.Rewritten(body)
