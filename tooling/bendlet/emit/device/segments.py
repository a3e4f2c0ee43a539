"""The kernel's functions. runtime/kernel/tasks.cl explains how a task runs.

OpenCL C has no recursion and no function pointers, and a task must be able to stop at a fork, or in a loop
when its launch ends. So each function that can reach any of these is *staged*: cut into segments at its
calls, with all that outlives a segment kept on an explicit stack. The rest are plain, as on the host.
A staged function whose work has a bound, as bounds.py finds, has a plain form too, for its short calls.
"""

from collections.abc import Iterable, Sequence

from bendlet.emit import closures
from bendlet.emit.device.bounds import find_bounds
from bendlet.emit.device.heap import DeviceHeap
from bendlet.emit.device.reach import Reach, applied_in, layouts_in
from bendlet.emit.device.steps import SEGMENT_STEPS, Steps
from bendlet.emit.functions import BlockWriter
from bendlet.emit.values import braced
from bendlet.lower import ir
from bendlet.lower.layouts import Layout, Storage
from bendlet.lower.liveness import Liveness

FIRST_LABEL = 2  # runtime/kernel/layout.h names those below it


def words(variables: Iterable[ir.Variable]) -> int:
    return sum(variable.layout.words for variable in variables)


def push(variables: Iterable[ir.Variable]) -> list[str]:
    return [f"PUSH({variable.layout.name}, {variable.name})" for variable in variables]


def pop(variables: Sequence[ir.Variable]) -> list[str]:
    return [f"POP({variable.layout.name}, {variable.name})" for variable in reversed(variables)]


def jump(label: int | str) -> list[str]:
    return [f"label = {label};", "goto next;"]


class Segments:
    """`most_words` is the most that one segment pushes. `support` must stand before the segments."""

    def __init__(self, reach: Reach, heap: DeviceHeap) -> None:
        graph = reach.graph
        stopping = [each for each in graph.order if each.forks() or each.loops or applied_in(each)]
        self.staged = graph.leading_to([*graph.closing_cycles, *stopping])
        self.plain = [function for function in graph.order if function not in self.staged]
        self.on_heap = graph.leading_to(
            each for each in graph.order if any(layout.owns_heap for layout in layouts_in(each))
        )
        self.steps = Steps(self.plain)
        unbounded = self.on_heap | graph.leading_to(each for each in graph.order if each.forks())
        candidates = [each for each in graph.order if each in self.staged and each not in unbounded]
        self.bounds = find_bounds(candidates, self.steps)
        self.heap = heap
        self.resumptions: dict[ir.Statement, tuple[list[ir.Variable], int]] = {}
        self.bodies: dict[int, list[str]] = {}
        self.entries: dict[ir.Function, int] = {}
        self.support: list[str] = []
        self.most_words = 0
        self.callers = {
            function: self.caller(layout, function)
            for function, layout in heap.lambdas.items()
            if layout in reach.applied
        }

    def new_label(self) -> int:
        label = FIRST_LABEL + len(self.bodies)
        self.bodies[label] = []
        return label

    def may_push(self, count: int) -> None:
        self.most_words = max(self.most_words, count)

    def spending(self, block: ir.Block) -> str:
        return f"budget -= {SEGMENT_STEPS + self.steps.of(block)};"

    def entry(self, function: ir.Function) -> int:
        """The label of the segment that starts a function, with its arguments on top of the stack."""
        if function not in self.entries:
            label = self.entries[function] = self.new_label()
            self.may_push(2 + words(function.parameters) + function.result.words)
            body = function.body
            if function not in self.staged:
                result = ir.Variable("result", function.result)
                call = ir.Assign(result, ir.Call(function.parameters, function))
                body = ir.Block([call], ir.Return([result]))
            lines = [self.spending(body), *StagedWriter(function, self, is_entry=True).block(body)]
            looping = function in self.staged and function.loops
            self.bodies[label] = pop(function.parameters) + (braced("for (;;)", lines) if looping else lines)
        return self.entries[function]

    def caller(self, layout: Layout, function: ir.Function) -> int:
        """The label of the segment that calls a lambda, with its closure and its argument on the stack."""
        label, closure = self.new_label(), ir.Variable("closure", layout)
        self.bodies[label] = [
            *pop([closure, function.parameters[-1]]),
            *closures.take_apart(closure, function, closures.captured(function)),
            *push(function.parameters),
            *jump(self.entry(function)),
        ]
        return label


class DeviceWriter(BlockWriter):
    """A full heap gives a null reference, so the code stops at a fault before it uses any new one."""

    leading_parameters = ("Item *item",)
    leading_arguments = ("item",)

    def __init__(self, function: ir.Function, heap: DeviceHeap) -> None:
        super().__init__(function)
        self.heap = heap

    def give_up(self) -> str:
        return f"return LITERAL({self.function.result.name}){{0}};"

    def unless_faulty(self, variables: Iterable[ir.Variable]) -> list[str]:
        is_at_risk = any(each.layout.owns_heap for each in variables)
        return [f"if (UNLIKELY(item->fault)) {self.give_up()}"] if is_at_risk else []

    def statement(self, statement: ir.Statement) -> list[str]:
        targets = [each.target for each in ir.assignments_of(statement)]
        return super().statement(statement) + self.unless_faulty(targets)

    def take_apart(self, scrutinee: ir.Variable, arm: ir.Arm) -> list[str]:
        layout, lines = scrutinee.layout, super().take_apart(scrutinee, arm)
        may_allocate = layout.storage == Storage.ARRAY or (layout.shared and layout.storage != Storage.FLAT)
        return lines + self.unless_faulty(arm.fields) if may_allocate else lines

    def test(self, scrutinee: ir.Variable, arm: ir.Arm) -> str:
        if isinstance(arm.test, ir.Function):
            return f"CELL(Closure, {scrutinee.name})->kind == {self.heap.kinds[arm.test]}"
        return super().test(scrutinee, arm)

    def unreachable(self) -> list[str]:
        return ["fail(item, FAULT_STOP);", self.give_up()]


