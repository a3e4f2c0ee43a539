"""Prints the value of a pure `main` as a literal. As upstream does, it knows sugar by constructor names."""

from bendlet.emit import values
from bendlet.emit.values import braced, c_string
from bendlet.lower.layouts import Layout, Storage, Variant
from bendlet.resolve.core import display


def printed_layouts(root: Layout) -> list[Layout]:
    found, pending = dict[Layout, None](), [root]
    while pending:
        layout = pending.pop()
        if layout not in found:
            found[layout] = None
            pending += layout.contents
    return list(found)


def is_printable(root: Layout) -> bool:
    return not any(
        layout.storage in (Storage.CLOSURE, Storage.ERASED)
        or any(each.has_erased_fields for each in layout.variants)
        for layout in printed_layouts(root)
    )


def show_functions(root: Layout) -> list[str]:
    """For each layout within `root`, a function that adds a borrowed value to the text buffer."""
    headers = {each: f"static void show_{each.name}({each.name} value)" for each in printed_layouts(root)}
    lines = [f"{header};" for header in headers.values()]
    for layout, header in headers.items():
        lines += braced(header, show_body(layout))
    return lines


def say(text: str) -> str:
    return f"text_add_utf8({c_string(text)});"


def shape(layout: Layout) -> dict[str, int]:
    return {variant.constructor: len(variant.fields) for variant in layout.variants}


def show_body(layout: Layout) -> list[str]:
    if layout.name == "f32":
        return ["text_add_f32(value, 1);"]
    if layout.storage in (Storage.NUMBER, Storage.NAT):
        return [f'text_add_number(value, "{"n" if layout.storage == Storage.NAT else ""}");']
    if layout.storage == Storage.ARRAY:
        cell = layout.parts[0].name
        each = [f"if (index) {say(', ')}", f"show_{cell}(CELLS({cell}, value)[index]);"]
        return [
            say("["),
            *braced("for (size_t index = 0; index < ARRAY_SIZE(value); index++)", each),
            say("]"),
        ]
    if shape(layout) == {"Chr": 1} and layout.contents[0].name == "u32":
        return [say("'"), "text_add_escaped(value.f0, '\\'');", say("'")]
    if shape(layout) == {"Tuple": 2}:
        return [say("("), *tuple_items(layout, "value"), say(")")]
    return show_chain(layout) or [line for each in layout.variants for line in show_constructor(layout, each)]


def show_chain(layout: Layout) -> list[str] | None:
    """Strings, lists, and the numerals of a file that declares its own Nat."""
    link = next((each for each in layout.variants if each.fields[-1:] == [layout]), None)
    if link is None:
        return None
    head, tail = (values.field(layout, link, "value", place) for place in (0, len(link.fields) - 1))
    loop = f"for (; {values.tag(layout, 'value')} == {link.tag}; value = {tail}, count++)"
    if shape(layout) == {"SNil": 0, "SCon": 2} and [each.name for each in link.fields[0].contents] == ["u32"]:
        start, each_link, end = say('"'), [f"text_add_escaped({head}.f0, '\"');"], say('"')
    elif shape(layout) == {"Nil": 0, "Con": 2}:
        start, each_link, end = (
            say("["),
            [f"if (count) {say(', ')}", f"show_{link.fields[0].name}({head});"],
            say("]"),
        )
    elif shape(layout) == {"Zero": 0, "Succ": 1}:
        start, each_link, end = "", [], 'text_add_number(count, "n");'
    else:
        return None
    return ["u64 count = 0;", start, *braced(loop, each_link), end]


def tuple_items(layout: Layout, value: str) -> list[str]:
    (pair,) = layout.variants
    (first, second), (left, right) = (
        pair.fields,
        (values.field(layout, pair, value, place) for place in (0, 1)),
    )
    nests = shape(second) == {"Tuple": 2} and second is not layout
    return [
        f"show_{first.name}({left});",
        say(", "),
        *(tuple_items(second, right) if nests else [f"show_{second.name}({right});"]),
    ]


def show_constructor(layout: Layout, variant: Variant) -> list[str]:
    body = [say(display(variant.constructor) + "{")]
    for place, each in enumerate(variant.fields):
        body += [say(", ")] * bool(place) + [
            f"show_{each.name}({values.field(layout, variant, 'value', place)});"
        ]
    return braced(f"if ({values.tag(layout, 'value')} == {variant.tag})", [*body, say("}")])
