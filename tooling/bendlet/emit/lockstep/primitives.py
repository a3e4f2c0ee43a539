"""Primitives on vectors. One with no template here runs its scalar C, lane by lane."""

from bendlet.emit.lockstep.code import Region
from bendlet.emit.lockstep.words import Row, Word
from bendlet.emit.primitives import COMPARISONS, TEMPLATES
from bendlet.lower.layouts import Layout, Storage

MASKS = {
    **{f"U32.{name}": f"(V)({{0}} {sign} {{1}})" for name, sign in COMPARISONS.items()},
    **{f"F32.{name}": f"(V)((Floats){{0}} {sign} (Floats){{1}})" for name, sign in COMPARISONS.items()},
    "Nat.is_eq": "nats_equal({0}, {1})",
    "Nat.is_ne": "~nats_equal({0}, {1})",
    "Nat.is_lt": "nats_below({0}, {1})",
    "Nat.is_le": "~nats_below({1}, {0})",
    "Nat.is_gt": "nats_below({1}, {0})",
    "Nat.is_ge": "~nats_below({0}, {1})",
    "_below": "(V)({0} < {1})",
    "_not_above": "(V)({0} <= {1})",
}
SAME_AS_SCALAR = (
    *("Bool.not", "Bool.and", "Bool.or", "Bool.xor"),
    *(f"U32.{name}" for name in ("add", "sub", "mul", "and", "or", "xor", "not", "inc", "shl", "shr")),
)
FLOAT_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
VECTORS = {
    **{name: TEMPLATES[name] for name in SAME_AS_SCALAR},
    **{f"F32.{name}": f"(V)((Floats){{0}} {sign} (Floats){{1}})" for name, sign in FLOAT_SIGNS.items()},
    "Nat.add": "nats_add({mask}, {0}, {1})",
    "Nat.sub": "pick_nat(nats_below({1}, {0}), nats_minus({0}, {1}), splat_nat(0))",
    "Nat.min": "pick_nat(nats_below({0}, {1}), {0}, {1})",
    "Nat.max": "pick_nat(nats_below({0}, {1}), {1}, {0})",
    "U32.div": "divide({0}, {1})",
    "U32.mod": "{0} - divide({0}, {1}) * {1}",
    "U32.shln": "({0} << ({1}.low & 31)) & is_shift({1})",
    "U32.shrn": "({0} >> ({1}.low & 31)) & is_shift({1})",
    "_shift_signed": "(V)((Signed){0} >> (Signed)({1}.low & 31)) & is_shift({1})",
    "_select": "pick(-{0}, {1}, {2})",
    "_select_nat": "pick_nat(-{0}, {1}, {2})",
    "U32.min": "pick((V)({0} < {1}), {0}, {1})",
    "U32.max": "pick((V)({0} < {1}), {1}, {0})",
    "U32.to_nat": "(Nats){{{0}}}",
    "U32.from_nat": "{0}.low",
    "U32.to_f32": "(V)__builtin_convertvector({0}, Floats)",
    "F32.min": "pick((V)((Floats){0} < (Floats){1}), {0}, {1})",
    "F32.max": "pick((V)((Floats){0} < (Floats){1}), {1}, {0})",
    "F32.neg": "{0} ^ 0x80000000u",
    "F32.abs": "{0} & 0x7FFFFFFFu",
    "F32.to_u32": "floats_to_words((Floats){0})",
}
BY_A_SCALAR = {
    "U32.div": "divide_by({0}, {1})",
    "U32.mod": "{0} - divide_by({0}, {1}) * {1}",
    "U32.shln": "{1} < 32 ? {0} << (u32){1} : splat(0)",
    "U32.shrn": "{1} < 32 ? {0} >> (u32){1} : splat(0)",
    "_shift_signed": "{1} < 32 ? (V)((Signed){0} >> (int){1}) : splat(0)",
}
UNCHANGED = ("Bool.to_u32", "F32.bits", "_f32_from_bits")
# The C compiler makes one instruction of a loop over all lanes of these.
ON_ALL_LANES = ("F32.sqrt", "F32.floor", "F32.ceil", "F32.trunc")
MAY_OVERFLOW = ("Nat.add", "Nat.mul")


def apply(region: Region, name: str, operands: Row, layouts: list[Layout], result: Layout) -> Word:
    if name in UNCHANGED:
        return operands[0]
    region.cost += 1
    is_nat = result.storage == Storage.NAT
    vectors = [word.half for word in operands]

    def scalar(lane: str) -> str:
        pairs = zip(operands, layouts, strict=True)
        texts = [f"f32_from_bits({w.at(lane)})" if each.name == "f32" else w.at(lane) for w, each in pairs]
        expression = TEMPLATES[name].format(*texts)
        return f"f32_to_bits({expression})" if result.name == "f32" else expression

    if not any(word.varies for word in operands):
        region.needs_a_lane |= name in MAY_OVERFLOW
        return region.set(scalar(""), is_nat, varies=False)
    if name in MASKS:
        mask = region.set(MASKS[name].format(*vectors))
        return region.set(f"-{mask.half}", mask=mask.text)
    if name in BY_A_SCALAR and not operands[1].varies:
        return region.set(BY_A_SCALAR[name].format(vectors[0], operands[1].text))
    if name in VECTORS:
        return region.set(VECTORS[name].format(*vectors, mask=f"{region.mask}.@"), is_nat)
    if name in ON_ALL_LANES:
        return region.set(f"ON_EACH({TEMPLATES[name].partition('(')[0]}, {vectors[0]})")
    low, high = region.set("{0}").text, region.set("{0}").text
    region.needs_a_lane = True
    store = f"AT({low}, lane) = (u32)one" + f", AT({high}, lane) = (u32)(one >> 32)" * is_nat
    region.lines.append(f"ACTIVE_LANES(lane, {region.mask}) {{ u64 one = {scalar('lane')}; {store}; }}")
    return region.set(f"nats_of({low}, {high})" if is_nat else low, is_nat)
