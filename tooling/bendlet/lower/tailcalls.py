"""Turns each cycle of tail calls into a loop.

A function's tail call of itself is a `Repeat` from the start. Longer cycles come from `@unsafe` defs that
call each other, and from closures, as in every `do` block that ends in a recursive call. C compilers make
jumps of such calls only when the arguments and the result happen to suit them. So the functions of a cycle
become the arms of one function, whose parameter says which of them is to run next, and with what.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.layouts import Layout, Storage, Variant, flat_words

Node = TypeVar("Node")
NewVariable = Callable[[str, Layout], ir.Variable]


def merge_tail_cycles(module: ir.Module) -> None:
    """A tail call of a closure may lead to any lambda of its type, so that type stands between the two."""
    successors: dict[ir.Function | Layout, list[ir.Function | Layout]] = {}
    lambdas: dict[ir.Function, Layout] = {}
    for function in CallGraph([module.main]).order:
        tails = filter(None, (block.tail_call() for block in function.body.walk()))
        successors[function] = [
            each.function if isinstance(each, ir.Call) else each.operands[0].layout for each in tails
        ]
        for assignment in function.assignments():
            if isinstance(assignment.operation, ir.Close):
                lambdas[assignment.operation.function] = assignment.target.layout
    for function, layout in lambdas.items():
        successors.setdefault(layout, []).append(function)
    for component in components(successors):
        if len(component) > 1:
            cycle = Cycle(
                [each for each in component if isinstance(each, ir.Function)], lambdas, module.names.variable
            )
            module.layouts.append(cycle.state)
            module.functions.append(cycle.merged())


def components(successors: Mapping[Node, list[Node]]) -> list[list[Node]]:
    """The strongly connected components of a graph, by Tarjan's algorithm."""
    found: list[list[Node]] = []
    stack: list[Node] = []
    places: dict[Node, int | None] = {}  # on the stack; None once in a component

    def visit(node: Node) -> int:
        """The lowest place on the stack that the node leads to."""
        place = lowest = places[node] = len(stack)
        stack.append(node)
        for successor in successors.get(node, []):
            reached = places[successor] if successor in places else visit(successor)
            lowest = lowest if reached is None else min(lowest, reached)
        if lowest == place:
            found.append(stack[place:])
            places.update(dict.fromkeys(stack[place:]))
            del stack[place:]
        return lowest

    for node in successors:
        if node not in places:
            visit(node)
    return found


class Cycle:
    """The state has a variant for each function, which holds its arguments."""

    def __init__(
        self, functions: list[ir.Function], lambdas: dict[ir.Function, Layout], new_variable: NewVariable
    ) -> None:
        self.lambdas = lambdas
        self.new_variable = new_variable
        self.variants = {
            function: Variant(function.name, tag, [each.layout for each in function.parameters])
            for tag, function in enumerate(functions)
        }
        first = functions[0]
        state = self.state = Layout(f"T_{first.name}_state", "a tail call's arguments", Storage.ENUM, 1)
        state.variants = list(self.variants.values())
        if state.contents:
            state.storage, state.words = Storage.FLAT, flat_words(state.variants)
            state.owns_heap = any(each.owns_heap for each in state.contents)
        self.loop = ir.Function(
            f"{first.name}_loop", first.origin, [new_variable("next", state)], first.result
        )

    def merged(self) -> ir.Function:
        """Move each function's body into the loop, and leave it a call of the loop."""
        arms = []
        for function, variant in self.variants.items():
            for block in list(function.body.walk()):
                self.redirect(block, function)
            arms.append(ir.Arm(variant, function.parameters, function.body))
            entry, result = self.entry(function, function.parameters), self.new_variable("t", function.result)
            call = ir.Assign(result, ir.Call([entry.target], self.loop))
            function.body = ir.Block([entry, call], ir.Return([result]))
        self.loop.body = ir.Block([], ir.Switch(self.loop.parameters[0], arms))
        return self.loop

    def entry(self, function: ir.Function, arguments: list[ir.Variable]) -> ir.Assign:
        state = self.new_variable("next", self.state)
        return ir.Assign(state, ir.Construct(list(arguments), self.variants[function]))

    def jump(
        self, before: list[ir.Statement], function: ir.Function, arguments: list[ir.Variable]
    ) -> ir.Block:
        entry = self.entry(function, arguments)
        return ir.Block([*before, entry], ir.Repeat([entry.target]))

    def redirect(self, block: ir.Block, owner: ir.Function) -> None:
        call, before = block.tail_call(), block.statements[:-1]
        if isinstance(block.exit, ir.Repeat):
            new = self.jump(block.statements, owner, block.exit.operands)
        elif isinstance(call, ir.Call) and call.function in self.variants:
            new = self.jump(before, call.function, call.operands)
        elif isinstance(call, ir.Apply) and (arms := self.lambda_arms(*call.operands)):
            other = ir.Arm(None, [], ir.Block(block.statements[-1:], block.exit))
            new = ir.Block(before, ir.Switch(call.operands[0], [*arms, other]))
        else:
            return
        block.statements, block.exit = new.statements, new.exit

    def lambda_arms(self, closure: ir.Variable, argument: ir.Variable) -> list[ir.Arm]:
        arms = []
        for function in self.variants:
            if self.lambdas.get(function) is closure.layout:
                captured = [self.new_variable("held", each.layout) for each in function.parameters[:-1]]
                arms.append(ir.Arm(function, captured, self.jump([], function, [*captured, argument])))
        return arms
