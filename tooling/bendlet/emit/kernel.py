"""The device's side of the `!` calls, as OpenCL C. runtime/kernel.cl explains how a task runs.

OpenCL C has no recursion, and a task must be able to stop at a fork. So each function that can reach either
is *staged*: cut into segments at its calls, with all that outlives a segment kept on an explicit stack. The
rest are the same plain functions as on the host.
"""

import textwrap
from collections.abc import Iterable, Sequence

from bendlet.emit.datatypes import type_definitions
from bendlet.emit.functions import BlockWriter, choose_inlined, names, primitive_name
from bendlet.emit.primitives import EFFECTS, THROUGH_DOUBLE
from bendlet.emit.runtime import runtime_text
from bendlet.emit.values import braced, indented
from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.layouts import Layout
from bendlet.resolve.core import display

MIN_TASK_WORDS = 64
TASK_HEADER_WORDS = 2


def layouts_in(function: ir.Function) -> list[Layout]:
    variables = function.parameters + [assignment.target for assignment in function.assignments()]
    return [function.result, *(variable.layout for variable in variables)]


def primitives_in(function: ir.Function) -> set[str]:
    operations = (assignment.operation for assignment in function.assignments())
    return {primitive_name(operation) for operation in operations if isinstance(operation, ir.Primitive)}


def device_obstacle(roots: Iterable[ir.Function]) -> str | None:
    """Why these functions cannot all run on the device, if they cannot."""
    for root in roots:
        call = f"{display(root.origin)}!(..)"
        for function in reversed(CallGraph([root]).order):
            for layout in layouts_in(function):
                if layout.owns_heap:
                    type_ = textwrap.shorten(layout.description, 80, placeholder=" ...")
                    return f"{call} needs the heap, for {type_} in {display(function.origin)}"
            if primitives_in(function) & EFFECTS.keys():
                return f"{call} needs the host's run time, for {display(function.origin)}"
    return None


def words(variables: Iterable[ir.Variable]) -> int:
    return sum(variable.layout.words for variable in variables)


def push(variables: Iterable[ir.Variable]) -> list[str]:
    return [f"PUSH({variable.layout.name}, {variable.name})" for variable in variables]


def pop(variables: Sequence[ir.Variable]) -> list[str]:
    return [f"POP({variable.layout.name}, {variable.name})" for variable in reversed(variables)]


def jump(label: int) -> list[str]:
    return [f"label = {label};", "continue;"]


def needed(statements: Sequence[ir.Statement], exit: ir.Exit) -> dict[ir.Variable, None]:
    """The variables that this code reads and does not itself set."""
    live: dict[ir.Variable, None] = {}
    if isinstance(exit, ir.Switch):
        live[exit.scrutinee] = None
        for arm in exit.arms:
            live.update(
                (each, None) for each in needed(arm.body.statements, arm.body.exit) if each not in arm.fields
            )
    else:
        live.update(dict.fromkeys(exit.operands))
    for statement in reversed(statements):
        for assignment in ir.assignments_of(statement):
            live.pop(assignment.target, None)
            live.update(dict.fromkeys(assignment.operation.operands))
    return live


class Kernel:
    def __init__(self, roots: list[ir.Function], all_layouts: list[Layout]) -> None:
        self.graph = graph = CallGraph(roots)
        self.staged = graph.leading_to(
            [*graph.closing_cycles, *(each for each in graph.order if each.forks())]
        )
        self.widest_fork = max(
            (len(fork.branches) for each in graph.order for fork in each.forks()), default=1
        )
        self.layouts = [layout for layout in all_layouts if not layout.owns_heap]
        self.needs_f32 = any(layout.name == "f32" for each in graph.order for layout in layouts_in(each))
        self.needs_double = any(primitives_in(each) & THROUGH_DOUBLE.keys() for each in graph.order)
        self.segments: list[list[str]] = [[]]  # label 0 is LABEL_FINISH
        self.entries: dict[ir.Function, int] = {}
        self.segment_words = 0
        for root in roots:
            self.entry(root)

    @property
    def task_words(self) -> int:
        return max(MIN_TASK_WORDS, TASK_HEADER_WORDS + self.segment_words)

    def new_label(self) -> int:
        self.segments.append([])
        return len(self.segments) - 1

    def may_push(self, count: int) -> None:
        self.segment_words = max(self.segment_words, count)

    def entry(self, function: ir.Function) -> int:
        """The label of the segment that starts a function, with its arguments on top of the stack."""
        if function not in self.entries:
            label = self.entries[function] = self.new_label()
            self.may_push(2 + words(function.parameters) + function.result.words)
            body = function.body
            if function not in self.staged:
                result = ir.Variable("result", function.result)
                body = ir.Block(
                    [ir.Assign(result, ir.Call(function.parameters, function))], ir.Return([result])
                )
            self.segments[label] = pop(function.parameters) + StagedWriter(function, self).block(body)
        return self.entries[function]

    def source(self) -> str:
        inlined = choose_inlined(self.graph)
        functions = [
            line
            for function in self.graph.order
            if function not in self.staged
            for line in DeviceWriter(function).definition("INLINE" if function in inlined else "static")
        ]
        cases = [
            line
            for label, body in enumerate(self.segments)
            if label
            for line in braced(f"case {label}:", body)
        ]
        parts = [
            f"#define NEEDS_DOUBLE {int(self.needs_double)}",
            f"#define TASK_WORDS {self.task_words}",
            f"#define SEGMENT_WORDS {self.segment_words}",
            *map(runtime_text, ("tasks.h", "prelude.cl", "numbers.h")),
            *type_definitions(self.layouts),
            *functions,
            runtime_text("kernel.cl").replace("/* SEGMENTS */", "\n".join(indented(indented(cases)))),
        ]
        return "\n".join(parts)

    def offload_function(self, function: ir.Function) -> list[str]:
        """What the host calls for a `!`: the function itself, or the same call made on the device."""
        result = ir.Variable("result", function.result)
        body = [
            f"if (!options.device) return {function.name}({', '.join(names(function.parameters))});",
            "u32 stack[TASK_WORDS] = {LABEL_FINISH}, top = 1;",
            *push(function.parameters),
            f"stack[top++] = {self.entries[function]};",
            f"run_on_device(stack, top, WORDS({result.layout.name}));",
            f"top = WORDS({result.layout.name});",
            *pop([result]),
            "return result;",
        ]
        return braced(BlockWriter(function).header("static", f"offload_{function.name}"), body)


