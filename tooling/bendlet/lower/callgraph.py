"""Which functions call which."""

from collections.abc import Iterable

from bendlet.lower import ir
from bendlet.lower.layouts import Layout

Lambdas = dict[Layout, list[ir.Function]]


class CallGraph:
    """Covers the functions that the roots reach. `order` puts callees first, cycles aside.

    `with_lambdas` counts a lambda as reached where its closure is made.
    """

    def __init__(self, roots: Iterable[ir.Function], with_lambdas: bool = True) -> None:
        self.with_lambdas = with_lambdas
        self.callees: dict[ir.Function, list[ir.Function]] = {}
        self.order: list[ir.Function] = []
        self.closing_cycles: set[ir.Function] = set()  # at least one function of every cycle of calls
        self.path: set[ir.Function] = set()
        for root in roots:
            self.visit(root)

    def visit(self, function: ir.Function) -> None:
        if function in self.path:
            self.closing_cycles.add(function)
        if function in self.callees:
            return
        self.callees[function] = [call.function for call in function.calls()]
        self.path.add(function)
        for callee in self.callees[function]:
            self.visit(callee)
        for assignment in function.assignments():
            if self.with_lambdas and isinstance(assignment.operation, ir.Close):
                self.visit(assignment.operation.function)
        self.path.remove(function)
        self.order.append(function)

    def lambdas(self) -> Lambdas:
        """For each type of closure, the functions that one may hold."""
        found: Lambdas = {}
        for function in self.order:
            for assignment in function.assignments():
                if isinstance(assignment.operation, ir.Close):
                    found.setdefault(assignment.target.layout, []).append(assignment.operation.function)
        return {layout: list(dict.fromkeys(functions)) for layout, functions in found.items()}

    def leading_to(self, targets: Iterable[ir.Function]) -> set[ir.Function]:
        """The targets, and every function from which calls lead to one."""
        callers: dict[ir.Function, list[ir.Function]] = {}
        for caller, callees in self.callees.items():
            for callee in callees:
                callers.setdefault(callee, []).append(caller)
        found, pending = set(), list(targets)
        while pending:
            function = pending.pop()
            if function not in found:
                found.add(function)
                pending += callers.get(function, [])
        return found
