"""The host's program: each function once for each way in which values are lent to it, with cells used again.

A value is lent where its caller still needs it, or does not own it. Otherwise it is given, so that the callee
frees it as it goes and tail calls stay tail calls. A cell that is taken apart and built again on one path is
filled in place, as in Koka's Perceus (Reinking, Xie, de Moura and Leijen).
"""

from collections import Counter
from dataclasses import replace

from bendlet.lower import ir
from bendlet.lower.borrowing import Borrowing, Pattern
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.layouts import Layout, Storage, Variant
from bendlet.lower.liveness import Live
from bendlet.lower.ownership import Owner

MOST_VARIANTS = 4  # of one function; past that, only what it merely reads is lent
NOTHING: Pattern = frozenset()
WORD = Layout("u32", "U32", Storage.NUMBER, 1)


def lend_and_reuse(module: ir.Module) -> None:
    variants = Variants(module)
    module.main = variants.of(module.main)
    module.functions = []
    while variants.pending:
        function, pattern, variant = variants.pending.pop()
        body = Lender(function, pattern, variants).body()
        variant.body = variants.lending_when_shared(function, pattern, body)
        module.functions.append(variant)


class Variants:
    def __init__(self, module: ir.Module) -> None:
        self.names = module.names
        self.graph = CallGraph([module.main])
        self.borrowing = Borrowing(self.graph)
        self.known: dict[ir.Function, dict[Pattern, ir.Function]] = {}
        self.pending: list[tuple[ir.Function, Pattern, ir.Function]] = []

    def of(self, function: ir.Function, pattern: Pattern = NOTHING) -> ir.Function:
        """The one that borrows nothing keeps the name, by which a device's side of a call knows it."""
        known = self.known.setdefault(function, {})
        if pattern not in known:
            known[pattern] = replace(
                function, name=function.name + "".join(f"_b{at}" for at in sorted(pattern))
            )
            self.pending.append((function, pattern, known[pattern]))
        return known[pattern]

    def granted(self, function: ir.Function, wanted: Pattern) -> Pattern:
        known = self.known.get(function, {})
        pattern = self.borrowing.possible(function, wanted) if wanted else wanted
        if pattern in known or len(known) < MOST_VARIANTS:
            return pattern
        return frozenset(place for place in pattern if self.borrowing.only_reads(function, place))

    def lending_when_shared(self, function: ir.Function, pattern: Pattern, body: ir.Block) -> ir.Block:
        """A walk that meets a cell with other owners can free nothing below it, so it borrows the rest."""
        if not (function.loops or function in self.graph.callees[function]):
            return body
        for place, parameter in enumerate(function.parameters):
            layout, wider = parameter.layout, pattern | {place}
            is_walked = (function, place) in self.borrowing.matched and self.borrowing.only_reads(
                function, place
            )
            if (
                is_walked
                and layout.storage == Storage.BOXED
                and layout.shared
                and self.walks_down(function, place)
            ):
                if place in pattern or self.granted(function, wider) != wider:
                    continue
                shared, result = (
                    self.names.variable("shared", WORD),
                    self.names.variable("t", function.result),
                )
                call = ir.Assign(result, ir.Call(list(function.parameters), self.of(function, wider)))
                borrowing = ir.Block([call, ir.Drop(parameter)], ir.Return([result]))
                test = ir.Switch(shared, [ir.Arm(1, [], borrowing), ir.Arm(None, [], body)])
                return ir.Block([ir.Assign(shared, ir.IsShared([parameter]))], test)
        return body

    def walks_down(self, function: ir.Function, place: int) -> bool:
        switches = (block.exit for block in function.body.walk() if isinstance(block.exit, ir.Switch))
        return any(switch.scrutinee is function.parameters[place] for switch in switches)


