"""Estimates of work, which a launch's budget is spent on. The host measures how long a step takes."""

from bendlet.emit.functions import primitive_name
from bendlet.emit.primitives import THROUGH_DOUBLE
from bendlet.lower import ir

SEGMENT_STEPS = 8
MOST_STEPS = 1 << 20
HEAP_STEPS = 24
SLOW_PRIMITIVES = {
    **dict.fromkeys(("U32.div", "U32.mod", "Nat.div", "Nat.mod", "F32.div", "F32.sqrt"), 8),
    **dict.fromkeys(("U32.pow", "F32.mod", *THROUGH_DOUBLE), 100),
}


class Steps:
    """`plain` are the functions that run to their end within a segment, callees first."""

    def __init__(self, plain: list[ir.Function]) -> None:
        self.functions: dict[ir.Function, int] = {}
        for function in plain:
            self.functions[function] = self.of(function.body)

    def of(self, block: ir.Block) -> int:
        """The longest way through a block."""
        steps = sum(map(self.statement, block.statements))
        if isinstance(block.exit, ir.Switch):
            steps += HEAP_STEPS if block.exit.scrutinee.layout.owns_heap else 1
            steps += max((self.of(arm.body) for arm in block.exit.arms), default=0)
        return min(steps, MOST_STEPS)

    def statement(self, statement: ir.Statement) -> int:
        match statement:
            case ir.Assign(_, ir.Call(_, callee)):
                return self.functions.get(callee, 0)
            case ir.Assign(_, ir.Constant(_, value)):
                return HEAP_STEPS * len(value) if isinstance(value, tuple) else 0
            case ir.Assign(target, ir.Primitive() as primitive) if not target.layout.owns_heap:
                return SLOW_PRIMITIVES.get(primitive_name(primitive), 1)
            case ir.Assign(target, _) if not target.layout.owns_heap:
                return 1
        return HEAP_STEPS
