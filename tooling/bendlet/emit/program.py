"""Puts the run time and the program's own code together as one C file."""

from bendlet import VERSION
from bendlet.emit import values
from bendlet.emit.datatypes import type_definitions
from bendlet.emit.device.kernel import Kernel
from bendlet.emit.device.offload import device_runtime, offload_functions
from bendlet.emit.device.reach import Bangs, primitives_in
from bendlet.emit.functions import choose_inlined, string_literal_function
from bendlet.emit.heap import drop_on_host, heap_functions
from bendlet.emit.host import HostWriter, closure_support
from bendlet.emit.lockstep.library import Lockstep
from bendlet.emit.printing import show_functions
from bendlet.emit.recursion import is_split, split_definition
from bendlet.emit.runtime import runtime_text, setup_text
from bendlet.emit.values import braced, c_string
from bendlet.errors import Misuse, Unsupported
from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph

RUNTIME = ("process.c", "numbers.h", "cells.h", "memory.c", "threads.c", "text.c")
# Each of these is pasted only into a program that uses a primitive with its prefix.
EFFECT_FILES = {
    "_task_": "tasks.c",
    "_channel_": "channels.c",
    "_file_": "files.c",
    "_process_": "subprocess.c",
}


def emit_program(module: ir.Module) -> str:
    graph, bangs = CallGraph([module.main]), bangs_of(module)
    kernel = Kernel(bangs, module.layouts) if bangs.on_device else None
    parts = [f"/* Emitted by bendlet {VERSION}. */", f"#define BANGS {bangs.count}"]
    if bangs.count and not kernel:
        parts.append(f"#define BEND_NO_DEVICE {c_string(bangs.first_obstacle)}")
    lockstep = Lockstep(bangs)
    if bangs.count and not lockstep.roots:
        parts.append(f"#define BEND_NO_SIMD {c_string(next(iter(lockstep.obstacles.values())))}")
    parts += map(runtime_text, [*RUNTIME, *effect_files(graph)])
    if kernel:
        parts += [*device_runtime(kernel), *lockstep.runtime()]
    parts += ["/* The program. */", *type_definitions(module.layouts)]
    parts += heap_functions(module.layouts, drop_on_host)
    parts += host_functions(graph, kernel, lockstep)
    parts += [*run_main(module), "", setup_text("start.c")]
    return "\n".join(parts)


def effect_files(graph: CallGraph) -> list[str]:
    used = {name for function in graph.order for name in primitives_in(function)}
    return [file for prefix, file in EFFECT_FILES.items() if any(name.startswith(prefix) for name in used)]


def bangs_of(module: ir.Module) -> Bangs:
    assert module.device_main
    return Bangs(CallGraph([module.device_main]))


def emit_kernel(module: ir.Module) -> str:
    bangs = bangs_of(module)
    if not bangs.count:
        raise Misuse("there is no kernel to write, since main reaches no ! call")
    if not bangs.on_device:
        raise Unsupported(None, f"a kernel for this program: {bangs.first_obstacle}")
    return Kernel(bangs, module.layouts).source


def host_functions(graph: CallGraph, kernel: Kernel | None, lockstep: Lockstep) -> list[str]:
    inlined = choose_inlined(graph)
    headers, definitions = [], []
    for function in graph.order:
        writer = HostWriter(function, has_device=kernel is not None)
        splits = is_split(function, graph)
        qualifier = "INLINE" if splits or function in inlined else "static"
        headers.append(f"{writer.header(qualifier)};")
        definition = (
            split_definition(writer, inlined.__contains__) if splits else writer.definition(qualifier)
        )
        definitions += ["", *writer.support, *definition]
    lines = [*string_literal_function(graph.order, "OUT_OF_LINE"), *headers]
    for layout, lambdas in graph.lambdas().items():
        for function in lambdas:
            lines += closure_support(layout, function)
    if kernel:
        lines += offload_functions(kernel, lockstep)
    return lines + definitions


def run_main(module: ir.Module) -> list[str]:
    layout = module.main.result
    printing = (
        []
        if module.runs_io
        else [f"show_{layout.name}(value);", "text_add('\\n');", "text_write(STDOUT_FILENO);"]
    )
    body = [f"{layout.name} value = {module.main.name}();", *printing, *values.drop(layout, "value")]
    return ([] if module.runs_io else show_functions(layout)) + braced("static void run_main(void)", body)
