"""Bounds on the work of a call, known before it starts.

Most loops count a Nat down and touch no heap. A call of one with a small count need not be able to stop: it
runs as plain C, and all its steps are taken from the budget at once.
"""

from collections import Counter
from dataclasses import dataclass

from bendlet.emit.device.steps import Steps
from bendlet.lower import ir
from bendlet.lower.layouts import Storage

Ceiling = ir.Variable | int  # a parameter or a number, which some Nat does not exceed


@dataclass(frozen=True)
class Bound:
    """`steps`, times one more than each of these parameters."""

    steps: int
    counters: tuple[ir.Variable, ...]

    def expression(self, function: ir.Function, arguments: list[ir.Variable]) -> str:
        names = dict(zip(function.parameters, arguments, strict=True))
        text = f"{min(self.steps, 1 << 30)}u"
        for counter in self.counters:
            text = f"turns({text}, {names[counter].name})"
        return text


def find_bounds(candidates: list[ir.Function], steps: Steps) -> dict[ir.Function, Bound]:
    """The candidates come callees first. They neither fork, nor apply closures, nor use the heap."""
    bounds: dict[ir.Function, Bound] = {}
    for function in candidates:
        if bound := bound_of(function, steps, bounds):
            bounds[function] = bound
    return bounds


def ceilings_in(function: ir.Function) -> tuple[dict[ir.Variable, Ceiling], set[ir.Variable]]:
    """The variables that have a ceiling, and those of them that are below it."""
    ceilings: dict[ir.Variable, Ceiling] = {each: each for each in function.parameters}
    below = set()
    for block in function.body.walk():
        for statement in block.statements:
            match statement:
                case ir.Assign(target, ir.Constant(_, int(number))):
                    ceilings[target] = number
        switch = block.exit
        if isinstance(switch, ir.Switch) and switch.scrutinee.layout.storage == Storage.NAT:
            for predecessor in (field for arm in switch.arms for field in arm.fields):
                if switch.scrutinee in ceilings:
                    ceilings[predecessor] = ceilings[switch.scrutinee]
                    below.add(predecessor)
    return ceilings, below


def bound_of(function: ir.Function, steps: Steps, bounds: dict[ir.Function, Bound]) -> Bound | None:
    ceilings, below = ceilings_in(function)
    turns = [block.exit.operands for block in function.body.walk() if isinstance(block.exit, ir.Repeat)]
    next_values = {each: [turn[place] for turn in turns] for place, each in enumerate(function.parameters)}
    never_grow = [p for p, values in next_values.items() if all(ceilings.get(each) is p for each in values)]
    total, counters = 1 + steps.of(function.body), Counter[ir.Variable]()
    for call in function.calls():
        if call.function in steps.functions:
            continue
        if call.function not in bounds:
            return None
        inner = bounds[call.function]
        call_steps, call_counters = inner.steps, Counter[ir.Variable]()
        for counter in inner.counters:
            ceiling = ceilings.get(call.operands[call.function.parameters.index(counter)])
            if isinstance(ceiling, int):
                call_steps *= ceiling + 1
            elif ceiling in never_grow:
                call_counters[ceiling] += 1
            else:
                return None
        total += call_steps
        counters |= call_counters
    if turns:
        shrinking = [each for each in never_grow if below.issuperset(next_values[each])]
        if not shrinking:
            return None
        counters[shrinking[0]] += 1
    return Bound(total, tuple(counters.elements()))
