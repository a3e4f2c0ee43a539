"""Finds signed shifts.

Bend has no signed integers, so a program that keeps two's-complement numbers in a U32 has to build the shift
that copies the sign bit out of three unsigned operations. Processors have it as one instruction, but C
compilers do not see it in either of the usual spellings. With `sign` for 2^31:

    ((x + sign) >> count) - (sign >> count)        where - and .^. do as well as that +
    ((x >> count) .^. (sign >> count)) - (sign >> count)
"""

from bendlet.lower import ir

SIGN = 1 << 31
SIGNED_SHIFT = "_shift_signed"


def fuse_signed_shifts(function: ir.Function) -> None:
    """The operations that this leaves unused have no effects, and the C compiler removes them."""
    values = Values(function)
    for assignment in function.assignments():
        for minuend, subtrahend in values.operands(assignment.target, "U32.sub"):
            for value, count in values.biased_shifts(minuend):
                if values.is_shifted_sign(subtrahend, count):
                    assignment.operation = ir.Primitive([value, count], SIGNED_SHIFT)


class Values:
    """How each variable of a function was computed."""

    def __init__(self, function: ir.Function) -> None:
        self.operations = {each.target: each.operation for each in function.assignments()}

    def operands(self, variable: ir.Variable, *primitives: str) -> list[list[ir.Variable]]:
        """The operands, in each order that means the same, if the variable comes from one of these."""
        operation = self.operations.get(variable)
        if not isinstance(operation, ir.Primitive) or operation.name not in primitives:
            return []
        commutes = operation.name in ("U32.add", "U32.xor")
        return [operation.operands, operation.operands[::-1]] if commutes else [operation.operands]

    def constant(self, variable: ir.Variable) -> int | None:
        match self.operations.get(variable):
            case ir.Constant(_, int(value)):
                return value
        return None

    def is_shifted_sign(self, variable: ir.Variable, count: ir.Variable) -> bool:
        known = self.constant(count)
        if known is not None and self.constant(variable) == SIGN >> known:
            return True
        return any(
            self.constant(value) == SIGN
            and (by is count or (known is not None and self.constant(by) == known))
            for value, by in self.operands(variable, "U32.shrn")
        )

    def biased_shifts(self, variable: ir.Variable) -> list[tuple[ir.Variable, ir.Variable]]:
        """Each value and count for which the variable is the signed shift plus `sign >> count`."""
        biased_before = [
            (value, count)
            for biased, count in self.operands(variable, "U32.shrn")
            for value, bias in self.operands(biased, "U32.add", "U32.sub", "U32.xor")
            if self.constant(bias) == SIGN
        ]
        biased_after = [
            (value, count)
            for shifted, bias in self.operands(variable, "U32.xor")
            for value, count in self.operands(shifted, "U32.shrn")
            if self.is_shifted_sign(bias, count)
        ]
        return biased_before + biased_after
