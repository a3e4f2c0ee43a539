"""Which `!` calls can run in lockstep, the library that holds them, and the program's way into it."""

import hashlib
from functools import cached_property

from bendlet import VERSION
from bendlet.emit import values
from bendlet.emit.device.reach import Bangs, Reach
from bendlet.emit.lockstep.forks import ForkingWriter, entrance
from bendlet.emit.lockstep.functions import Instance, Instances
from bendlet.emit.lockstep.words import Word, read_row, shape_of
from bendlet.emit.runtime import runtime_text, setup_text
from bendlet.emit.values import braced, c_string
from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.layouts import Layout, Storage
from bendlet.resolve.core import display

RUNTIME = ("lockstep/vectors.h", "numbers.h", "lockstep/interface.h", "lockstep/forks.c")


class Lockstep:
    def __init__(self, bangs: Bangs) -> None:
        self.roots: list[ir.Function] = []
        self.obstacles = dict(bangs.obstacles)
        for root in bangs.on_device:
            on_heap = [layout for layout in Reach([root], bangs.lambdas).layouts if layout.owns_heap]
            if on_heap:
                culprit = next((each for each in on_heap if each.storage != Storage.FLAT), on_heap[0])
                self.obstacles[root] = f"{display(root.origin)}!(..) uses the heap, for {culprit.description}"
            else:
                self.roots.append(root)

    @cached_property
    def source(self) -> str:
        instances = Instances(CallGraph(self.roots))
        entries = [instances.of(root, [False] * words_in(root.parameters)) for root in self.roots]
        order, spread, definitions = list(entries), dict[Instance, None](), []
        known = set(order)
        for instance in order:  # it grows
            writer = ForkingWriter(instances)
            definitions += writer.definition(instance)
            order += [each for each in writer.called if each not in known]
            known.update(writer.called)
            spread |= writer.spread
        sizes = sorted({shape_of(instance.function.result).vectors for instance in order})
        cases = [
            line
            for root, entry in enumerate(entries)
            for line in braced(f"if (root == {root})", start(entry))
        ]
        parts = [
            f"/* Lockstep code emitted by bendlet {VERSION}. */",
            *map(runtime_text, RUNTIME),
            *(f"typedef struct {{ Wide words[{size}]; }} Result{size};" for size in sizes),
            *(f"{instance.header};" for instance in order),
            *(line for instance in spread for line in entrance(instance)),
            *definitions,
            *braced("static void enter(int root, const u64 *arguments, u64 *result)", cases),
        ]
        return "\n".join(parts) + "\n"

    def runtime(self) -> list[str]:
        if not self.roots:
            return []
        return [
            f'#define LOCKSTEP_DIGEST "{hashlib.sha256(self.source.encode()).hexdigest()[:32]}"',
            "static const char lockstep_source[] =",
            *(f"    {c_string(line.lstrip(' '))}" for line in self.source.splitlines(keepends=True)),
            "    ;",
            runtime_text("lockstep/interface.h"),
            setup_text("lockstep/loader.c"),
        ]

    def call(self, root: ir.Function, on_threads: str) -> list[str]:
        """What the program does for a `!` under `--gpu simd`."""
        if root in self.obstacles:
            return [f"device_log.stayed = {c_string(self.obstacles[root])};", on_threads]
        given, returned = words_in(root.parameters), len(shape_of(root.result).nats)
        lines = [f"u64 arguments[{given + 1}] = {{0}}, words[{returned}];"]
        first = 0
        for parameter in root.parameters:
            count = words_in([parameter])
            places = [f"arguments[{at}]" for at in range(first, first + count)]
            lines += exchange(parameter.layout, parameter.name, places, outward=True)
            first += count
        places = [f"words[{at}]" for at in range(returned)]
        return [
            *lines,
            f"run_in_lockstep({self.roots.index(root)}, arguments, words);",
            f"{root.result.name} result = {{0}};",
            *exchange(root.result, "result", places, outward=False),
            "return result;",
        ]


def words_in(variables: list[ir.Variable]) -> int:
    return sum(len(shape_of(each.layout).nats) for each in variables)


def start(entry: Instance) -> list[str]:
    """On the first lane alone."""
    arguments = "".join(f", arguments[{at}]" for at in range(len(entry.pattern)))
    nats = shape_of(entry.function.result).nats
    row = (Word(text, is_nat, True) for text, is_nat in zip(read_row(nats, "value.words"), nats, strict=True))
    return [
        f"{entry.result} value = {entry.name}(host->crew(), (Wide){{{{~0u}}}}{arguments});",
        *(f"result[{at}] = {word.at('0')};" for at, word in enumerate(row)),
    ]


def exchange(layout: Layout, value: str, places: list[str], outward: bool) -> list[str]:
    """Statements that write a value of the host's into words, or read it from them."""
    if layout.name == "f32":
        return [
            f"{places[0]} = f32_to_bits({value});"
            if outward
            else f"{value} = f32_from_bits((u32){places[0]});"
        ]
    if layout.storage != Storage.FLAT:
        return [f"{places[0]} = {value};" if outward else f"{value} = ({layout.name}){places[0]};"]
    lines = []
    if len(layout.variants) > 1:
        lines.append(f"{places[0]} = {value}.tag;" if outward else f"{value}.tag = (u32){places[0]};")
    for variant in (variant for variant in layout.variants if variant.fields):
        moves = []
        for index, (field, own) in enumerate(
            zip(variant.fields, shape_of(layout).places[variant.tag], strict=True)
        ):
            moves += exchange(
                field, values.field(layout, variant, value, index), [places[at] for at in own], outward
            )
        lines += braced(f"if ({values.tag(layout, value)} == {variant.tag})", moves)
    return lines
