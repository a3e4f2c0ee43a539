"""The host's side of a `!` call: the device's run time, and the functions that take values there and back."""

import hashlib

from bendlet.emit import closures, values
from bendlet.emit.device.kernel import Kernel
from bendlet.emit.device.segments import pop, push
from bendlet.emit.functions import BlockWriter, names
from bendlet.emit.heap import last_link, owned_fields
from bendlet.emit.lockstep.library import Lockstep
from bendlet.emit.runtime import runtime_text, setup_text
from bendlet.emit.values import braced, c_string, cell_type, cell_variants
from bendlet.lower import ir
from bendlet.lower.layouts import Layout, Storage

SETUP = ("cache.c", "opencl.c", "cubin.c", "cuda.c", "scheduler.c")


def device_runtime(kernel: Kernel) -> list[str]:
    return [
        *kernel.sizes(),
        f"#define WIDEST_FORK {kernel.widest_fork}",
        f"#define DEVICE_NEEDS_F32 {int(kernel.needs_f32)}",
        f"#define DEVICE_NEEDS_DOUBLE {int(kernel.needs_double)}",
        f'#define KERNEL_DIGEST "{hashlib.sha256(kernel.source.encode()).hexdigest()[:32]}"',
        "static const char device_source[] =",
        *(f"    {c_string(line)}" for line in kernel.source.splitlines(keepends=True)),
        "    ;",
        runtime_text("kernel/layout.h"),
        runtime_text("device/driver.h"),
        *(setup_text(f"device/{name}") for name in SETUP),
        runtime_text("device/transfer.c"),
    ]


def offload_functions(kernel: Kernel, lockstep: Lockstep) -> list[str]:
    """What the host calls for each `!`: the function itself, or the same call in lockstep or on a device."""
    passed = [each.layout for root in kernel.entries for each in root.parameters]
    crossing = kernel.reach.within(passed + [root.result for root in kernel.entries])
    owners = [layout for layout in crossing if layout.owns_heap]
    lines = [f"{transfer_header(layout)};" for layout in owners]
    for layout in owners:
        lines += transfer_function(layout, kernel)
    for root, label in kernel.entries.items():
        in_lockstep = braced("if (options.device == DEVICE_SIMD)", lockstep.call(root, on_threads(root)))
        body = [f"if (!options.device) {on_threads(root)}", *in_lockstep, *on_device(root, label)]
        lines += offload_function(root, body)
    for root, obstacle in kernel.bangs.obstacles.items():
        noting = f"if (options.device) device_log.stayed = {c_string(obstacle)};"
        lines += offload_function(root, [noting, on_threads(root)])
    return lines


def offload_function(root: ir.Function, body: list[str]) -> list[str]:
    return braced(BlockWriter(root).header("static", f"offload_{root.name}"), body)


def on_threads(root: ir.Function) -> str:
    return f"return {root.name}({', '.join(names(root.parameters))});"


def on_device(root: ir.Function, label: int) -> list[str]:
    result = ir.Variable("result", root.result)
    result_words = f"WORDS({result.layout.name})"
    lines = ["u32 stack[TASK_WORDS] = {LABEL_FINISH}, *top = stack + 1, spread = 0;", "begin_call();"]
    for parameter in root.parameters:
        sent = ir.Variable(f"sent_{parameter.name}", parameter.layout)
        lines.append(f"{sent.layout.name} {sent.name} = {parameter.name};")
        lines += transfer(sent.layout, sent.name) + push([sent])
    for parameter in root.parameters:
        lines += values.drop(parameter.layout, parameter.name)
    return [
        *lines,
        f"*top++ = {label};",
        f"make_call(stack, (u32)(top - stack), {result_words}, {int(result.layout.owns_heap)});",
        f"top = stack + {result_words};",
        *pop([result]),
        *transfer(result.layout, result.name),
        "end_call();",
        "return result;",
    ]


def transfer(layout: Layout, place: str) -> list[str]:
    return [f"transfer_{layout.name}(&{place});"] if layout.owns_heap else []


def transfer_header(layout: Layout) -> str:
    return f"static void transfer_{layout.name}({layout.name} *place)"


def transfer_function(layout: Layout, kernel: Kernel) -> list[str]:
    """runtime/device/transfer.c explains these."""
    if layout.storage == Storage.CLOSURE:
        return transfer_closure(layout, kernel)
    bodies = {Storage.FLAT: transfer_flat, Storage.BOXED: transfer_boxed, Storage.ARRAY: transfer_array}
    return braced(transfer_header(layout), bodies[layout.storage](layout))


def transfer_flat(layout: Layout) -> list[str]:
    lines = []
    for variant in layout.variants:
        fields = owned_fields(layout, variant, "(*place)")
        moves = [line for each, name in fields for line in transfer(each, name)]
        lines += braced(f"if ({values.tag(layout, '(*place)')} == {variant.tag})", moves)
    return lines


def transfer_boxed(layout: Layout) -> list[str]:
    """It goes round a loop for the last field of the cell's own type, so a list takes no stack."""
    lines = [f"u32 tag = {values.tag(layout, '(uintptr_t)original(*place)')};"]
    for variant in cell_variants(layout):
        size, last = f"sizeof({cell_type(layout, variant)})", last_link(layout, variant)
        body = [f"void *value = transfer_cell(place, {size}, {int(layout.shared)});", "if (!value) return;"]
        for each, name in owned_fields(layout, variant):
            if name != last:
                body += transfer(each, name)
        body += [f"place = &{last};", "continue;"] if last else ["return;"]
        lines += braced(f"if (tag == {variant.tag})", body)
    return braced("while (!IS_IMMEDIATE(*place))", lines)


def transfer_array(layout: Layout) -> list[str]:
    (element,) = layout.parts
    return [
        "u64 count;",
        f"{element.name} *cells = transfer_array((Reference *)place, sizeof *cells, &count);",
        *braced("for (u64 index = 0; index < count; index++)", transfer(element, "cells[index]")),
    ]


def transfer_closure(layout: Layout, kernel: Kernel) -> list[str]:
    lines, rows = [], []
    for function in kernel.bangs.lambdas.get(layout, []):
        name, moves = function.name, []
        for each in closures.captured(function):
            moves += transfer(each.layout, closures.member(function, "cell", each))
        lines += braced(f"static void transfer_{name}(void *cell)", moves)
        numbers = f"{kernel.segments.callers.get(function, 0)}, {kernel.heap.kinds[function]}"
        code = f"(void (*)(void))enter_{name}, destroy_{name}, transfer_{name}"
        rows.append(f"    {{{code}, sizeof({closures.cell_type(function)}), {numbers}}},")
    table = ["static const Lambda lambdas[] = {", *rows, "    {0},", "};"]
    return lines + braced(transfer_header(layout), [*table, "transfer_closure((Reference *)place, lambdas);"])
