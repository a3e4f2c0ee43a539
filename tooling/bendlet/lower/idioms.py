"""Rewrites two idioms of integer code that C compilers leave slower than they need be.

*A signed shift.* Bend has no signed integers, so a program that keeps two's-complement numbers in a U32
builds the shift that copies the sign bit out of three unsigned operations. Processors have it as one
instruction. With `sign` for 2^31, the usual spellings are:

    ((x + sign) >> count) - (sign >> count)        where - and .^. do as well as that +
    ((x >> count) .^. (sign >> count)) - (sign >> count)

*A comparison as a number.* Code without branches counts and masks with `Bool.to_u32(a < b)`. That is the
borrow of a subtraction, which is quicker to get than a flag is to set and widen.
"""

from bendlet.lower import ir

SIGN = 1 << 31
# The primitive for each comparison, and whether it takes the operands in reverse.
BORROWS = {
    "U32.is_lt": ("_below", False),
    "U32.is_le": ("_not_above", False),
    "U32.is_gt": ("_below", True),
    "U32.is_ge": ("_not_above", True),
}


def rewrite_idioms(module: ir.Module) -> None:
    """The operations that this leaves unused have no effects, and the C compiler removes them."""
    for function in module.functions:
        values = Values(function)
        for assignment in function.assignments():
            target = assignment.target
            assignment.operation = (
                values.as_signed_shift(target) or values.as_borrow(target) or assignment.operation
            )


class Values:
    """How each variable of a function was computed."""

    def __init__(self, function: ir.Function) -> None:
        self.operations = {each.target: each.operation for each in function.assignments()}

    def as_signed_shift(self, variable: ir.Variable) -> ir.Primitive | None:
        for minuend, subtrahend in self.operands(variable, "U32.sub"):
            for value, count in self.biased_shifts(minuend):
                if self.is_shifted_sign(subtrahend, count):
                    return ir.Primitive([value, count], "_shift_signed")
        return None

    def as_borrow(self, variable: ir.Variable) -> ir.Primitive | None:
        for (condition,) in self.operands(variable, "Bool.to_u32"):
            for comparison, (name, swaps) in BORROWS.items():
                for left, right in self.operands(condition, comparison):
                    return ir.Primitive([right, left] if swaps else [left, right], name)
        return None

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
