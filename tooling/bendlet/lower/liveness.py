"""Which variables a stretch of code still needs."""

from collections.abc import Sequence

from bendlet.lower import ir

Live = dict[ir.Variable, None]
"""A set that keeps its order, so that the emitted C is the same on every run."""


class Liveness:
    """Of some statements and the exit that follows them, and of every block inside."""

    def __init__(self, statements: Sequence[ir.Statement], exit: ir.Exit) -> None:
        self.before: dict[ir.Block, Live] = {}
        self.ending: dict[
            ir.Statement, list[ir.Variable]
        ] = {}  # its operands and results that nothing later uses
        self.needed = self.through(statements, exit)

    def through(self, statements: Sequence[ir.Statement], exit: ir.Exit) -> Live:
        live: Live = dict.fromkeys([exit.scrutinee] if isinstance(exit, ir.Switch) else exit.operands)
        for arm in exit.arms if isinstance(exit, ir.Switch) else ():
            inside = self.before[arm.body] = self.through(arm.body.statements, arm.body.exit)
            live.update((each, None) for each in inside if each not in arm.fields)
        for statement in reversed(statements):
            assignments = ir.assignments_of(statement)
            operands = dict.fromkeys(each for assign in assignments for each in assign.operation.operands)
            targets = [assign.target for assign in assignments]
            self.ending[statement] = [each for each in (*operands, *targets) if each not in live]
            for target in targets:
                live.pop(target, None)
            live.update(operands)
        return live
