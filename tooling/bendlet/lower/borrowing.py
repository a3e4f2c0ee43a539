"""What each function does with its parameters, and so whether it is worth lending them to it.

A lent value stays its caller's. The callee reads it and its fields with no change to any count, and takes a
copy only of a part that it keeps. Lean's "Counting Immutable Beans" (Ullrich and de Moura) has the idea.
"""

from collections import defaultdict
from collections.abc import Iterable

from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.layouts import Layout, Storage, Variant
from bendlet.lower.sharing import with_contents

Parameter = tuple[ir.Function, int]
Pattern = frozenset[int]  # the places of the parameters that are lent


class Origins:
    """For each variable that is a parameter or a part of one, that parameter's place.

    A match names a value's fields, and its arm says the value by building it again. `whole` has those.
    """

    def __init__(self, function: ir.Function) -> None:
        self.places = {each: place for place, each in enumerate(function.parameters) if each.layout.owns_heap}
        self.whole: dict[ir.Variable, ir.Variable] = {}
        opened: dict[tuple[Variant, tuple[ir.Variable, ...]], ir.Variable] = {}
        for block in function.body.walk() if self.places else ():
            for statement in block.statements:
                match statement:
                    case ir.Assign(target, ir.Construct(operands, variant)) if operands:
                        fields = tuple(self.whole.get(each, each) for each in operands)
                        if value := opened.get((variant, fields)):
                            self.whole[target], self.places[target] = value, self.places[value]
            if isinstance(switch := block.exit, ir.Switch) and switch.scrutinee in self.places:
                for arm in switch.arms:
                    owning = (each for each in arm.fields if each.layout.owns_heap)
                    self.places.update(dict.fromkeys(owning, self.places[switch.scrutinee]))
                    if isinstance(arm.test, Variant):
                        opened[arm.test, tuple(arm.fields)] = self.whole.get(
                            switch.scrutinee, switch.scrutinee
                        )


class Borrowing:
    def __init__(self, graph: CallGraph) -> None:
        self.origins = {function: Origins(function) for function in graph.order}
        self.lendable: dict[Layout, bool] = {}
        self.givers: dict[Parameter, list[Parameter]] = defaultdict(list)  # those that are passed on to it
        matched, kept = list[Parameter](), list[Parameter]()
        for function in graph.order:
            self.note_uses(function, matched, kept)
        self.matched, self.kept = self.with_givers(matched), self.with_givers(kept)

    def only_reads(self, function: ir.Function, place: int) -> bool:
        """Such a function never touches a count of the value, so the value may be a constant."""
        return self.can_lend(function.parameters[place].layout) and (function, place) not in self.kept

    def gains(self, function: ir.Function, place: int) -> bool:
        can_lend = self.can_lend(function.parameters[place].layout)
        return can_lend and ((function, place) in self.matched or (function, place) not in self.kept)

    def possible(self, function: ir.Function, pattern: Pattern) -> Pattern:
        """Less the parameters to which a loop gives a value of its own, which somebody would have to free."""
        places = self.origins[function].places
        turns = [block.exit.operands for block in function.body.walk() if isinstance(block.exit, ir.Repeat)]
        while lost := {at for at in pattern if any(places.get(turn[at]) not in pattern for turn in turns)}:
            pattern -= lost
        return pattern

    def can_lend(self, layout: Layout) -> bool:
        """To read an array or to call a closure is to consume it."""
        if layout not in self.lendable:
            inside = with_contents([layout], {})
            self.lendable[layout] = bool(inside) and all(
                each.storage in (Storage.BOXED, Storage.FLAT) for each in inside
            )
        return self.lendable[layout]

    def note_uses(self, function: ir.Function, matched: list[Parameter], kept: list[Parameter]) -> None:
        origins = self.origins[function]

        def parameters(variables: Iterable[ir.Variable]) -> list[Parameter]:
            return [(function, origins.places[each]) for each in variables if each in origins.places]

        for assignment in function.assignments() if origins.places else ():
            operation = assignment.operation
            if isinstance(operation, ir.Call) and not operation.bang:
                for place, operand in enumerate(operation.operands):
                    self.givers[operation.function, place] += parameters([operand])
            elif assignment.target not in origins.whole:
                kept += parameters(operation.operands)
        for block in function.body.walk() if origins.places else ():
            if isinstance(block.exit, ir.Switch):
                matched += parameters([block.exit.scrutinee])
            elif isinstance(block.exit, ir.Return):
                kept += parameters(block.exit.operands)
            else:
                for place, operand in enumerate(block.exit.operands):
                    self.givers[function, place] += parameters([operand])
                    if origins.places.get(operand) != place:
                        kept.append((function, place))

    def with_givers(self, pending: list[Parameter]) -> set[Parameter]:
        found = set()
        while pending:
            if (parameter := pending.pop()) not in found:
                found.add(parameter)
                pending += self.givers[parameter]
        return found
