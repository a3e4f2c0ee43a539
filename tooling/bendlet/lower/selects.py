"""Turns a match that only chooses between two whole numbers into arithmetic.

Bend has no `if`, so programs count and choose with small defs that match on a Bool. C compilers turn several
of those in a row into branches, which the processor then mispredicts.
"""

from bendlet.lower import ir
from bendlet.lower.layouts import Storage, Variant

SELECTS = {"u32": "_select", "u64": "_select_nat"}


def make_selects(module: ir.Module) -> None:
    for function in module.functions:
        if function.result.name not in SELECTS:
            continue
        for block in function.body.walk():
            if isinstance(block.exit, ir.Switch) and (arms := two_plain_arms(block.exit)):
                chosen = [arm.body.exit.operands[0] for arm in arms if isinstance(arm.body.exit, ir.Return)]
                select = ir.Primitive([block.exit.scrutinee, *chosen], SELECTS[function.result.name])
                result = module.names.variable("chosen", function.result)
                block.statements += [
                    *arms[0].body.statements,
                    *arms[1].body.statements,
                    ir.Assign(result, select),
                ]
                block.exit = ir.Return([result])


def two_plain_arms(switch: ir.Switch) -> list[ir.Arm]:
    """The arms for the tags 1 and 0, if each just gives a variable or a constant."""
    layout = switch.scrutinee.layout
    if layout.storage != Storage.ENUM or len(layout.variants) != 2 or len(switch.arms) != 2:
        return []
    for arm in switch.arms:
        are_constants = (
            isinstance(each, ir.Assign) and isinstance(each.operation, ir.Constant)
            for each in arm.body.statements
        )
        if not (isinstance(arm.body.exit, ir.Return) and all(are_constants)):
            return []
    first = switch.arms[0].test
    return switch.arms if isinstance(first, Variant) and first.tag == 1 else switch.arms[::-1]
