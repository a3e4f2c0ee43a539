"""Says which defs of a checked program are proofs."""

from pathlib import Path

from bendlet.check import values
from bendlet.check.declarations import Checker
from bendlet.check.evaluate import Evaluator
from bendlet.check.values import Arrow, Equation, Family, Value
from bendlet.errors import Unsupported
from bendlet.resolve import core


def proofs_in(path: Path, checker: Checker) -> list[str]:
    """Those whose bodies this file holds. There are none if it, or anything that it imports, is unsafe."""
    if checker.relying_on_unsafe():
        return []
    return [
        core.display(declared.name)
        for declared in dict.fromkeys(checker.program.order)
        if isinstance(declared, core.Definition)
        and declared.body
        and declared.body.span.source.path == str(path)
        and is_proof(declared, checker.evaluator)
    ]


def is_proof(definition: core.Definition, evaluator: Evaluator) -> bool:
    evaluator.refuel()
    try:
        return is_claim(evaluator.signature(definition), evaluator)
    except (Unsupported, RecursionError):  # a type may unfold for ever, and the program still be valid
        return False


def is_claim(type_: Value, evaluator: Evaluator) -> bool:
    """Whether every value of this type gives evidence for an equation, or against one."""
    evaluator.spend()
    match evaluator.reduce(type_):
        case Equation():
            return True
        case Arrow(_, _, domain, result):
            conclusion = evaluator.reduce(result(values.fresh()))
            is_denial = isinstance(conclusion, Family) and conclusion.name == "Empty"
            return is_claim(domain if is_denial else conclusion, evaluator)
        case Family("Sigma", (_, _, first, second)) if evaluator.program.base:
            return is_claim(first, evaluator) or is_claim(values.applied(second, values.fresh()), evaluator)
        case Family("Either", (_, _, left, right)) if evaluator.program.base:
            return is_claim(left, evaluator) and is_claim(right, evaluator)
    return False
