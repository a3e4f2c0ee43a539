"""Unrolls the innermost loops that count a Nat down.

One with a short, constant count becomes straight code, in which the C compiler can fold whatever depends on
the count. One that writes to an array takes several steps a round, so that a step can use what the one before
it stored. C compilers do not carry that from round to round, since an index wraps around.
"""

from dataclasses import dataclass

from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.inlining import renamed
from bendlet.lower.layouts import Storage, Variant

MOST_COUNT = 16
MOST_STATEMENTS = 1200  # of a loop once it is unrolled, with all that it calls
STEPS_A_ROUND = 4


@dataclass
class Loop:
    """`place` is that of the parameter which it counts down."""

    function: ir.Function
    place: int
    done: ir.Arm
    step: ir.Arm
    size: int


def unroll_loops(module: ir.Module) -> None:
    graph = CallGraph([module.main])
    sizes: dict[ir.Function, int] = {}  # of those that neither loop nor recurse
    writers: set[ir.Function] = set()
    loops: dict[ir.Function, Loop] = {}
    straight: dict[tuple[ir.Function, int], ir.Function] = {}
    for function in graph.order:
        for call, loop, count in short_calls(function, loops):
            if (loop.function, count) not in straight:
                made = straight[loop.function, count] = straightened(loop, count, module.names)
                module.functions.append(made)
                sizes[made] = loop.size * count
            call.function = straight[loop.function, count]
        callees = [call.function for call in function.calls()]
        primitives = (each.operation for each in function.assignments())
        if writers.intersection(callees) or any(
            getattr(each, "name", "") == "Array.swap" for each in primitives
        ):
            writers.add(function)
        if (
            function.forks()
            or not sizes.keys() >= set(callees)
            or any(call.bang for call in function.calls())
        ):
            continue
        size = sum(1 + len(block.statements) for block in function.body.walk()) + sum(
            sizes[each] for each in callees
        )
        if not function.loops:
            sizes[function] = size
        elif counted := counted_loop(function, size):
            loops[function] = counted
    for loop in loops.values():
        if loop.function in writers and loop.size * STEPS_A_ROUND <= MOST_STATEMENTS // 2:
            lengthen(loop.function, module.names)


def counted_loop(function: ir.Function, size: int) -> Loop | None:
    switch = function.body.exit
    if function.body.statements or not isinstance(switch, ir.Switch) or len(switch.arms) != 2:
        return None
    step, done = sorted(switch.arms, key=lambda arm: not (isinstance(arm.test, Variant) and arm.fields))
    if switch.scrutinee.layout.storage != Storage.NAT or not step.fields or len(repeats(function.body)) != 1:
        return None
    place = function.parameters.index(switch.scrutinee)
    for block in repeats(step.body):
        assert isinstance(block.exit, ir.Repeat)
        # With one value under two names, a match would take apart what its arms still need.
        owning = [each for each in block.exit.operands if each.layout.owns_heap]
        if block.exit.operands[place] is step.fields[0] and len(set(owning)) == len(owning):
            return Loop(function, place, done, step, size)
    return None


def repeats(body: ir.Block) -> list[ir.Block]:
    return [block for block in body.walk() if isinstance(block.exit, ir.Repeat)]


def short_calls(function: ir.Function, loops: dict[ir.Function, Loop]) -> list[tuple[ir.Call, Loop, int]]:
    operations = {each.target: each.operation for each in function.assignments()}
    found = []
    for call in function.calls():
        if (loop := loops.get(call.function)) and not call.bang:
            count = constant(operations.get(call.operands[loop.place]))
            if count is not None and count <= MOST_COUNT and count * loop.size <= MOST_STATEMENTS:
                found.append((call, loop, count))
    return found


def constant(operation: ir.Operation | None) -> int | None:
    """A literal, or a call of a def that only gives one."""
    match operation:
        case ir.Constant(_, int(value)):
            return value
        case ir.Call([], ir.Function(body=ir.Block([ir.Assign(_, literal)], ir.Return()))):
            return constant(literal) if isinstance(literal, ir.Constant) else None
    return None


def straightened(loop: Loop, count: int, names: ir.Names) -> ir.Function:
    original = loop.function
    parameters = [names.variable(each.name, each.layout) for each in original.parameters]
    function = names.function(original.origin, parameters, original.result)
    block, operands = function.body, parameters
    for left in reversed(range(count)):
        known = dict(zip(original.parameters, operands, strict=True))
        rest = known[loop.step.fields[0]] = names.variable("rest", loop.step.fields[0].layout)
        block.statements.append(ir.Assign(rest, ir.Constant([], left)))
        paste(block, loop.step.body, known, names)
        (block,) = repeats(block)
        assert isinstance(block.exit, ir.Repeat)
        operands = block.exit.operands
    paste(block, loop.done.body, dict(zip(original.parameters, operands, strict=True)), names)
    return function


def lengthen(function: ir.Function, names: ir.Names) -> None:
    step = renamed(function.body, {each: each for each in function.parameters}, names)
    for _ in range(STEPS_A_ROUND - 1):
        (block,) = repeats(function.body)
        assert isinstance(block.exit, ir.Repeat)
        paste(block, step, dict(zip(function.parameters, block.exit.operands, strict=True)), names)


def paste(block: ir.Block, body: ir.Block, known: dict[ir.Variable, ir.Variable], names: ir.Names) -> None:
    copy = renamed(body, known, names)
    block.statements += copy.statements
    block.exit = copy.exit
