"""Frees each value where it is last needed.

A variable owns its value unless it is borrowed, and an operation consumes its operands. So a use that is not
the last takes a copy, and a value that some path never uses is dropped where that path begins. Copying a heap
value only counts a reference, and only the layouts that are ever copied get a count.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from bendlet.lower import ir
from bendlet.lower.liveness import Live, Liveness


def add_ownership(module: ir.Module) -> None:
    copies = {each: replace(each) for each in module.functions}
    for function, copy in copies.items():
        copy.body = Owner(function, module.names, copies.__getitem__).body()
    module.device_main = copies[module.main]


class Owner:
    """Writes a function's body anew. Calls and closures go to the new form of their functions."""

    def __init__(
        self, function: ir.Function, names: ir.Names, copy_of: Callable[[ir.Function], ir.Function]
    ) -> None:
        self.function, self.names, self.copy_of = function, names, copy_of
        self.liveness = Liveness(function.body.statements, function.body.exit)
        self.borrowed: set[ir.Variable] = set()

    def body(self) -> ir.Block:
        return self.block(self.function.body, self.owning(self.function.parameters), self.liveness.needed)

    def owning(self, variables: Iterable[ir.Variable]) -> Live:
        return {each: None for each in variables if each.layout.owns_heap and each not in self.borrowed}

    def block(self, block: ir.Block, owned: Live, needed: Live) -> ir.Block:
        statements: list[ir.Statement] = [ir.Drop(each) for each in owned if each not in needed]
        owned = {each: None for each in owned if each in needed}
        for statement in block.statements:
            self.statement(statement, owned, statements)
        exit = block.exit
        if isinstance(exit, ir.Switch):
            arms = [self.arm(exit, arm, owned) for arm in exit.arms]
            return ir.Block(statements, ir.Switch(exit.scrutinee, arms, exit.scrutinee in self.borrowed))
        operands = self.given(exit.operands, self.lent_by(exit), set(owned), statements)
        return ir.Block(statements, type(exit)(operands))

    def arm(self, switch: ir.Switch, arm: ir.Arm, owned: Live) -> ir.Arm:
        if switch.scrutinee in self.borrowed:
            self.borrowed.update(arm.fields)
        elif arm.test is not None:  # taking it apart consumes it
            owned = {each: None for each in owned if each is not switch.scrutinee}
        test = self.copy_of(arm.test) if isinstance(arm.test, ir.Function) else arm.test
        return ir.Arm(
            test,
            arm.fields,
            self.block(arm.body, self.owning(arm.fields) | owned, self.liveness.before[arm.body]),
        )

    def statement(self, statement: ir.Statement, owned: Live, statements: list[ir.Statement]) -> None:
        assignments = ir.assignments_of(statement)
        ending = [each for each in self.liveness.ending[statement] if each.layout.owns_heap]
        uses = Counter(each for assignment in assignments for each in assignment.operation.operands)
        spare = {each for each in ending if each in owned and uses[each] == 1}
        planned = [(each, *self.operation(each, spare)) for each in assignments]
        on_loan = {operation.operands[place] for _, operation, lent in planned for place in lent}
        movable = {each for each in ending if each in owned and each not in on_loan}
        moved = set(movable)
        rewritten = [
            ir.Assign(
                old.target,
                replace(operation, operands=self.given(operation.operands, lent, movable, statements)),
            )
            for old, operation, lent in planned
        ]
        statements.append(ir.Fork(rewritten) if isinstance(statement, ir.Fork) else rewritten[0])
        owned |= self.owning(each.target for each in assignments)
        for each in ending:
            if each in owned:
                del owned[each]
                statements += [] if each in moved else [ir.Drop(each)]

    def given(
        self,
        operands: list[ir.Variable],
        lent: frozenset[int],
        movable: set[ir.Variable],
        statements: list[ir.Statement],
    ) -> list[ir.Variable]:
        """The operands, with a copy for each that is to be consumed and cannot be moved."""
        found = []
        for place, operand in enumerate(operands):
            if operand.layout.owns_heap and place not in lent and operand not in movable:
                copy = self.names.variable("copy", operand.layout)
                statements.append(ir.Assign(copy, ir.Copy([operand])))
                found.append(copy)
            else:
                movable.discard(operand)
                found.append(operand)
        return found

    def lent_by(self, exit: ir.Return | ir.Repeat) -> frozenset[int]:
        return frozenset()

    def operation(
        self, assignment: ir.Assign, spare: set[ir.Variable]
    ) -> tuple[ir.Operation, frozenset[int]]:
        """With the places of the operands that it only borrows. Nothing else needs the `spare` ones."""
        operation = assignment.operation
        if isinstance(operation, ir.Call | ir.Close):
            return replace(operation, function=self.copy_of(operation.function)), frozenset()
        return operation, frozenset()