class StagedWriter(DeviceWriter):
    """A call pushes what is needed after it, the label to come back to, and its arguments."""

    def __init__(self, function: ir.Function, segments: Segments, is_entry: bool) -> None:
        super().__init__(function, segments.heap)
        self.segments = segments
        self.support = segments.support
        self.is_entry = is_entry

    def give_up(self) -> str:
        return "goto next;"

    def block(self, block: ir.Block) -> list[str]:
        lines: list[str] = []
        for place, statement in enumerate(block.statements):
            if isinstance(statement, ir.Fork):
                return lines + self.fork(statement, ir.Block(block.statements[place + 1 :], block.exit))
            if isinstance(statement, ir.Assign) and (label := self.callee_label(statement.operation)):
                staged = self.call(statement, label, ir.Block(block.statements[place + 1 :], block.exit))
                if not (steps := self.bound(statement.operation)):
                    return lines + staged
                lines += braced(f"if (UNLIKELY({steps} > SHORT_CALL_STEPS))", staged)
                lines.append(f"budget -= (int){steps};")
            lines += self.statement(statement)
        return lines + self.exit(block.exit)

    def bound(self, operation: ir.Operation) -> str | None:
        if isinstance(operation, ir.Call) and (bound := self.segments.bounds.get(operation.function)):
            return bound.expression(operation.function, operation.operands)
        return None

    def callee_label(self, operation: ir.Operation) -> int | str | None:
        if isinstance(operation, ir.Call) and operation.function in self.segments.staged:
            return self.segments.entry(operation.function)
        if isinstance(operation, ir.Apply):
            return f"(u32)CELL(Closure, {operation.operands[0].name})->label"
        return None

    def exit(self, exit: ir.Exit) -> list[str]:
        if isinstance(exit, Join):
            return push(exit.operands) + jump(exit.label)
        if isinstance(exit, ir.Return):
            return ["POP_LABEL()", *push(exit.operands), "goto next;"]
        return super().exit(exit)

    def repeat(self, operands: list[ir.Variable]) -> list[str]:
        """A loop stays within its segment for as long as the budget lasts and there is nothing to free."""
        entering = push(operands) + jump(self.segments.entry(self.function))
        if not self.is_entry:
            return entering
        must_leave = (
            "budget < 0 || item->interrupt" if self.function in self.segments.on_heap else "budget < 0"
        )
        return braced(f"if (UNLIKELY({must_leave}))", entering) + super().repeat(operands)

    def resume(
        self, after: ir.Statement, results: list[ir.Variable], rest: ir.Block
    ) -> tuple[list[ir.Variable], int]:
        """Make the segment that runs `rest` once the results are in. Give what it needs, and its label."""
        segments = self.segments
        if after in segments.resumptions:
            return segments.resumptions[after]
        kept = [each for each in Liveness(rest.statements, rest.exit).needed if each not in results]
        label = segments.new_label()
        segments.resumptions[after] = kept, label
        lines = StagedWriter(self.function, segments, is_entry=False).block(rest)
        segments.bodies[label] = [*pop(kept + results), segments.spending(rest), *lines]
        return kept, label

    def call(self, call: ir.Assign, callee: int | str, rest: ir.Block) -> list[str]:
        operands = call.operation.operands
        entering = push(operands) + jump(callee)
        if not rest.statements and type(rest.exit) is ir.Return and rest.exit.operands == [call.target]:
            self.segments.may_push(words(operands))
            return entering
        kept, label = self.resume(call, [call.target], rest)
        self.segments.may_push(words(kept) + 1 + words(operands))
        return [*push(kept), f"PUSH_LABEL({label})", *entering]

    def fork(self, fork: ir.Fork, rest: ir.Block) -> list[str]:
        targets = [branch.target for branch in fork.branches]
        kept, join = self.resume(fork, targets, rest)
        saved_words = words(kept + targets) + 1
        self.segments.may_push(saved_words + 2 + max(words(call.operands) for call in fork.calls))
        split = [f"GLOBAL Word *child = NEW_TASKS({len(targets)});", *push(kept)]
        for target, call in zip(targets, fork.calls, strict=True):
            split += [
                f"BEGIN_CHILD(child, {target.layout.name})",
                *push(call.operands),
                f"SAVE(child, {self.segments.entry(call.function)})",
                "child += TASK_WORDS;",
            ]
        split += ["bottom = stack;", f"SAVE(task, {join})", *jump("LABEL_NEXT_TASK")]
        in_order = ir.Block(list(fork.branches), Join(kept + targets, join))
        return braced(f"if (CAN_SPLIT({saved_words}))", split) + self.block(in_order)


class Join(ir.Return):
    """Ends the calls of a fork that did not split, by going where the split fork would go on."""

    def __init__(self, operands: list[ir.Variable], label: int) -> None:
        super().__init__(operands)
        self.label = label
