"""For each layout that owns memory, the C functions that make, copy and drop its values.

The host and the device differ only in how they drop a cell, which `drop_body` says.
"""

from collections.abc import Callable, Sequence

from bendlet.emit import values
from bendlet.emit.values import braced, cell_type, cell_variants
from bendlet.lower.layouts import Layout, Storage, Variant

EACH_CELL = "for (u64 index = 0, size = ARRAY_SIZE(value); index < size; index++)"


def heap_functions(layouts: Sequence[Layout], drop_body: Callable[[Layout], list[str]]) -> list[str]:
    owners = [layout for layout in layouts if layout.owns_heap]
    lines = []
    for layout in owners:
        lines.append(f"{drop_header(layout)};")
        if layout.shared:
            lines.append(f"{copy_header(layout)};")
    writers = {Storage.FLAT: flat, Storage.BOXED: boxed, Storage.ARRAY: array, Storage.CLOSURE: closure}
    for layout in owners:
        lines += writers[layout.storage](layout)
        if layout.storage != Storage.FLAT:
            lines += braced(drop_header(layout), drop_body(layout))
    return lines


def drop_on_host(layout: Layout) -> list[str]:
    if layout.storage == Storage.ARRAY:
        return destroy_array(layout)
    if layout.storage == Storage.CLOSURE:
        guard = f"if ({values.counting('remove_owner', layout, 'value')}) " if layout.shared else ""
        return [f"{guard}value->destroy(value);"]
    lines = [f"if (!{values.counting('remove_owner', layout, 'value')}) return;"] if layout.shared else []
    for variant in cell_variants(layout):
        lines += braced(f"if ({values.tag(layout, 'value')} == {variant.tag})", drop_cell(layout, variant))
    return braced("while (!IS_IMMEDIATE(value))", lines)


def drop_header(layout: Layout) -> str:
    return f"FUNCTION void drop_{layout.name}(CONTEXT_PARAMETER {layout.name} value)"


def copy_header(layout: Layout) -> str:
    return f"FUNCTION {layout.name} copy_{layout.name}(CONTEXT_PARAMETER {layout.name} value)"


def copy_function(layout: Layout, body: list[str]) -> list[str]:
    return braced(copy_header(layout), [*body, "return value;"]) if layout.shared else []


def owned_fields(layout: Layout, variant: Variant, value: str = "value") -> list[tuple[Layout, str]]:
    fields = enumerate(variant.fields)
    return [(each, values.field(layout, variant, value, place)) for place, each in fields if each.owns_heap]


def flat(layout: Layout) -> list[str]:
    drops, copies = [], []
    for variant in layout.variants:
        if fields := owned_fields(layout, variant):
            test = f"if ({values.tag(layout, 'value')} == {variant.tag})"
            drops += braced(test, [line for each, name in fields for line in values.drop(each, name)])
            copies += braced(test, [f"{name} = {values.copy(each, name)};" for each, name in fields])
    return braced(drop_header(layout), drops) + copy_function(layout, copies)


def boxed(layout: Layout) -> list[str]:
    variants = cell_variants(layout)
    stored_tag = str(variants[0].tag) if len(variants) == 1 else f"CELL(u32, value)[{int(layout.shared)}]"
    immediates = [each.tag for each in layout.variants if each not in variants]
    immediate_tag = str(immediates[0]) if len(immediates) == 1 else "(u32)value >> 1"
    lines = braced(
        f"INLINE u32 tag_{layout.name}(CONTEXT_PARAMETER Box value)",
        [f"return IS_IMMEDIATE(value) ? {immediate_tag} : {stored_tag};"],
    )
    for variant in variants:
        lines += make_cell(layout, variant, stores_tag=len(variants) > 1)
    return lines + copy_function(
        layout, [f"if (!IS_IMMEDIATE(value)) {values.counting('add_owner', layout, 'value')};"]
    )


