"""For each layout that owns memory, the C functions that make, copy and drop its values."""

from collections.abc import Sequence

from bendlet.emit import values
from bendlet.emit.values import braced, cell_type, cell_variants
from bendlet.lower.layouts import Layout, Storage, Variant


def heap_functions(layouts: Sequence[Layout]) -> list[str]:
    owners = [layout for layout in layouts if layout.owns_heap]
    lines = []
    for layout in owners:
        lines.append(f"{drop_header(layout)};")
        if layout.shared:
            lines.append(f"{copy_header(layout)};")
    writers = {Storage.FLAT: flat, Storage.BOXED: boxed, Storage.ARRAY: array, Storage.CLOSURE: closure}
    for layout in owners:
        lines += writers[layout.storage](layout)
    return lines


def drop_header(layout: Layout) -> str:
    return f"static inline void drop_{layout.name}({layout.name} value)"


def copy_header(layout: Layout) -> str:
    return f"static inline {layout.name} copy_{layout.name}({layout.name} value)"


def copy_function(layout: Layout, body: list[str]) -> list[str]:
    return braced(copy_header(layout), [*body, "return value;"]) if layout.shared else []


def owned_fields(layout: Layout, variant: Variant) -> list[tuple[Layout, str]]:
    fields = enumerate(variant.fields)
    return [(each, values.field(layout, variant, "value", place)) for place, each in fields if each.owns_heap]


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
    stored_tag = f"CELL(u32, value)[{int(layout.shared)}]" if len(variants) > 1 else str(variants[0].tag)
    immediates = [each.tag for each in layout.variants if each not in variants]
    immediate_tag = str(immediates[0]) if len(immediates) == 1 else "(u32)value >> 1"
    lines = braced(
        f"INLINE u32 tag_{layout.name}(Box value)",
        [f"return IS_IMMEDIATE(value) ? {immediate_tag} : {stored_tag};"],
    )
    drops = ["if (!remove_owner(CELL(u32, value))) return;"] if layout.shared else []
    for variant in variants:
        lines += make_cell(layout, variant, stores_tag=len(variants) > 1)
        drops += braced(f"if (tag_{layout.name}(value) == {variant.tag})", drop_cell(layout, variant))
    lines += braced(drop_header(layout), braced("while (!IS_IMMEDIATE(value))", drops))
    return lines + copy_function(layout, ["if (!IS_IMMEDIATE(value)) add_owner(CELL(u32, value));"])


def make_cell(layout: Layout, variant: Variant, stores_tag: bool) -> list[str]:
    cell = cell_type(layout, variant)
    names = [f"f{place}" for place in range(len(variant.fields))]
    parameters = ", ".join(f"{each.name} {name}" for each, name in zip(variant.fields, names, strict=True))
    header = ["0"] * layout.shared + [str(variant.tag)] * stores_tag
    body = [
        f"{cell} *cell = allocate(sizeof *cell);",
        f"*cell = ({cell}){{{', '.join(header + names)}}};",
        "return (uintptr_t)cell;",
    ]
    # Forcing this inline gains nothing, and makes a long list literal five times as slow to compile.
    return braced(f"static inline Box make_{cell}({parameters})", body)


def drop_cell(layout: Layout, variant: Variant) -> list[str]:
    """The last field of the cell's own type is dropped by going round the loop, so a list takes no stack."""
    fields = owned_fields(layout, variant)
    last = next((name for each, name in reversed(fields) if each is layout), None)
    return [
        f"Box next = {last or 'IMMEDIATE(0, 0)'};",
        *(line for each, name in fields if name != last for line in values.drop(each, name)),
        f"release(CELL(void, value), sizeof({cell_type(layout, variant)}));",
        "value = next;",
        "continue;",
    ]


def closure(layout: Layout) -> list[str]:
    guard = "if (remove_owner(&value->others)) " if layout.shared else ""
    drop = braced(drop_header(layout), [f"{guard}value->destroy(value);"])
    return drop + copy_function(layout, ["add_owner(&value->others);"])


def array(layout: Layout) -> list[str]:
    (element,) = layout.parts
    name, cell = layout.name, element.name
    each_cell = "for (size_t index = 0, size = ARRAY_SIZE(value); index < size; index++)"
    here, indexed = f"CELLS({cell}, value)[index]", f"ARRAY_AT({cell}, value, index)"
    drop_cells = braced(each_cell, values.drop(element, here)) if element.owns_heap else []
    lines = [
        *braced(drop_header(layout), [*drop_cells, f"array_release(value, sizeof({cell}));"]),
        *braced(
            f"static inline {name} leaf_{name}({cell} cell)",
            [
                f"{name} value = array_allocate(0, sizeof cell);",
                f"*CELLS({cell}, value) = cell;",
                "return value;",
            ],
        ),
        *braced(
            f"INLINE {cell} swap_{name}({name} value, u32 index, {cell} cell)",
            [f"{cell} old = {indexed};", f"{indexed} = cell;", "return old;"],
        ),
    ]
    if element.owns_heap and not element.shared:
        return lines
    fill = [
        f"{name} value = array_allocate(depth, sizeof cell);",
        f"{each_cell} {here} = {values.copy(element, 'cell')};",
        *values.drop(element, "cell"),
        "return value;",
    ]
    clone = [
        f"{cell} *cells = CELLS({cell}, value);",
        "value = array_allocate(value->depth, sizeof *cells);",
        f"{each_cell} {here} = {values.copy(element, 'cells[index]')};",
    ]
    return [
        *lines,
        *braced(f"static inline {name} new_{name}(u64 depth, {cell} cell)", fill),
        *braced(
            f"INLINE {cell} get_{name}({name} value, u32 index)", [f"return {values.copy(element, indexed)};"]
        ),
        *copy_function(layout, clone),
    ]
