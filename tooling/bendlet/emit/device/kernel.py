"""Puts the kernel together, as one text that is both OpenCL C and CUDA C++."""

from functools import cached_property

from bendlet import VERSION
from bendlet.emit.datatypes import type_definitions
from bendlet.emit.device.heap import DeviceHeap
from bendlet.emit.device.reach import Bangs, Reach, layouts_in, primitives_in
from bendlet.emit.device.segments import DeviceWriter, Segments
from bendlet.emit.functions import choose_inlined, string_literal_function
from bendlet.emit.primitives import THROUGH_DOUBLE
from bendlet.emit.runtime import runtime_text
from bendlet.emit.values import braced, indented
from bendlet.lower.layouts import Layout

MIN_TASK_WORDS = 64
TASK_HEADER_WORDS = 2
RUNTIME = ("kernel/prelude.cl", "kernel/layout.h", "kernel/item.cl", "numbers.h", "cells.h", "kernel/heap.cl")


class Kernel:
    def __init__(self, bangs: Bangs, all_layouts: list[Layout]) -> None:
        self.bangs = bangs
        self.all_layouts = all_layouts
        self.reach = Reach(bangs.on_device, bangs.lambdas)
        self.heap = DeviceHeap(self.reach)
        self.segments = Segments(self.reach, self.heap)
        self.entries = {root: self.segments.entry(root) for root in bangs.on_device}
        functions = self.reach.graph.order
        self.widest_fork = max((len(fork.branches) for each in functions for fork in each.forks()), default=1)
        self.needs_f32 = any(layout.name == "f32" for each in functions for layout in layouts_in(each))
        self.needs_double = any(primitives_in(each) & THROUGH_DOUBLE.keys() for each in functions)

    def sizes(self) -> list[str]:
        """What runtime/kernel/layout.h needs, on both sides."""
        most = self.segments.most_words
        return [
            f"#define TASK_WORDS {max(MIN_TASK_WORDS, TASK_HEADER_WORDS + most)}",
            f"#define SEGMENT_WORDS {most}",
        ]

    @cached_property
    def source(self) -> str:
        graph = self.reach.graph
        inlined = choose_inlined(graph)
        functions = []
        for function in [*self.segments.plain, *self.segments.bounds]:
            writer = DeviceWriter(function, self.heap)
            definition = writer.definition("INLINE" if function in inlined else "FUNCTION")
            functions += [*writer.support, *definition]
        cases = []
        for label, body in self.segments.bodies.items():
            cases += braced(f"case {label}:", body)
        parts = [
            f"/* A kernel emitted by bendlet {VERSION}. */",
            f"#define NEEDS_DOUBLE {int(self.needs_double)}",
            *self.sizes(),
            *map(runtime_text, RUNTIME),
            *type_definitions(self.all_layouts),
            *self.heap.functions(self.segments.callers),
            *string_literal_function(graph.order, "FUNCTION"),
            *functions,
            *dict.fromkeys(self.segments.support),
            runtime_text("kernel/tasks.cl").replace("/* SEGMENTS */", "\n".join(indented(indented(cases)))),
        ]
        return "\n".join(parts)
