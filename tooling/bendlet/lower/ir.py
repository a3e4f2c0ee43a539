"""First-order code: no generics, no lambdas, and every operand a variable.

A match is always a whole body in Bend, so a function is a tree of blocks, and no two paths ever join.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import field

from bendlet.lower.layouts import Layout, Storage, Variant, identifier
from bendlet.records import node
from bendlet.resolve.core import display


@node
class Variable:
    name: str
    layout: Layout


@node
class Operation:
    """An operation consumes its operands, but for `Copy`, `Same`, `IsShared` and what a call lends."""

    operands: list[Variable]


@node
class Constant(Operation):
    """A number, the bits of an F32, or the code points of a String."""

    value: int | tuple[int, ...]
    is_static: bool = False  # a String that is only read, and lies in the program's own data


@node
class Construct(Operation):
    variant: Variant
    cell: Variable | None = None  # one that an arm has emptied, to fill again


@node
class Primitive(Operation):
    name: str


@node
class Call(Operation):
    function: Function
    bang: bool = False


@node
class Close(Operation):
    """A closure of a function over all its parameters but the last."""

    function: Function


@node
class Apply(Operation):
    """The operands are a closure and its argument."""


@node
class Copy(Operation):
    pass


@node
class Same(Operation):
    """Another name for a borrowed value."""


@node
class IsShared(Operation):
    """Whether a boxed value's cell has other owners."""


@node
class Assign:
    target: Variable
    operation: Operation


@node
class Fork:
    """Calls that may run at the same time."""

    branches: list[Assign]

    @property
    def calls(self) -> list[Call]:
        return [branch.operation for branch in self.branches if isinstance(branch.operation, Call)]


@node
class Drop:
    variable: Variable


@node
class Release:
    """Frees an emptied cell that this path does not fill again."""

    cell: Variable
    variant: Variant


Statement = Assign | Fork | Drop | Release


@node
class Return:
    operands: list[Variable]


@node
class Repeat:
    """A function's tail call of itself."""

    operands: list[Variable]


@node
class Arm:
    """The test is a variant or a closure's function, whose `fields` the arm takes out of the scrutinee.

    Or it is a number's bits, or none. `cell` keeps the scrutinee's cell, if nothing else owns it.
    """

    test: Variant | Function | int | None
    fields: list[Variable]
    body: Block
    cell: Variable | None = None


@node
class Switch:
    """The arms leave out no value that can occur, so a switch with none is never reached."""

    scrutinee: Variable
    arms: list[Arm]
    is_borrowed: bool = False  # the scrutinee stays whole, and its fields are borrowed too

    def cell_of(self, arm: Arm) -> Variant | None:
        """The arm's variant, if its values have a cell on the heap."""
        is_boxed = self.scrutinee.layout.storage == Storage.BOXED
        return arm.test if is_boxed and isinstance(arm.test, Variant) and not arm.test.is_immediate else None


Exit = Return | Repeat | Switch


@node
class Block:
    statements: list[Statement]
    exit: Exit

    def tail_call(self) -> Call | Apply | None:
        """The last statement's call, if the block returns its result. A `!` call is never one."""
        match self.statements[-1:], self.exit:
            case [Assign(target, Call(bang=False) | Apply() as call)], Return([result]):
                return call if result is target else None
        return None

    def walk(self) -> Iterator[Block]:
        pending = [self]
        while pending:
            block = pending.pop()
            yield block
            if isinstance(block.exit, Switch):
                pending += [arm.body for arm in reversed(block.exit.arms)]


@node
class Function:
    """`origin` names the def that it came from."""

    name: str
    origin: str
    parameters: list[Variable]
    result: Layout
    body: Block = field(default_factory=lambda: Block([], Return([])))

    @property
    def loops(self) -> bool:
        return any(isinstance(block.exit, Repeat) for block in self.body.walk())

    def forks(self) -> list[Fork]:
        return [statement for statement in self.statements() if isinstance(statement, Fork)]

    def statements(self) -> Iterator[Statement]:
        for block in self.body.walk():
            yield from block.statements

    def assignments(self) -> Iterator[Assign]:
        for statement in self.statements():
            yield from assignments_of(statement)

    def calls(self) -> list[Call]:
        return [each.operation for each in self.assignments() if isinstance(each.operation, Call)]


def assignments_of(statement: Statement) -> list[Assign]:
    if isinstance(statement, Fork):
        return statement.branches
    return [statement] if isinstance(statement, Assign) else []


class Names:
    """Makes variables and functions, each with a name of its own."""

    def __init__(self) -> None:
        self.numbers = itertools.count()

    def variable(self, name: str, layout: Layout) -> Variable:
        return Variable(identifier(name.lower(), next(self.numbers)), layout)

    def function(self, origin: str, parameters: list[Variable], result: Layout) -> Function:
        return Function(identifier(f"def_{display(origin)}", next(self.numbers)), origin, parameters, result)


@node
class Module:
    """`main` takes nothing. Its result is printed unless it `runs_io`.

    From the ownership pass on, devices have a program of their own, in which nothing is borrowed.
    """

    layouts: list[Layout]
    functions: list[Function]
    main: Function
    runs_io: bool
    names: Names
    device_main: Function | None = None
