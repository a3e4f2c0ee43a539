"""Which layouts need a count of their owners, and which of those counts must be atomic."""

from collections.abc import Iterable

from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph, Lambdas
from bendlet.lower.layouts import Layout, Storage


def mark_shared(module: ir.Module) -> None:
    """The host copies no layout that the devices' program does not, and values pass between the two."""
    assert module.device_main
    graph, copied = CallGraph([module.device_main]), []
    for assignment in (each for function in graph.order for each in function.assignments()):
        operation, layout = assignment.operation, assignment.target.layout
        if isinstance(operation, ir.Copy):
            copied.append(layout)
        elif isinstance(operation, ir.Primitive) and operation.name in ("Array.new", "Array.get"):
            copied += (layout if layout.storage == Storage.ARRAY else operation.operands[0].layout).parts
    for layout in with_contents(copied, graph.lambdas()):
        layout.shared = True


def mark_crossing(module: ir.Module) -> None:
    """Two threads can hold one value only if a fork passed it. A result is handed over whole, at the join."""
    graph = CallGraph([module.main])
    calls = (call for function in graph.order for fork in function.forks() for call in fork.calls)
    for layout in with_contents((each.layout for call in calls for each in call.operands), graph.lambdas()):
        layout.crosses = True


def with_contents(layouts: Iterable[Layout], lambdas: Lambdas) -> set[Layout]:
    """Those of them that own memory, and all that their values can hold."""
    found, pending = set(), list(layouts)
    while pending:
        layout = pending.pop()
        if layout.owns_heap and layout not in found:
            found.add(layout)
            captured = (each.layout for code in lambdas.get(layout, []) for each in code.parameters[:-1])
            pending += [*layout.contents, *captured]
    return found