class Lender(Owner):
    def __init__(self, function: ir.Function, pattern: Pattern, variants: Variants) -> None:
        super().__init__(function, variants.names, variants.of)
        self.pattern, self.variants, self.borrowing = pattern, variants, variants.borrowing
        self.whole = self.borrowing.origins[function].whole
        self.borrowed.update(function.parameters[place] for place in pattern)
        self.constants = self.constant_strings()
        self.cells: list[tuple[ir.Variable, Variant]] = []  # emptied on this path, and to be filled again
        self.building: dict[ir.Block, Counter[Variant]] = {}

    def constant_strings(self) -> set[ir.Variable]:
        """The literals that are only ever read."""
        literals, kept = set(), set()
        for assignment in self.function.assignments():
            operation = assignment.operation
            if isinstance(operation, ir.Constant) and isinstance(operation.value, tuple) and operation.value:
                literals.add(assignment.target)
            callee = operation.function if isinstance(operation, ir.Call) and not operation.bang else None
            for place, operand in enumerate(operation.operands):
                if operand in literals and not (callee and self.borrowing.only_reads(callee, place)):
                    kept.add(operand)
        for block in self.function.body.walk():
            kept.update([block.exit.scrutinee] if isinstance(block.exit, ir.Switch) else block.exit.operands)
        return literals - kept

    def builds(self, block: ir.Block) -> Counter[Variant]:
        """The most cells of each variant that some path through it builds."""
        if block not in self.building:
            later: Counter[Variant] = Counter()
            for arm in block.exit.arms if isinstance(block.exit, ir.Switch) else ():
                later |= self.builds(arm.body)
            made = (each for statement in block.statements for each in ir.assignments_of(statement))
            self.building[block] = later + Counter(
                each.operation.variant
                for each in made
                if isinstance(each.operation, ir.Construct) and not self.is_lent_whole(each.target)
            )
        return self.building[block]

    def is_lent_whole(self, variable: ir.Variable) -> bool:
        return (
            variable in self.whole and self.borrowing.origins[self.function].places[variable] in self.pattern
        )

    def block(self, block: ir.Block, owned: Live, needed: Live) -> ir.Block:
        outer, self.cells, releases = self.cells, [], list[ir.Statement]()
        room = Counter(self.builds(block)) if outer else Counter()
        for cell, variant in outer:
            room[variant] -= 1
            if room[variant] >= 0:
                self.cells.append((cell, variant))
            else:
                releases.append(ir.Release(cell, variant))
        rewritten = super().block(block, owned, needed)
        self.cells = outer
        return ir.Block(releases + rewritten.statements, rewritten.exit)

    def arm(self, switch: ir.Switch, arm: ir.Arm, owned: Live) -> ir.Arm:
        variant, outer = switch.cell_of(arm), self.cells
        waiting = sum(other is variant for _, other in outer)
        if variant is None or switch.scrutinee in self.borrowed or self.builds(arm.body)[variant] <= waiting:
            return super().arm(switch, arm, owned)
        cell = self.names.variable("cell", switch.scrutinee.layout)
        self.cells = [*outer, (cell, variant)]
        rewritten = replace(super().arm(switch, arm, owned), cell=cell)
        self.cells = outer
        return rewritten

    def lent_by(self, exit: ir.Return | ir.Repeat) -> Pattern:
        return self.pattern if isinstance(exit, ir.Repeat) else NOTHING

    def operation(self, assignment: ir.Assign, spare: set[ir.Variable]) -> tuple[ir.Operation, Pattern]:
        target, operation = assignment.target, assignment.operation
        match operation:
            case ir.Constant() if target in self.constants:
                self.borrowed.add(target)
                return replace(operation, is_static=True), NOTHING
            case ir.Construct() if self.is_lent_whole(target):
                self.borrowed.add(target)
                return ir.Same([self.whole[target]]), frozenset([0])
            case ir.Construct(_, variant):
                for place in reversed(range(len(self.cells))):
                    if self.cells[place][1] is variant:
                        return replace(operation, cell=self.cells.pop(place)[0]), NOTHING
            case ir.Call(operands, callee, False):
                needed = (
                    place
                    for place, each in enumerate(operands)
                    if each.layout.owns_heap and each not in spare
                )
                wanted = frozenset(place for place in needed if self.borrowing.gains(callee, place))
                pattern = self.variants.granted(callee, wanted)
                return replace(operation, function=self.variants.of(callee, pattern)), pattern
        return super().operation(assignment, spare)