def make_cell(layout: Layout, variant: Variant, stores_tag: bool) -> list[str]:
    cell = cell_type(layout, variant)
    names = [f"f{place}" for place in range(len(variant.fields))]
    parameters = ", ".join(f"{each.name} {name}" for each, name in zip(variant.fields, names, strict=True))
    header = ["0"] * layout.shared + [str(variant.tag)] * stores_tag
    body = [
        *values.new_cell(cell, header + [names[place] for place in values.packed(variant)]),
        "return value;",
    ]
    # Forcing this inline gains nothing, and makes a long list literal five times as slow to compile.
    return braced(f"FUNCTION Box make_{cell}(CONTEXT_PARAMETER {parameters})", body)


def last_link(layout: Layout, variant: Variant) -> str | None:
    return next((name for each, name in reversed(owned_fields(layout, variant)) if each is layout), None)


def drop_cell(layout: Layout, variant: Variant) -> list[str]:
    """The last field of the cell's own type is dropped by going round the loop, so a list takes no stack."""
    fields, last = owned_fields(layout, variant), last_link(layout, variant)
    return [
        f"Box next = {last or 'IMMEDIATE(0, 0)'};",
        *(line for each, name in fields if name != last for line in values.drop(each, name)),
        f"FREE_CELL(value, sizeof({cell_type(layout, variant)}));",
        "value = next;",
        "continue;",
    ]


def closure(layout: Layout) -> list[str]:
    return copy_function(layout, [f"{values.counting('add_owner', layout, 'value')};"])


def destroy_array(layout: Layout) -> list[str]:
    (element,) = layout.parts
    drops = values.drop(element, f"CELLS({element.name}, value)[index]")
    release = f"array_release(CONTEXT value, sizeof({element.name}));"
    return [*braced(EACH_CELL, drops), release] if drops else [release]


def array(layout: Layout) -> list[str]:
    (element,) = layout.parts
    name, cell = layout.name, element.name
    here, indexed = f"CELLS({cell}, value)[index]", "*at"
    # With the address in steps of its own, gcc keeps the header's size out of the index.
    finding = [
        f"GLOBAL {cell} *cells = CELLS({cell}, value);",
        f"GLOBAL {cell} *at = cells + (index & (ARRAY_SIZE(value) - 1));",
    ]
    unless_full = "if (HEAP_WAS_FULL(value)) return value;"
    lines = [
        *braced(
            f"FUNCTION {name} leaf_{name}(CONTEXT_PARAMETER {cell} cell)",
            [
                f"{name} value = array_allocate(CONTEXT 0, sizeof cell);",
                unless_full,
                f"*CELLS({cell}, value) = cell;",
                "return value;",
            ],
        ),
        *braced(
            f"INLINE {cell} swap_{name}(CONTEXT_PARAMETER {name} value, u32 index, {cell} cell)",
            [*finding, f"{cell} old = {indexed};", f"{indexed} = cell;", "return old;"],
        ),
    ]
    if element.owns_heap and not element.shared:
        return lines
    fill = [
        f"{name} value = array_allocate(CONTEXT depth, sizeof cell);",
        unless_full,
        f"{EACH_CELL} {here} = {values.copy(element, 'cell')};",
        *values.drop(element, "cell"),
        "return value;",
    ]
    clone = [
        "NOTE_COPIED(value);",
        f"GLOBAL {cell} *cells = CELLS({cell}, value);",
        "value = array_allocate(CONTEXT ARRAY_DEPTH(value), sizeof *cells);",
        unless_full,
        f"{EACH_CELL} {here} = {values.copy(element, 'cells[index]')};",
    ]
    return [
        *lines,
        *braced(f"FUNCTION {name} new_{name}(CONTEXT_PARAMETER u64 depth, {cell} cell)", fill),
        *braced(
            f"INLINE {cell} get_{name}(CONTEXT_PARAMETER {name} value, u32 index)",
            [*finding, f"return {values.copy(element, indexed)};"],
        ),
        *copy_function(layout, clone),
    ]
