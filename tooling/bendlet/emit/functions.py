"""Functions as plain C, which is also OpenCL C as long as they neither recurse, fork nor touch the heap.

The host and the kernel each extend `BlockWriter` with their own way to do those things.
"""

from collections.abc import Sequence

from bendlet.emit import values
from bendlet.emit.primitives import ARRAY_READS, TEMPLATES
from bendlet.emit.values import braced
from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.layouts import Layout, Variant
from bendlet.resolve.program import BASE_PRIVATE

# A function of at most this many statements, counting those it inlines, is always inlined. Left to
# themselves, C compilers keep out of line some small functions that pass records, and the records then live
# in memory.
INLINE_STATEMENTS = 120


def names(variables: Sequence[ir.Variable]) -> list[str]:
    return [variable.name for variable in variables]


def declared(variable: ir.Variable) -> str:
    return f"{variable.layout.name} {variable.name}"


def primitive_name(primitive: ir.Primitive) -> str:
    return primitive.name.removeprefix(BASE_PRIVATE)


def primitive_expression(primitive: ir.Primitive, result: Layout) -> str:
    name, operands = primitive_name(primitive), names(primitive.operands)
    if name not in ARRAY_READS:
        return TEMPLATES[name].format(*operands, result=result.name)
    read = ARRAY_READS[name].format(*operands, array=primitive.operands[0].layout.name)
    return values.construct(result, result.variant("Tuple"), [operands[0], read])


def choose_inlined(graph: CallGraph) -> set[ir.Function]:
    sizes: dict[ir.Function, int] = {}
    for function in graph.order:
        is_straight = not function.loops and not function.forks()
        if is_straight and all(callee in sizes for callee in graph.callees[function]):
            own = sum(1 + len(block.statements) for block in function.body.walk())
            size = own + sum(sizes[callee] for callee in graph.callees[function])
            if size <= INLINE_STATEMENTS and not any(call.bang for call in function.calls()):
                sizes[function] = size
    return set(sizes)


class BlockWriter:
    leading_parameters: Sequence[str] = ()
    leading_arguments: Sequence[str] = ()

    def __init__(self, function: ir.Function) -> None:
        self.function = function

    def header(self, qualifier: str, name: str = "") -> str:
        function = self.function
        parameters = ", ".join([*self.leading_parameters, *map(declared, function.parameters)])
        return f"{qualifier} {function.result.name} {name or function.name}({parameters or 'void'})"

    def definition(self, qualifier: str) -> list[str]:
        return braced(self.header(qualifier), self.body())

    def body(self) -> list[str]:
        lines = self.block(self.function.body)
        return braced("for (;;)", lines) if self.function.loops else lines

    def block(self, block: ir.Block) -> list[str]:
        lines = [line for statement in block.statements for line in self.statement(statement)]
        return lines + self.exit(block.exit)

    def statement(self, statement: ir.Statement) -> list[str]:
        if isinstance(statement, ir.Drop):
            return values.drop(statement.variable.layout, statement.variable.name)
        assert isinstance(statement, ir.Assign)
        return [f"{declared(statement.target)} = {self.operation(statement)};"]

    def operation(self, assign: ir.Assign) -> str:
        layout, operation = assign.target.layout, assign.operation
        operands = names(operation.operands)
        match operation:
            case ir.Constant(_, int(value)):
                return f"f32_from_bits({value:#x}u)" if layout.name == "f32" else f"{value}u"
            case ir.Construct(_, variant):
                return values.construct(layout, variant, operands)
            case ir.Primitive():
                return primitive_expression(operation, layout)
            case ir.Call(_, function):
                return f"{function.name}({', '.join([*self.leading_arguments, *operands])})"
        assert isinstance(operation, ir.Copy)
        return values.copy(layout, operands[0])

    def exit(self, exit: ir.Exit) -> list[str]:
        if isinstance(exit, ir.Switch):
            return self.switch(exit)
        if isinstance(exit, ir.Return):
            return [f"return {exit.operands[0].name};"]
        pairs = zip(self.function.parameters, exit.operands, strict=True)
        changed = [(parameter, operand) for parameter, operand in pairs if parameter is not operand]
        return [
            *(f"{declared(parameter)}_next = {operand.name};" for parameter, operand in changed),
            *(f"{parameter.name} = {parameter.name}_next;" for parameter, _ in changed),
            "continue;",
        ]

    def switch(self, switch: ir.Switch) -> list[str]:
        """Every arm leaves the function, so the longest needs no braces. That keeps long chains shallow."""
        if not switch.arms:
            return self.unreachable()
        scrutinee = switch.scrutinee
        arms = [(self.test(scrutinee, arm), self.arm(scrutinee, arm)) for arm in switch.arms]
        if switch.arms[-1].test is None and len(arms) == 2 and len(arms[0][1]) > len(arms[1][1]):
            arms = [(f"!({arms[0][0]})", arms[1][1]), arms[0]]
        elif switch.arms[-1].test is not None:
            arms.append(arms.pop(max(range(len(arms)), key=lambda place: (len(arms[place][1]), place))))
        return [line for test, body in arms[:-1] for line in braced(f"if ({test})", body)] + arms[-1][1]

    def unreachable(self) -> list[str]:
        return ["fail_stop();"]

    def test(self, scrutinee: ir.Variable, arm: ir.Arm) -> str:
        if isinstance(arm.test, Variant):
            return f"{values.tag(scrutinee.layout, scrutinee.name)} == {arm.test.tag}"
        bits = f"f32_to_bits({scrutinee.name})" if scrutinee.layout.name == "f32" else scrutinee.name
        return f"{bits} == {arm.test}u"

    def arm(self, scrutinee: ir.Variable, arm: ir.Arm) -> list[str]:
        if not isinstance(arm.test, Variant):
            return self.block(arm.body)
        return values.take_apart(scrutinee.layout, arm.test, scrutinee.name, names(arm.fields)) + self.block(
            arm.body
        )
