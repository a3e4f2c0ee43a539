"""The C type of each layout. The host and the device use the same ones."""

from collections.abc import Sequence

from bendlet.emit.values import cell_type, cell_variants, packed
from bendlet.lower.layouts import Layout, Storage

WORD_TYPES = {
    Storage.ENUM: "u32",
    Storage.BOXED: "Box",
    Storage.ARRAY: "ArrayRef",
    Storage.CLOSURE: "ClosureRef",
}


def members(fields: Sequence[Layout]) -> str:
    return " ".join(f"{field.name} f{place};" for place, field in enumerate(fields))


def cell_definition(name: str, body: str) -> str:
    return f"typedef struct MAY_ALIAS {{ {body} }} {name};"


def type_definitions(layouts: Sequence[Layout]) -> list[str]:
    """`layouts` must list each flat layout after those of its fields."""
    lines = [
        f"typedef {WORD_TYPES[each.storage]} {each.name};" for each in layouts if each.storage in WORD_TYPES
    ]
    for layout in layouts:
        if layout.storage == Storage.FLAT:
            lines.append(f"typedef struct {{ {flat_members(layout)} }} {layout.name};")
    for layout in layouts:
        if layout.storage == Storage.BOXED:
            variants = cell_variants(layout)
            header = "u32 others; " * layout.shared + "u32 tag; " * (len(variants) > 1)
            for variant in variants:
                fields = " ".join(f"{variant.fields[place].name} f{place};" for place in packed(variant))
                lines.append(cell_definition(cell_type(layout, variant), header + fields))
    return lines


def flat_members(layout: Layout) -> str:
    if len(layout.variants) == 1:
        return members(layout.variants[0].fields)
    payloads = [
        f"struct {{ {members(each.fields)} }} v{each.tag};" for each in layout.variants if each.fields
    ]
    # C compilers keep a struct in registers more readily than a union.
    return f"u32 tag; {'union' if len(payloads) > 1 else 'struct'} {{ {' '.join(payloads)} }} as;"
