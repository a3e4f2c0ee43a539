"""Cheaper calls for recursive functions, whose cost C compilers cannot inline away.

Such a function is written in two parts. The first is always inlined: it runs the opening tests and any base
case they lead to, so that the leaves of a recursion cost no call. The second takes small records field by
field, since a record passed whole is packed into registers and unpacked again on every call.
"""

from collections.abc import Callable

from bendlet.emit import values
from bendlet.emit.functions import BlockWriter, declared
from bendlet.emit.values import braced
from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.layouts import Layout, Storage, Variant

SPREAD_WORDS = 4
BASE_CASE_STATEMENTS = 12
OPENING_TESTS = 4


def is_split(function: ir.Function, graph: CallGraph) -> bool:
    """A function that forks gains only where it walks a tree, half of whose calls are on leaves."""
    exit = function.body.exit
    walks_cells = isinstance(exit, ir.Switch) and exit.scrutinee.layout.storage == Storage.BOXED
    return function in graph.callees[function] and (walks_cells or not function.forks())


def is_spread(layout: Layout) -> bool:
    return layout.storage == Storage.FLAT and len(layout.variants) == 1 and layout.words <= SPREAD_WORDS


def spread(layout: Layout, value: str) -> list[tuple[Layout, str]]:
    """The scalars that a value is passed as, each with the expression that reads it."""
    if not is_spread(layout):
        return [(layout, value)]
    (variant,) = layout.variants
    fields = enumerate(variant.fields)
    return [
        part for place, each in fields for part in spread(each, values.field(layout, variant, value, place))
    ]


def part_name(expression: str) -> str:
    return expression.replace(".", "_")


def split_definition(writer: BlockWriter, is_inlined: Callable[[ir.Function], bool]) -> list[str]:
    function = writer.function
    name = f"{function.name}_rest"
    parts = [part for parameter in function.parameters for part in spread(parameter.layout, parameter.name)]
    parameters = ", ".join(f"{layout.name} {part_name(part)}" for layout, part in parts) or "void"
    gathering = []
    for parameter in function.parameters:
        if is_spread(parameter.layout):
            own_parts = spread(parameter.layout, parameter.name)
            gathering += [
                f"{declared(parameter)};",
                *(f"{part} = {part_name(part)};" for _, part in own_parts),
            ]
    call = f"return {name}({', '.join(part for _, part in parts)});"
    return [
        *braced(f"static inline {function.result.name} {name}({parameters})", gathering + writer.body()),
        *braced(writer.header("INLINE"), OpeningWriter(function, call, is_inlined).block(function.body)),
    ]


class OpeningWriter(BlockWriter):
    """Writes the tests that open a function. Wherever real work starts, it writes `call` instead."""

    def __init__(self, function: ir.Function, call: str, is_inlined: Callable[[ir.Function], bool]) -> None:
        super().__init__(function)
        self.call = call
        self.is_inlined = is_inlined
        self.tests_left = OPENING_TESTS

    def block(self, block: ir.Block) -> list[str]:
        exit = block.exit
        if isinstance(exit, ir.Return) and len(block.statements) <= BASE_CASE_STATEMENTS:
            return super().block(block) if all(map(self.is_cheap, block.statements)) else [self.call]
        if not isinstance(exit, ir.Switch) or block.statements:
            return [self.call]
        if exit.is_borrowed or exit.scrutinee.layout.owns_heap:
            return self.leaves(exit)
        self.tests_left -= len(exit.arms) - 1
        return self.switch(exit) if self.tests_left >= 0 else [self.call]

    def leaves(self, switch: ir.Switch) -> list[str]:
        """Only the arms for values with no cell: one test tells them from the rest, and consumes nothing."""
        scrutinee, lines = switch.scrutinee, []
        for arm in switch.arms if scrutinee.layout.storage == Storage.BOXED else ():
            if isinstance(arm.test, Variant) and arm.test.is_immediate:
                lines += braced(f"if ({self.test(scrutinee, arm)})", self.arm(switch, arm))
        return [*(braced(f"if (IS_IMMEDIATE({scrutinee.name}))", lines) if lines else []), self.call]

    def is_cheap(self, statement: ir.Statement) -> bool:
        match statement:
            case ir.Assign(_, ir.Call(_, callee, bang)):
                return self.is_inlined(callee) and not bang
            case ir.Assign(target, ir.Constant() | ir.Construct() | ir.Primitive()):
                return not target.layout.owns_heap
        return False
