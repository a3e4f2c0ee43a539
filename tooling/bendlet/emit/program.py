"""Puts the run time and the program's own code together as one C file."""

from bendlet import VERSION
from bendlet.emit import values
from bendlet.emit.datatypes import type_definitions
from bendlet.emit.functions import choose_inlined
from bendlet.emit.heap import heap_functions
from bendlet.emit.host import HostWriter, closure_support, string_literal_function
from bendlet.emit.kernel import Kernel, device_obstacle
from bendlet.emit.printing import show_functions
from bendlet.emit.recursion import split_definition
from bendlet.emit.runtime import runtime_text
from bendlet.emit.values import braced, c_string
from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph


def emit_program(module: ir.Module) -> str:
    graph = CallGraph([module.main])
    bangs = [call.function for function in graph.order for call in function.calls() if call.bang]
    roots = list(dict.fromkeys(bangs))
    obstacle = device_obstacle(roots)
    kernel = Kernel(roots, module.layouts) if roots and not obstacle else None
    parts = [f"/* Emitted by bendlet {VERSION}. */", f"#define BANGS {len(bangs)}"]
    if obstacle:
        parts.append(f"#define BEND_NO_DEVICE {c_string(obstacle)}")
    parts += map(runtime_text, ("process.c", "numbers.h", "memory.c", "threads.c", "text.c"))
    if kernel:
        parts += device_runtime(kernel)
    parts += ["/* The program. */", *type_definitions(module.layouts), *heap_functions(module.layouts)]
    parts += host_functions(graph, kernel, roots)
    parts += [*run_main(module), "", runtime_text("start.c")]
    return "\n".join(parts)


def device_runtime(kernel: Kernel) -> list[str]:
    return [
        f"#define TASK_WORDS {kernel.task_words}",
        f"#define WIDEST_FORK {kernel.widest_fork}",
        f"#define DEVICE_NEEDS_F32 {int(kernel.needs_f32)}",
        f"#define DEVICE_NEEDS_DOUBLE {int(kernel.needs_double)}",
        "static const char device_source[] =",
        *(f"    {c_string(line)}" for line in kernel.source().splitlines(keepends=True)),
        "    ;",
        runtime_text("tasks.h"),
        runtime_text("device.c"),
    ]


def host_functions(graph: CallGraph, kernel: Kernel | None, roots: list[ir.Function]) -> list[str]:
    inlined = choose_inlined(graph)
    headers, definitions, closures, strings = [], [], [], set()
    for function in graph.order:
        writer = HostWriter(function, has_device=kernel is not None)
        splits = function in graph.callees[function] and not function.forks()
        qualifier = "INLINE" if splits or function in inlined else "static"
        headers.append(f"{writer.header(qualifier)};")
        definition = (
            split_definition(writer, inlined.__contains__) if splits else writer.definition(qualifier)
        )
        definitions += ["", *writer.support, *definition]
        for assignment in function.assignments():
            match assignment.operation:
                case ir.Constant(_, tuple()):
                    strings.add(assignment.target.layout)
                case ir.Close(_, code):
                    closures += closure_support(assignment.target.layout, code)
    offloads = [line for root in roots for line in kernel.offload_function(root)] if kernel else []
    return [
        *(line for layout in strings for line in string_literal_function(layout)),
        *headers,
        *offloads,
        *closures,
        *definitions,
    ]


def run_main(module: ir.Module) -> list[str]:
    layout = module.main.result
    printing = (
        []
        if module.runs_io
        else [f"show_{layout.name}(value);", "text_add('\\n');", "text_write(STDOUT_FILENO);"]
    )
    body = [f"{layout.name} value = {module.main.name}();", *printing, *values.drop(layout, "value")]
    return ([] if module.runs_io else show_functions(layout)) + braced("static void run_main(void)", body)
