"""A closure's cell, on either side: a header that says which lambda it is, then what it captured."""

from collections.abc import Sequence

from bendlet.emit import values
from bendlet.emit.datatypes import cell_definition
from bendlet.emit.values import braced
from bendlet.lower import ir


def captured(function: ir.Function) -> list[ir.Variable]:
    return function.parameters[:-1]


def cell_type(function: ir.Function) -> str:
    return f"{function.name}_closure"


def cell_type_definition(function: ir.Function) -> str:
    members = [f"{each.layout.name} {each.name};" for each in captured(function)]
    return cell_definition(cell_type(function), " ".join(["Closure header;", *members]))


def member(function: ir.Function, closure: str, variable: ir.Variable) -> str:
    return f"CELL({cell_type(function)}, {closure})->{variable.name}"


def close(function: ir.Function, operands: Sequence[str]) -> str:
    context = "CONTEXT " if operands else "CONTEXT_ALONE"
    return f"close_{function.name}({context}{', '.join(operands)})"


def close_function(function: ir.Function, entering: str, destroying: str) -> list[str]:
    held = captured(function)
    parameters = ", ".join(f"{each.layout.name} {each.name}" for each in held)
    context = "CONTEXT_PARAMETER " if held else "CONTEXT_PARAMETER_ALONE"
    members = [f"{{0, {entering}, {destroying}}}", *(each.name for each in held)]
    body = [*values.new_cell(cell_type(function), members), "return (ClosureRef)value;"]
    return braced(f"FUNCTION ClosureRef close_{function.name}({context}{parameters})", body)


def take_apart(closure: ir.Variable, function: ir.Function, into: list[ir.Variable]) -> list[str]:
    """Statements that move a closure's captured values into new variables, and give up its cell."""
    pairs = zip(into, captured(function), strict=True)
    contents = [(each.layout, each.name) for each in into]
    return [
        *(f"{new.layout.name} {new.name} = {member(function, closure.name, old)};" for new, old in pairs),
        *values.leave_cell(closure.layout, cell_type(function), contents, closure.name),
    ]


def drop_captured(function: ir.Function, closure: str) -> list[str]:
    return [
        line
        for each in captured(function)
        for line in values.drop(each.layout, member(function, closure, each))
    ]
