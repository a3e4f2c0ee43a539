"""C expressions that build, inspect, copy and drop the values of each layout, on the host or the device."""

from collections.abc import Iterable, Sequence

from bendlet.lower.layouts import Layout, Storage, Variant


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def braced(header: str, body: Iterable[str]) -> list[str]:
    return [f"{header} {{", *indented(body), "}"]


def c_string(text: str) -> str:
    escaped = text.encode().decode("latin-1").encode("unicode_escape").decode()
    return '"' + escaped.replace('"', '\\"').replace("??", "?\\?") + '"'


def cell_variants(layout: Layout) -> list[Variant]:
    return [variant for variant in layout.variants if not variant.is_immediate]


def cell_type(layout: Layout, variant: Variant) -> str:
    return f"{layout.name}_cell{variant.tag}"


def tag(layout: Layout, value: str) -> str:
    match layout.storage:
        case Storage.NAT:
            return f"({value} != 0)"
        case Storage.ARRAY:
            return f"(ARRAY_DEPTH({value}) != 0)"
        case Storage.FLAT:
            return f"{value}.tag" if len(layout.variants) > 1 else "0"
        case Storage.BOXED:
            return f"tag_{layout.name}(CONTEXT {value})"
    return value


def is_variant(layout: Layout, variant: Variant, value: str) -> str:
    """Where one variant has a cell and one has none, the lowest bit tells them apart."""
    of_its_kind = [each for each in layout.variants if each.is_immediate == variant.is_immediate]
    if layout.storage == Storage.BOXED and of_its_kind == [variant]:
        return f"{'' if variant.is_immediate else '!'}IS_IMMEDIATE({value})"
    return f"{tag(layout, value)} == {variant.tag}"


def packed(variant: Variant) -> list[int]:
    """A cell's fields in the order of its struct. Single words go first, beside the header's."""
    return sorted(range(len(variant.fields)), key=lambda place: variant.fields[place].words != 1)


def construct(layout: Layout, variant: Variant, fields: Sequence[str]) -> str:
    listed = ", ".join(fields)
    match layout.storage:
        case Storage.ENUM:
            return str(variant.tag)
        case Storage.NAT:
            return f"nat_add(CONTEXT {listed}, 1)" if fields else "0"
        case Storage.ARRAY if variant.tag:
            return f"array_join(CONTEXT {listed}, sizeof({layout.parts[0].name}))"
        case Storage.ARRAY:
            return f"leaf_{layout.name}(CONTEXT {listed})"
        case Storage.FLAT if len(layout.variants) == 1:
            return f"LITERAL({layout.name}){{{listed}}}"
        case Storage.FLAT:
            payload = f", .as = {{.v{variant.tag} = {{{listed}}}}}" if fields else ""
            return f"LITERAL({layout.name}){{.tag = {variant.tag}{payload}}}"
    if variant.is_immediate:
        return f"IMMEDIATE({variant.tag}, {listed or 0})"
    return f"make_{cell_type(layout, variant)}(CONTEXT {listed})"


def new_cell(cell: str, members: Sequence[str]) -> list[str]:
    """Statements that leave a reference to a new cell in `value`."""
    return [
        f"u64 value = NEW_CELL(sizeof({cell}));",
        f"if (!HEAP_WAS_FULL(value)) *CELL({cell}, value) = LITERAL({cell}){{{', '.join(members)}}};",
    ]


def field(layout: Layout, variant: Variant, value: str, place: int) -> str:
    """A field, borrowed. The halves of an array are the exception: they are new."""
    match layout.storage:
        case Storage.NAT:
            return f"{value} - 1"
        case Storage.ARRAY if variant.tag:
            return f"array_half(CONTEXT {value}, {place}, sizeof({layout.parts[0].name}))"
        case Storage.ARRAY:
            return f"CELLS({layout.parts[0].name}, {value})[0]"
        case Storage.FLAT:
            return f"{value}.f{place}" if len(layout.variants) == 1 else f"{value}.as.v{variant.tag}.f{place}"
    if variant.is_immediate:
        return f"(u32)({value} >> 32)"
    return f"CELL({cell_type(layout, variant)}, {value})->f{place}"


def read_fields(layout: Layout, variant: Variant, value: str, names: Sequence[str]) -> list[str]:
    fields = enumerate(zip(variant.fields, names, strict=True))
    return [f"{each.name} {name} = {field(layout, variant, value, place)};" for place, (each, name) in fields]


def take_apart(
    layout: Layout, variant: Variant, value: str, names: Sequence[str], kept: str = ""
) -> list[str]:
    """Statements that move the fields into new variables, and give up what held them."""
    lines = read_fields(layout, variant, value, names)
    if layout.storage == Storage.ARRAY:
        lines.append(f"array_release(CONTEXT {value}, sizeof({layout.parts[0].name}));")
    elif layout.storage == Storage.BOXED and not variant.is_immediate:
        fields = list(zip(variant.fields, names, strict=True))
        lines += leave_cell(layout, cell_type(layout, variant), fields, value, kept)
    return lines


def leave_cell(
    layout: Layout, cell: str, contents: Sequence[tuple[Layout, str]], value: str, kept: str = ""
) -> list[str]:
    """Give up a cell whose contents have been read. If others own it too, take copies of those.

    A variable named `kept` gets the cell in place of the free list, or else zero.
    """
    declaration = [f"Box {kept} = 0;"] if kept else []
    free = f"{kept} = {value};" if kept else f"FREE_CELL({value}, sizeof({cell}));"
    if not layout.shared:
        return [*declaration, free]
    copies = [f"{name} = {copy(each, name)};" for each, name in contents if each.owns_heap]
    return [
        *declaration,
        f"if ({counting('is_sole_owner', layout, value)}) {free}",
        *braced("else", [*copies, *drop(layout, value)]),
    ]


def counting(action: str, layout: Layout, value: str) -> str:
    """A call that reads or changes a cell's count, which is atomic only if threads can share the cell."""
    return f"{action}{'' if layout.crosses else '_alone'}(CELL(u32, {value}))"


def copy(layout: Layout, value: str) -> str:
    return f"copy_{layout.name}(CONTEXT {value})" if layout.owns_heap else value


def drop(layout: Layout, value: str) -> list[str]:
    return [f"drop_{layout.name}(CONTEXT {value});"] if layout.owns_heap else []