class DeviceWriter(BlockWriter):
    leading_parameters = ("volatile __global u32 *status",)
    leading_arguments = ("status",)

    def unreachable(self) -> list[str]:
        return [f"return ({self.function.result.name}){{0}};"]


class StagedWriter(DeviceWriter):
    """A call pushes what is needed after it, the label to come back to, and its arguments."""

    def __init__(self, function: ir.Function, kernel: Kernel) -> None:
        super().__init__(function)
        self.kernel = kernel

    def block(self, block: ir.Block) -> list[str]:
        lines: list[str] = []
        for place, statement in enumerate(block.statements):
            if isinstance(statement, ir.Fork):
                return lines + self.fork(statement, ir.Block(block.statements[place + 1 :], block.exit))
            match statement:
                case ir.Assign(target, ir.Call(_, callee) as call) if callee in self.kernel.staged:
                    return lines + self.call(
                        target, call, ir.Block(block.statements[place + 1 :], block.exit)
                    )
            lines += self.statement(statement)
        return lines + self.exit(block.exit)

    def exit(self, exit: ir.Exit) -> list[str]:
        if isinstance(exit, Join):
            return push(exit.operands) + jump(exit.label)
        if isinstance(exit, ir.Return):
            return ["label = stack[--top];", *push(exit.operands), "continue;"]
        if isinstance(exit, ir.Repeat):
            return push(exit.operands) + jump(self.kernel.entry(self.function))
        return super().exit(exit)

    def unreachable(self) -> list[str]:
        return ["return;"]

    def resume(self, results: list[ir.Variable], rest: ir.Block) -> tuple[list[ir.Variable], int]:
        """Make the segment that runs `rest` once the results are in. Give what it needs, and its label."""
        kept = [each for each in needed(rest.statements, rest.exit) if each not in results]
        label = self.kernel.new_label()
        self.kernel.segments[label] = pop(kept + results) + self.block(rest)
        return kept, label

    def call(self, target: ir.Variable, call: ir.Call, rest: ir.Block) -> list[str]:
        entering = push(call.operands) + jump(self.kernel.entry(call.function))
        if not rest.statements and type(rest.exit) is ir.Return and rest.exit.operands == [target]:
            return entering
        kept, label = self.resume([target], rest)
        self.kernel.may_push(words(kept) + 1 + words(call.operands))
        return [*push(kept), f"stack[top++] = {label};", *entering]

    def fork(self, fork: ir.Fork, rest: ir.Block) -> list[str]:
        targets = [branch.target for branch in fork.branches]
        kept, join = self.resume(targets, rest)
        saved_words = words(kept + targets) + 1
        self.kernel.may_push(saved_words + 2 + max(words(call.operands) for call in fork.calls))
        split = [f"__global u32 *child = NEW_TASKS({len(targets)});", *push(kept)]
        for target, call in zip(targets, fork.calls, strict=True):
            split += [
                f"BEGIN_CHILD(child, {target.layout.name})",
                *push(call.operands),
                f"SAVE(child, {self.kernel.entry(call.function)})",
                "child += TASK_WORDS;",
            ]
        split += ["bottom = 0;", f"SAVE(task, {join})", "return;"]
        in_order = ir.Block(list(fork.branches), Join(kept + targets, join))
        return braced(f"if (CAN_SPLIT({saved_words}))", split) + self.block(in_order)


class Join(ir.Return):
    """Ends the calls of a fork that did not split, by going where the split fork would go on."""

    def __init__(self, operands: list[ir.Variable], label: int) -> None:
        super().__init__(operands)
        self.label = label
