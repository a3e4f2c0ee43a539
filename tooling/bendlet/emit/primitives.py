"""The C for each primitive of Base. Operands are always variables, so a template may repeat them."""

COMPARISONS = {"is_eq": "==", "is_ne": "!=", "is_lt": "<", "is_le": "<=", "is_gt": ">", "is_ge": ">="}

LOGARITHMS = ("exp", "log", "log2", "log10")
TRIGONOMETRY = ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")
# As upstream does, these call the double version and round its result.
THROUGH_DOUBLE = {
    **{f"F32.{name}": f"(f32){name}((double){{0}})" for name in (*LOGARITHMS, *TRIGONOMETRY)},
    "F32.pow": "(f32)pow((double){0}, (double){1})",
    "F32.atan2": "(f32)atan2((double){0}, (double){1})",
}

ARITHMETIC = {
    **{
        f"{type_}.{name}": f"{{0}} {symbol} {{1}}"
        for type_ in ("U32", "Nat", "F32")
        for name, symbol in COMPARISONS.items()
    },
    **THROUGH_DOUBLE,
    "Bool.not": "{0} ^ 1",
    "Bool.and": "{0} & {1}",
    "Bool.or": "{0} | {1}",
    "Bool.xor": "{0} ^ {1}",
    "Bool.to_u32": "{0}",
    "Nat.add": "nat_add(CONTEXT {0}, {1})",
    "Nat.sub": "{0} > {1} ? {0} - {1} : 0",
    "Nat.mul": "nat_mul(CONTEXT {0}, {1})",
    "Nat.div": "{1} ? {0} / {1} : 0",
    "Nat.mod": "{1} ? {0} % {1} : {0}",
    "Nat.min": "{0} < {1} ? {0} : {1}",
    "Nat.max": "{0} < {1} ? {1} : {0}",
    "U32.add": "{0} + {1}",
    "U32.sub": "{0} - {1}",
    "U32.mul": "{0} * {1}",
    "U32.mac_hi": "(u32)(((u64){0} * {1} + {2} + {3}) >> 32)",
    "U32.div": "{1} ? {0} / {1} : 0",
    "U32.mod": "{1} ? {0} % {1} : {0}",
    "U32.and": "{0} & {1}",
    "U32.or": "{0} | {1}",
    "U32.xor": "{0} ^ {1}",
    "U32.not": "~{0}",
    "U32.inc": "{0} + 1",
    "U32.shl": "{0} << 1",
    "U32.shr": "{0} >> 1",
    "U32.shln": "{1} < 32 ? {0} << {1} : 0",
    "U32.shrn": "{1} < 32 ? {0} >> {1} : 0",
    "U32.min": "{0} < {1} ? {0} : {1}",
    "U32.max": "{0} < {1} ? {1} : {0}",
    "U32.pow": "u32_pow({0}, {1})",
    "U32.to_nat": "(u64){0}",
    "U32.from_nat": "(u32){0}",
    "U32.to_f32": "(f32){0}",
    "F32.add": "F32_ADD({0}, {1})",
    "F32.sub": "F32_SUB({0}, {1})",
    "F32.mul": "{0} * {1}",
    "F32.div": "{0} / {1}",
    "F32.mod": "fmodf({0}, {1})",
    "F32.min": "{0} < {1} ? {0} : {1}",
    "F32.max": "{0} < {1} ? {1} : {0}",
    "F32.neg": "-{0}",
    "F32.abs": "fabsf({0})",
    "F32.sqrt": "sqrtf({0})",
    "F32.floor": "floorf({0})",
    "F32.ceil": "ceilf({0})",
    "F32.trunc": "truncf({0})",
    "F32.to_u32": "{0} >= 0.0f && {0} < 4294967296.0f ? (u32){0} : 0",
    "_f32_to_nat": "{0} >= 0.0f && {0} < 281474976710656.0f ? (u64){0} : 0",
    "F32.from_nat": "(f32){0}",
    "F32.bits": "f32_to_bits({0})",
    "_f32_from_bits": "f32_from_bits({0})",
    "_select": "{2} ^ (({1} ^ {2}) & -{0})",
    "_select_nat": "{2} ^ (({1} ^ {2}) & -(u64){0})",
    # These three come from lower/idioms.py.
    "_shift_signed": "{1} < 32 ? (u32)((int){0} >> {1}) : 0",
    "_below": "(u32)(((u64){0} - {1}) >> 63)",
    "_not_above": "(u32)(((u64){0} - {1} - 1) >> 63)",
}

# These are in runtime/text.c, tasks.c and files.c, so only the host has them.
EFFECTS = {
    "_text_add": "text_add({0})",
    "_text_length": "text.length",
    "_text_remove_last": "text_remove_last()",
    "_text_write": "text_write({0})",
    "_text_add_f32": "text_add_f32({0}, 0)",
    "_text_parse_f32": "text_parse_f32()",
    "_text_look_up_variable": "text_look_up_variable()",
    "_text_add_argument": "text_add_utf8(options.arguments[{0}])",
    "_argument_count": "options.argument_count",
    "_thread_count": "options.threads",
    "_now": "milliseconds_now()",
    "_random": "random_word()",
    "_die": "die({0})",
    "_text_add_error": "text_add_utf8(strerror((int){0}))",
    "_bytes_add_argument": "text_add_bytes(options.arguments[{0}], strlen(options.arguments[{0}]))",
    "_pack": "(u64)(uintptr_t){0}",
    "_unpack": "(ClosureRef)(uintptr_t){0}",
    "_task_start": "task_start({0})",
    "_task_next": "task_next()",
    "_task_keep": "task_keep({0})",
    "_task_end": "task_end()",
    "_task_sleep": "task_sleep({0})",
    "_task_outcome": "running->outcome",
    "_task_parcel": "running->parcel",
    "_channel_new": "channel_new({0})",
    "_channel_send": "channel_send({0}, {1}, {2})",
    "_channel_receive": "channel_receive({0}, {1})",
    "_channel_close": "channel_close({0})",
    "_text_to_bytes": "text_to_bytes()",
    "_text_from_bytes": "text_from_bytes()",
    "_file_open": "file_open({0})",
    "_file_read": "file_read({0}, {1}, {2}, {3})",
    "_file_write": "file_write({0}, {1})",
    "_file_size": "file_size({0})",
    "_file_close": "file_close({0})",
    "_file_answer": "file_answer",
    "_process_add_argument": "process_add_argument()",
    "_process_run": "process_run({0}, {1})",
    "_process_add_output": "process_add_output({0})",
}

# Each array layout has functions of its own for these: see emit/heap.py.
ARRAYS = {
    "Array.new": "new_{result}(CONTEXT {0}, {1})",
}

# These give back their array, paired with this value.
ARRAY_READS = {
    "Array.size": "ARRAY_SIZE({0})",
    "Array.get": "get_{array}(CONTEXT {0}, {1})",
    "Array.swap": "swap_{array}(CONTEXT {0}, {1}, {2})",
}

TEMPLATES = ARITHMETIC | EFFECTS | ARRAYS
