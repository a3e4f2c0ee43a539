"""Functions as plain C, which is also the kernel's language as long as they neither recurse nor fork.

The host and the kernel each extend `BlockWriter` with their own way to do those things.
"""

from collections.abc import Iterable, Sequence

from bendlet.emit import closures, values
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


def choose_inlined(graph: CallGraph, most_statements: int = INLINE_STATEMENTS) -> set[ir.Function]:
    sizes: dict[ir.Function, int] = {}
    for function in graph.order:
        is_straight = not function.loops and not function.forks()
        if is_straight and all(callee in sizes for callee in graph.callees[function]):
            own = sum(1 + len(block.statements) for block in function.body.walk())
            size = own + sum(sizes[callee] for callee in graph.callees[function])
            if size <= most_statements and not any(call.bang for call in function.calls()):
                sizes[function] = size
    return set(sizes)


class BlockWriter:
    """`support` collects the declarations that must stand before the function itself."""

    leading_parameters: Sequence[str] = ()
    leading_arguments: Sequence[str] = ()

    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.support: list[str] = []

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
            case ir.Constant(_, tuple(codes)):
                return self.string(assign.target, codes)
            case ir.Close(_, function):
                return closures.close(function, operands)
            case ir.Construct(_, variant):
                return values.construct(layout, variant, operands)
            case ir.Primitive():
                return primitive_expression(operation, layout)
            case ir.Call(_, function):
                return f"{function.name}({', '.join([*self.leading_arguments, *operands])})"
            case ir.Same():
                return operands[0]
        assert isinstance(operation, ir.Copy)
        return values.copy(layout, operands[0])

    def string(self, target: ir.Variable, codes: tuple[int, ...]) -> str:
        if not codes:
            return values.construct(target.layout, target.layout.variant("SNil"), [])
        name = self.own_name("codes", target)
        self.support.append(f"CONSTANT_DATA u32 {name}[] = {{{', '.join(map(str, codes))}}};")
        return f"string_literal(CONTEXT {name}, {len(codes)})"

    def own_name(self, kind: str, variable: ir.Variable) -> str:
        """For a declaration in `support`. The variants of a function have the same variables."""
        return f"{kind}_{variable.name}_{self.function.name}"

    def exit(self, exit: ir.Exit) -> list[str]:
        if isinstance(exit, ir.Switch):
            return self.switch(exit)
        if isinstance(exit, ir.Return):
            return [f"return {exit.operands[0].name};"]
        return self.repeat(exit.operands)

    def repeat(self, operands: list[ir.Variable]) -> list[str]:
        pairs = zip(self.function.parameters, operands, strict=True)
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
        arms = [(self.test(scrutinee, arm), self.arm(switch, arm)) for arm in switch.arms]
        if switch.arms[-1].test is None and len(arms) == 2 and len(arms[0][1]) > len(arms[1][1]):
            arms = [(f"!({arms[0][0]})", arms[1][1]), arms[0]]
        elif switch.arms[-1].test is not None:
            arms.append(arms.pop(max(range(len(arms)), key=lambda place: (len(arms[place][1]), place))))
        return [line for test, body in arms[:-1] for line in braced(f"if ({test})", body)] + arms[-1][1]

    def unreachable(self) -> list[str]:
        return ["fail_stop();"]

    def test(self, scrutinee: ir.Variable, arm: ir.Arm) -> str:
        if isinstance(arm.test, Variant):
            return values.is_variant(scrutinee.layout, arm.test, scrutinee.name)
        bits = f"f32_to_bits({scrutinee.name})" if scrutinee.layout.name == "f32" else scrutinee.name
        return f"{bits} == {arm.test}u"

    def arm(self, switch: ir.Switch, arm: ir.Arm) -> list[str]:
        scrutinee = switch.scrutinee
        if switch.is_borrowed and isinstance(arm.test, Variant):
            return values.read_fields(
                scrutinee.layout, arm.test, scrutinee.name, names(arm.fields)
            ) + self.block(arm.body)
        return self.take_apart(scrutinee, arm) + self.block(arm.body)

    def take_apart(self, scrutinee: ir.Variable, arm: ir.Arm) -> list[str]:
        if isinstance(arm.test, Variant):
            kept = arm.cell.name if arm.cell else ""
            return values.take_apart(scrutinee.layout, arm.test, scrutinee.name, names(arm.fields), kept)
        if isinstance(arm.test, ir.Function):
            return closures.take_apart(scrutinee, arm.test, arm.fields)
        return []


def string_literal_function(functions: Iterable[ir.Function], qualifier: str) -> list[str]:
    """What makes a String from its code points, if these functions need it."""
    for function in functions:
        for assignment in function.assignments():
            match assignment.operation:
                case ir.Constant(_, tuple()):
                    return string_builder(assignment.target.layout, qualifier)
    return []


def string_builder(layout: Layout, qualifier: str) -> list[str]:
    cons = layout.variant("SCon")
    character = values.construct(cons.fields[0], cons.fields[0].variants[0], ["codes[length]"])
    body = [
        f"Box string = {values.construct(layout, layout.variant('SNil'), [])};",
        f"while (length--) string = {values.construct(layout, cons, [character, 'string'])};",
        "return string;",
    ]
    return braced(f"{qualifier} Box string_literal(CONTEXT_PARAMETER CONSTANT u32 *codes, u64 length)", body)
