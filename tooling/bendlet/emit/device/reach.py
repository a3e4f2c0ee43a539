"""Which `!` calls can run on a device, and what they need there."""

from collections.abc import Callable, Iterable

from bendlet.emit import closures
from bendlet.emit.functions import primitive_name
from bendlet.emit.primitives import EFFECTS
from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph, Lambdas
from bendlet.lower.layouts import Layout, Storage
from bendlet.resolve.core import display


def layouts_in(function: ir.Function) -> list[Layout]:
    variables = list(function.parameters)
    for assignment in function.assignments():
        variables += [assignment.target, *assignment.operation.operands]
    return [function.result, *(variable.layout for variable in variables)]


def primitives_in(function: ir.Function) -> set[str]:
    operations = (assignment.operation for assignment in function.assignments())
    return {primitive_name(operation) for operation in operations if isinstance(operation, ir.Primitive)}


def applied_in(function: ir.Function) -> list[Layout]:
    operations = (assignment.operation for assignment in function.assignments())
    return [operation.operands[0].layout for operation in operations if isinstance(operation, ir.Apply)]


def reached(start: Iterable[Layout], inside: Callable[[Layout], list[Layout]]) -> dict[Layout, None]:
    found: dict[Layout, None] = {}
    pending = list(start)
    while pending:
        layout = pending.pop()
        if layout not in found:
            found[layout] = None
            pending += inside(layout)
    return found


class Reach:
    """All that some calls can run or hold. A closure may be any lambda of its type, made on either side."""

    def __init__(self, roots: list[ir.Function], lambdas: Lambdas) -> None:
        self.lambdas = lambdas
        self.graph = CallGraph(roots, with_lambdas=False)
        self.applied: set[Layout] = set()
        for function in self.graph.order:  # it grows as lambdas are found
            for layout in applied_in(function):
                self.applied.add(layout)
                for each in lambdas.get(layout, []):
                    self.graph.visit(each)
        self.layouts = self.within(layout for each in self.graph.order for layout in layouts_in(each))

    def within(self, layouts: Iterable[Layout]) -> dict[Layout, None]:
        def held(layout: Layout) -> list[Layout]:
            lambdas = self.lambdas.get(layout, [])
            return layout.contents + [each.layout for code in lambdas for each in closures.captured(code)]

        return reached(layouts, held)

    def obstacle(self) -> str | None:
        for function in reversed(self.graph.order):
            if primitives_in(function) & EFFECTS.keys():
                return f"needs the host's run time, for {display(function.origin)}"
        for layout in self.layouts:
            if layout.shared and layout in reached(copied_with(layout), copied_with):
                return f"copies {layout.description}, which holds arrays of itself"
        return None


def copied_with(layout: Layout) -> list[Layout]:
    """The kernel has no recursion for a copy. Only arrays and flat values copy what they hold."""
    return layout.contents if layout.storage in (Storage.ARRAY, Storage.FLAT) else []


class Bangs:
    """The functions called with `!`: those that can run on a device, and why the rest cannot."""

    def __init__(self, program: CallGraph) -> None:
        called = [call.function for function in program.order for call in function.calls() if call.bang]
        self.count = len(called)
        self.lambdas = program.lambdas()
        self.on_device: list[ir.Function] = []
        self.obstacles: dict[ir.Function, str] = {}
        for root in dict.fromkeys(called):
            if obstacle := Reach([root], self.lambdas).obstacle():
                self.obstacles[root] = f"{display(root.origin)}!(..) {obstacle}"
            else:
                self.on_device.append(root)

    @property
    def first_obstacle(self) -> str:
        return next(iter(self.obstacles.values()))
