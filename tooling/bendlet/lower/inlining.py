"""Inlines the small functions that end by building a value.

A match cannot look at a computed value, so Bend programs take a cell apart in one def and build its successor
in a helper. The cell can be used again only if both are in one function. Likewise, a def that only gives a
String is replaced by that literal, so that it need not be built. All other inlining is the C compiler's.
"""

from dataclasses import replace

from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.layouts import Variant

MOST_STATEMENTS = 40


def inline_builders(module: ir.Module) -> None:
    graph = CallGraph([module.main])
    builds: dict[ir.Function, set[Variant]] = {}
    for function in graph.order:
        for statement in function.statements():
            match statement:
                case ir.Assign(_, ir.Call(_, callee, False) as call):
                    statement.operation = literal_of(callee) or call
        inline_tails(function.body, set(), builds, module.names)
        size = sum(1 + len(block.statements) for block in function.body.walk())
        if size <= MOST_STATEMENTS and function not in graph.closing_cycles and not function.loops:
            built = (each.operation for each in function.assignments() if each.target.layout.owns_heap)
            builds[function] = {each.variant for each in built if isinstance(each, ir.Construct)}


def literal_of(function: ir.Function) -> ir.Constant | None:
    match function.parameters, function.body:
        case [], ir.Block([ir.Assign(_, ir.Constant(_, tuple()) as literal)], ir.Return()):
            return literal
    return None


def inline_tails(
    block: ir.Block, emptied: set[Variant], builds: dict[ir.Function, set[Variant]], names: ir.Names
) -> None:
    if isinstance(block.exit, ir.Switch):
        for arm in block.exit.arms:
            inline_tails(arm.body, emptied | set(filter(None, [block.exit.cell_of(arm)])), builds, names)
    elif isinstance(call := block.tail_call(), ir.Call) and emptied & builds.get(call.function, set()):
        owning = [each for each in call.operands if each.layout.owns_heap]
        if len(set(owning)) < len(owning):  # a match would take apart what its arms still need
            return
        body = renamed(
            call.function.body, dict(zip(call.function.parameters, call.operands, strict=True)), names
        )
        block.statements, block.exit = block.statements[:-1] + body.statements, body.exit


def renamed(block: ir.Block, known: dict[ir.Variable, ir.Variable], names: ir.Names) -> ir.Block:
    """A copy with new variables. `known` has those that are set outside it."""

    def new(variable: ir.Variable) -> ir.Variable:
        known[variable] = names.variable(variable.name, variable.layout)
        return known[variable]

    def assignment(old: ir.Assign) -> ir.Assign:
        operation = replace(old.operation, operands=[known[each] for each in old.operation.operands])
        return ir.Assign(new(old.target), operation)

    statements: list[ir.Statement] = []
    for statement in block.statements:
        copies = list(map(assignment, ir.assignments_of(statement)))
        statements.append(ir.Fork(copies) if isinstance(statement, ir.Fork) else copies[0])
    if not isinstance(block.exit, ir.Switch):
        return ir.Block(statements, type(block.exit)([known[each] for each in block.exit.operands]))
    arms = [
        ir.Arm(arm.test, list(map(new, arm.fields)), renamed(arm.body, known, names))
        for arm in block.exit.arms
    ]
    return ir.Block(statements, ir.Switch(known[block.exit.scrutinee], arms))
