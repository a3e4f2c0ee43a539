"""Frees each value where it is last needed.

Every variable owns its value, and every operation consumes its operands. So a use that is not the last takes
a copy, and a value that some path never uses is dropped where that path begins. Copying a heap value only
counts a reference, and only the layouts that are ever copied get a count.
"""

import itertools
from collections.abc import Iterable, Iterator

from bendlet.lower import ir
from bendlet.lower.layouts import Layout, Storage, Variant

Live = dict[ir.Variable, None]
"""A set that keeps its order, so that the emitted C is the same on every run."""


def add_ownership(module: ir.Module) -> None:
    numbers = itertools.count()
    for function in module.functions:
        live = own_block(function.body, numbers)
        function.body.statements[:0] = drops(function.parameters, live)
    mark_shared(module)


def drops(variables: Iterable[ir.Variable], live: Live) -> list[ir.Statement]:
    return [ir.Drop(each) for each in variables if each.layout.owns_heap and each not in live]


def own_block(block: ir.Block, numbers: Iterator[int]) -> Live:
    """Rewrite a block from its end, and return the heap variables that it consumes."""
    live: Live = {}
    backwards: list[ir.Statement] = []

    def consume(operands: list[ir.Variable]) -> None:
        for place, operand in enumerate(operands):
            if operand in live:
                operands[place] = ir.Variable(f"copy{next(numbers)}", operand.layout)
                backwards.append(ir.Assign(operands[place], ir.Copy([operand])))
            elif operand.layout.owns_heap:
                live[operand] = None

    if isinstance(block.exit, ir.Switch):
        live.update(own_switch(block.exit, numbers))
    else:
        consume(block.exit.operands)
    for statement in reversed(block.statements):
        assignments = ir.assignments_of(statement)
        backwards += drops([each.target for each in assignments], live)
        backwards.append(statement)
        for assignment in assignments:
            live.pop(assignment.target, None)
            consume(assignment.operation.operands)
    block.statements = backwards[::-1]
    return live


def own_switch(switch: ir.Switch, numbers: Iterator[int]) -> Live:
    needs = [own_block(arm.body, numbers) for arm in switch.arms]
    live: Live = {switch.scrutinee: None} if switch.scrutinee.layout.owns_heap else {}
    for arm, needed in zip(switch.arms, needs, strict=True):
        live.update((each, None) for each in needed if each not in arm.fields)
    for arm, needed in zip(switch.arms, needs, strict=True):
        if isinstance(arm.test, Variant | ir.Function):
            needed[switch.scrutinee] = None  # taking it apart has consumed it
        arm.body.statements[:0] = drops([*arm.fields, *live], needed)
    return live


def mark_shared(module: ir.Module) -> None:
    pending: list[Layout] = []
    captures: dict[Layout, list[Layout]] = {}
    for function in module.functions:
        for assignment in function.assignments():
            operation, layout = assignment.operation, assignment.target.layout
            if isinstance(operation, ir.Copy):
                pending.append(layout)
            elif isinstance(operation, ir.Close):
                captures.setdefault(layout, []).extend(each.layout for each in operation.operands)
            elif isinstance(operation, ir.Primitive) and operation.name in ("Array.new", "Array.get"):
                array = layout if layout.storage == Storage.ARRAY else operation.operands[0].layout
                pending += array.parts
    while pending:
        layout = pending.pop()
        if layout.owns_heap and not layout.shared:
            layout.shared = True
            pending += layout.contents + captures.get(layout, [])
