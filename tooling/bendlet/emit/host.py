"""The host's functions: plain C, plus calls of closures, threads and the way into the device."""

from bendlet.emit import closures, values
from bendlet.emit.functions import BlockWriter, declared, names
from bendlet.emit.values import braced
from bendlet.lower import ir
from bendlet.lower.layouts import Layout


class HostWriter(BlockWriter):
    def __init__(self, function: ir.Function, has_device: bool) -> None:
        super().__init__(function)
        self.has_device = has_device

    def statement(self, statement: ir.Statement) -> list[str]:
        if isinstance(statement, ir.Release):
            name, cell = statement.cell.name, values.cell_type(statement.cell.layout, statement.variant)
            return [f"if ({name}) FREE_CELL({name}, sizeof({cell}));"]
        return self.fork(statement) if isinstance(statement, ir.Fork) else super().statement(statement)

    def operation(self, assign: ir.Assign) -> str:
        operation = assign.operation
        operands = names(operation.operands)
        match operation:
            case ir.Call():
                return self.call(operation, operands)
            case ir.Apply([closure, argument]):
                code = f"({assign.target.layout.name} (*)(Closure *, {argument.layout.name}))"
                return f"({code}{closure.name}->code)({closure.name}, {argument.name})"
            case ir.Constant(_, tuple(codes), True):
                return self.constant_string(assign.target, codes)
            case ir.IsShared([value]):
                is_alone = values.counting("is_sole_owner", value.layout, value.name)
                return f"!IS_IMMEDIATE({value.name}) && !{is_alone}"
            case ir.Construct(_, variant, ir.Variable(cell, layout)):
                pointer = f"CELL({values.cell_type(layout, variant)}, {cell})"
                filled = "".join(f"{pointer}->f{place} = {each}, " for place, each in enumerate(operands))
                if not layout.shared:
                    return f"({filled}{cell})"
                return f"{cell} ? ({filled}{cell}) : {values.construct(layout, variant, operands)}"
        return super().operation(assign)

    def constant_string(self, target: ir.Variable, codes: tuple[int, ...]) -> str:
        layout, name = target.layout, self.own_name("cells", target)
        links = [f"(Box)&{name}[{place}]" for place in range(1, len(codes))]
        links.append(values.construct(layout, layout.variant("SNil"), []))
        cells = ", ".join(
            f"{{.f0 = {{{code}}}, .f1 = {link}}}" for code, link in zip(codes, links, strict=True)
        )
        cell = values.cell_type(layout, layout.variant("SCon"))
        self.support.append(f"static const {cell} {name}[{len(codes)}] = {{{cells}}};")
        return f"(Box){name}"

    def test(self, scrutinee: ir.Variable, arm: ir.Arm) -> str:
        if isinstance(arm.test, ir.Function):
            return f"{scrutinee.name}->code == (void (*)(void))enter_{arm.test.name}"
        return super().test(scrutinee, arm)

    def call(self, call: ir.Call, arguments: list[str]) -> str:
        prefix = "offload_" if call.bang and self.has_device else ""
        return f"{prefix}{call.function.name}({', '.join(arguments)})"

    def fork(self, fork: ir.Fork) -> list[str]:
        """Most forks are plain calls. The rest go through a function of their own, which offers the calls."""
        targets = [branch.target for branch in fork.branches]
        name = self.own_name("fork", targets[0])
        operands = list(dict.fromkeys(operand for call in fork.calls for operand in call.operands))
        self.support += self.fork_support(name, fork, operands)
        offered = [
            f"{name}_results results = {name}({', '.join(names(operands))});",
            *(f"{target.name} = results.{target.name};" for target in targets),
        ]
        in_order = [f"{branch.target.name} = {self.operation(branch)};" for branch in fork.branches]
        return [
            *(f"{declared(target)};" for target in targets),
            *braced("if (should_offer())", offered),
            *braced("else", in_order),
        ]

    def fork_support(self, name: str, fork: ir.Fork, operands: list[ir.Variable]) -> list[str]:
        targets = [branch.target for branch in fork.branches]
        lines = [f"typedef struct {{ {' '.join(f'{declared(each)};' for each in targets)} }} {name}_results;"]
        offers: list[str] = []
        finishes: list[str] = []
        for target, call in list(zip(targets, fork.calls, strict=True))[1:]:
            task = self.own_name("task", target)
            arguments = " ".join(f"{each.layout.name} a{place};" for place, each in enumerate(call.operands))
            lines.append(
                f"typedef struct {{ Task task; {arguments} {target.layout.name} result; }} {task}_type;"
            )
            made = self.call(call, [f"self->a{place}" for place in range(len(call.operands))])
            run = [f"{task}_type *self = ({task}_type *)task;", f"self->result = {made};"]
            lines += braced(f"static void run_{task}(Task *task)", run)
            members = ", ".join([f"{{.run = run_{task}}}", *names(call.operands)])
            offers[:0] = [f"{task}_type {task} = {{{members}}};", f"offer(&{task}.task);"]
            finishes += [f"finish(&{task}.task);", f"results.{target.name} = {task}.result;"]
        first = f"results.{targets[0].name} = {self.operation(fork.branches[0])};"
        header = f"OUT_OF_LINE {name}_results {name}({', '.join(map(declared, operands)) or 'void'})"
        return lines + braced(
            header, [f"{name}_results results;", *offers, first, *finishes, "return results;"]
        )


def closure_support(layout: Layout, function: ir.Function) -> list[str]:
    """The cell that holds a lambda's captured values, and the functions that make, enter and destroy it."""
    *captured, parameter = function.parameters
    name = function.name
    destroy = [
        *closures.drop_captured(function, "closure"),
        f"FREE_CELL(closure, sizeof({closures.cell_type(function)}));",
    ]
    enter = [
        *closures.take_apart(ir.Variable("closure", layout), function, captured),
        f"return {name}({', '.join(names(function.parameters))});",
    ]
    return [
        closures.cell_type_definition(function),
        *braced(f"static void destroy_{name}(Closure *closure)", destroy),
        *braced(
            f"static {function.result.name} enter_{name}(Closure *closure, {declared(parameter)})", enter
        ),
        *closures.close_function(function, f"(void (*)(void))enter_{name}", f"destroy_{name}"),
    ]
