"""Functions in lockstep, as ISPC compiles them.

A match on a varying value runs each arm under a mask, and a loop goes on until its last lane is done. Small
functions are inlined. The others are written once for each pattern of uniform and varying parameters.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from bendlet.emit.functions import choose_inlined, primitive_name
from bendlet.emit.lockstep import primitives, words
from bendlet.emit.lockstep.code import Join, Lines, Region, flattened
from bendlet.emit.lockstep.words import Row, Word, number, shape_of
from bendlet.lower import ir
from bendlet.lower.callgraph import CallGraph
from bendlet.lower.layouts import Storage, Variant

INLINE_STATEMENTS = 300
MOST_PATTERNS = 4  # of one function; past that, all its parameters vary
SELECT_COST = 12  # an arm of up to this many operations is run without asking whether any lane takes it

Scope = dict[ir.Variable, Row]


@dataclass(frozen=True)
class Instance:
    function: ir.Function
    pattern: tuple[bool, ...]  # whether each word of its parameters varies
    name: str

    @property
    def parameters(self) -> Row:
        nats = [each for parameter in self.function.parameters for each in shape_of(parameter.layout).nats]
        return [Word(f"p{at}", *kind) for at, kind in enumerate(zip(nats, self.pattern, strict=True))]

    @property
    def result(self) -> str:
        return f"Result{shape_of(self.function.result).vectors}"

    @property
    def header(self) -> str:
        declared = "".join(f", {word.type} {word.text}" for word in self.parameters)
        return f"static {self.result} {self.name}(Crew *crew, Wide mask{declared})"

    def call(self, mask: str, arguments: Row) -> str:
        pairs = zip(arguments, self.pattern, strict=True)
        return f"{self.name}(crew, {mask}{''.join(f', {w.vector if v else w.text}' for w, v in pairs)})"


class Instances:
    def __init__(self, graph: CallGraph) -> None:
        self.inlined = choose_inlined(graph, INLINE_STATEMENTS)
        self.forking = graph.leading_to(function for function in graph.order if function.forks())
        self.known: dict[ir.Function, dict[tuple[bool, ...], Instance]] = {}

    def of(self, function: ir.Function, pattern: Sequence[bool]) -> Instance:
        known = self.known.setdefault(function, {})
        key = (
            tuple(pattern)
            if tuple(pattern) in known or len(known) < MOST_PATTERNS
            else (True,) * len(pattern)
        )
        return known.setdefault(key, Instance(function, key, f"{function.name}_in{len(known)}"))


@dataclass
class Ending:
    """Where the paths through one body end. It has `diverged` if lanes can take different ones."""

    results: Join = field(default_factory=Join)
    turns: Join = field(default_factory=Join)
    diverged: bool = False


class Writer(ABC):
    """`called` and `spread` are the instances that it calls directly, and through a fork."""

    def __init__(self, instances: Instances) -> None:
        self.instances = instances
        self.called: dict[Instance, None] = {}
        self.spread: dict[Instance, None] = {}

    def definition(self, instance: Instance) -> list[str]:
        """A loop's variables start as uniform as its arguments. It is written again until none changes."""
        function, given = instance.function, instance.parameters
        varying = list(instance.pattern)
        while True:
            self.called, self.spread = {}, {}
            region, ending = Region("live"), Ending()
            variables = [Word(f"v{at}", word.is_nat, varying[at]) for at, word in enumerate(given)]
            self.paths(function.body, self.scope(function.parameters, variables), region, ending)
            wider = [each or ending.turns.varies(at, ending.diverged) for at, each in enumerate(varying)]
            if wider == varying:
                break
            varying = wider
        result = [Word(f"r{at}", is_nat, True) for at, is_nat in enumerate(shape_of(function.result).nats)]
        ending.results.fill(result, ending.diverged)
        body: Lines = ["u64 steps = 0, useful = 0;", "Wide live = mask;"]
        body += [f"{word.type} {word.text} = {{0}};" for word in result]
        body += [
            f"{v.type} {v.text} = {w.vector if v.varies else w.text};"
            for v, w in zip(variables, given, strict=True)
        ]
        body += self.loop(region, ending, variables) if ending.turns.sites else region.counted()
        parts = ", ".join(part for word in result for part in word.parts)
        body += [
            "crew->steps += steps, crew->useful += useful;",
            f"return ({instance.result}){{{{{parts}}}}};",
        ]
        return list(flattened([f"{instance.header} {{", body, "}"]))

    def loop(self, region: Region, ending: Ending, variables: Row) -> Lines:
        """A lane that has left keeps its result, so later turns may do anything to its variables."""
        nexts = [Word(f"next_{word.text}", word.is_nat, word.varies) for word in variables]
        ending.turns.fill(nexts, ending.diverged and len(ending.turns.sites) > 1)
        for lines, _, mask in ending.turns.sites:
            lines.append(f"again.a |= {mask}.a, again.b |= {mask}.b;" if ending.diverged else "again = 1;")
        leaving = ["if (!any(again)) break;", "live = again;"] if ending.diverged else ["if (!again) break;"]
        return [
            "for (;;) {",
            f"{'Wide' if ending.diverged else 'int'} again = {{0}};",
            [f"{word.type} next_{word.text} = {word.text};" for word in variables],
            region.counted(),
            [*leaving, *(f"{word.text} = next_{word.text};" for word in variables)],
            "}",
        ]

    def scope(self, parameters: list[ir.Variable], row: Row) -> Scope:
        rest = iter(row)
        return {each: [next(rest) for _ in shape_of(each.layout).nats] for each in parameters}

    def straight(self, block: ir.Block, scope: Scope, region: Region) -> ir.Exit:
        """Write as far as the way is known, and give the exit that is reached."""
        while True:
            for statement in block.statements:
                self.statement(statement, scope, region)
            if not isinstance(block.exit, ir.Switch) or (arm := self.known_arm(block.exit, scope)) is None:
                return block.exit
            self.take_apart(block.exit, arm, scope, region)
            block = arm.body

    def paths(self, block: ir.Block, scope: Scope, region: Region, ending: Ending) -> None:
        exit = self.straight(block, scope, region)
        if isinstance(exit, ir.Switch):
            self.switch(exit, scope, region, ending)
        else:
            join = ending.results if isinstance(exit, ir.Return) else ending.turns
            join.arrive(region, [word for each in exit.operands for word in scope[each]])

    def inline(self, function: ir.Function, arguments: Row, region: Region) -> Row:
        scope = self.scope(function.parameters, arguments)
        exit = self.straight(function.body, scope, region)
        if not isinstance(exit, ir.Switch):
            return scope[exit.operands[0]]
        ending, declarations = Ending(), Lines()
        region.lines.append(declarations)
        self.switch(exit, scope, region, ending)
        kinds = enumerate(shape_of(function.result).nats)
        result = [
            Word(region.name(), is_nat, ending.results.varies(at, ending.diverged)) for at, is_nat in kinds
        ]
        declarations += [f"{word.type} {word.text} = {{0}};" for word in result]
        ending.results.fill(result, ending.diverged)
        return result

    def known_arm(self, switch: ir.Switch, scope: Scope) -> ir.Arm | None:
        if len(switch.arms) == 1:
            return switch.arms[0]
        if (value := scope[switch.scrutinee][0].constant) is None:
            return None
        value = min(value, 1) if switch.scrutinee.layout.storage == Storage.NAT else value
        matching = (
            arm
            for arm in switch.arms
            if (arm.test.tag if isinstance(arm.test, Variant) else arm.test) in (value, None)
        )
        return next(matching, None)

    def switch(self, switch: ir.Switch, scope: Scope, region: Region, ending: Ending) -> None:
        word, left = scope[switch.scrutinee][0], region.mask
        ending.diverged |= word.varies
        region.cost += 1
        for index, arm in enumerate(switch.arms):
            is_last = index == len(switch.arms) - 1
            if word.varies:
                mask = left if is_last else region.set(f"{left}.@ & {self.test(word, arm)}").text
                left = left if is_last else region.set(f"{left}.@ & ~{mask}.@").text
            inner = region.inner(mask if word.varies else region.mask)
            self.take_apart(switch, arm, scope, inner)
            self.paths(arm.body, scope, inner, ending)
            if not word.varies:
                region.absorb(
                    "else " * bool(index) + ("" if is_last else f"if ({self.test(word, arm)})"), inner
                )
            elif inner.needs_a_lane or inner.cost + inner.inner_cost > SELECT_COST:
                inner.needs_a_lane = False
                region.absorb(f"if (any({inner.mask}))", inner)
            else:
                region.absorb("", inner)

    def test(self, word: Word, arm: ir.Arm) -> str:
        """A condition, or for a varying word a mask."""
        value = arm.test.tag if isinstance(arm.test, Variant) else arm.test
        subject = word.half if word.varies else word.text
        if word.is_nat:
            subject = f"({subject}.low | {subject}.high)" if word.varies else subject
            condition = f"{subject} {'!=' if value else '=='} 0"
        elif word.mask and value in (0, 1):
            return f"{'' if value else '~'}{word.mask}.@"
        else:
            condition = f"{subject} == {value}u"
        return f"(V)({condition})" if word.varies else condition

    def take_apart(self, switch: ir.Switch, arm: ir.Arm, scope: Scope, region: Region) -> None:
        layout, row = switch.scrutinee.layout, scope[switch.scrutinee]
        if not arm.fields or not isinstance(arm.test, Variant):
            return
        if layout.storage != Storage.NAT:
            scope.update(zip(arm.fields, words.fields_of(layout, arm.test, row), strict=True))
        else:
            less = f"nats_minus({row[0].half}, splat_nat(1))" if row[0].varies else f"{row[0].text} - 1"
            scope[arm.fields[0]] = [region.set(less, True, row[0].varies)]

    def statement(self, statement: ir.Statement, scope: Scope, region: Region) -> None:
        if isinstance(statement, ir.Fork):
            self.fork(statement, scope, region)
            return
        assert isinstance(statement, ir.Assign)
        layout, operation = statement.target.layout, statement.operation
        rows = [scope[each] for each in operation.operands]
        row = [word for each in rows for word in each]
        match operation:
            case ir.Constant(_, int(value)):
                row = [number(value, layout.storage == Storage.NAT)]
            case ir.Construct() if layout.storage == Storage.NAT:
                one = [*row, number(1, True)]
                row = [
                    primitives.apply(region, "Nat.add", one, [layout] * 2, layout) if row else number(0, True)
                ]
            case ir.Construct(_, variant):
                row = words.constructed(layout, variant, rows)
            case ir.Primitive(operands):
                row = [
                    primitives.apply(
                        region, primitive_name(operation), row, [each.layout for each in operands], layout
                    )
                ]
            case ir.Call(_, callee) if callee in self.instances.inlined:
                row = self.inline(callee, row, region)
            case ir.Call(_, callee):
                instance, result = self.instances.of(callee, [word.varies for word in row]), region.name("c")
                self.called[instance], region.needs_a_lane = None, True
                region.lines.append(f"{instance.result} {result} = {instance.call(region.mask, row)};")
                row = self.returned(callee, result, region)
        scope[statement.target] = row

    def returned(self, function: ir.Function, result: str, region: Region) -> Row:
        nats = shape_of(function.result).nats
        return [region.set(*pair) for pair in zip(words.read_row(nats, f"{result}.words"), nats, strict=True)]

    @abstractmethod
    def fork(self, fork: ir.Fork, scope: Scope, region: Region) -> None: ...
