"""How the device drops a value: without recursion, as runtime/kernel/heap.cl explains."""

from bendlet.emit import closures, values
from bendlet.emit.device.reach import Reach
from bendlet.emit.heap import destroy_array, heap_functions, owned_fields
from bendlet.emit.values import braced, cell_type, cell_variants
from bendlet.lower import ir
from bendlet.lower.layouts import Layout, Storage


def release(layout: Layout, cell: str) -> str:
    return f"{'release_shared' if layout.shared else 'release'}(item, value, sizeof({cell}));"


class DeviceHeap:
    """`kinds` numbers what `destroy` can be given: each boxed or array layout, and each lambda."""

    def __init__(self, reach: Reach) -> None:
        self.layouts = list(reach.layouts)
        self.lambdas = {each: layout for layout in self.layouts for each in reach.lambdas.get(layout, [])}
        cells = [layout for layout in self.layouts if layout.storage in (Storage.BOXED, Storage.ARRAY)]
        destroyed: list[Layout | ir.Function] = [*cells, *self.lambdas]
        self.kinds = {each: kind for kind, each in enumerate(destroyed)}

    def functions(self, labels: dict[ir.Function, int]) -> list[str]:
        """`labels` has the segment that calls each lambda, where the kernel may call it."""
        lines = [closures.cell_type_definition(function) for function in self.lambdas]
        lines += heap_functions(self.layouts, self.drop_body)
        for function in self.lambdas:
            lines += closures.close_function(
                function, str(labels.get(function, 0)), str(self.kinds[function])
            )
        cases = []
        for each, kind in self.kinds.items():
            cases += braced(f"case {kind}:", [*self.destroy_body(each), "return;"])
        header = "FUNCTION void destroy(Item *item, u32 kind, u64 value)"
        return lines + braced(header, braced("switch (kind)", cases))

    def drop_body(self, layout: Layout) -> list[str]:
        is_last = ["if (!remove_owner(CELL(u32, value))) return;"] if layout.shared else []
        if layout.storage == Storage.CLOSURE:
            return [*is_last, "discard(item, value, (u32)CELL(Closure, value)->kind);"]
        holds_references = any(each.owns_heap for each in layout.contents)
        later = [f"discard(item, value, {self.kinds[layout]});"]
        freeing = later if holds_references else self.destroy_body(layout)
        if layout.storage == Storage.ARRAY:
            return freeing
        return ["if (IS_IMMEDIATE(value)) return;", *is_last, *freeing]

    def destroy_body(self, what: Layout | ir.Function) -> list[str]:
        if isinstance(what, ir.Function):
            freeing = release(self.lambdas[what], closures.cell_type(what))
            return [*closures.drop_captured(what, "value"), freeing]
        if what.storage == Storage.ARRAY:
            return destroy_array(what)
        lines = []
        for variant in cell_variants(what):
            drops = [line for each, name in owned_fields(what, variant) for line in values.drop(each, name)]
            body = [*drops, release(what, cell_type(what, variant)), "return;"]
            lines += braced(f"if ({values.tag(what, 'value')} == {variant.tag})", body)
        return lines
