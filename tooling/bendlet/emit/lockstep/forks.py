"""Parallel lets in lockstep. runtime/lockstep/forks.c explains how their calls are packed into lanes."""

from collections import Counter
from dataclasses import dataclass

from bendlet.emit.lockstep.code import Region
from bendlet.emit.lockstep.functions import Instance, Scope, Writer
from bendlet.emit.lockstep.words import Row, read_row, shape_of
from bendlet.emit.values import braced
from bendlet.lower import ir


@dataclass
class Branch:
    """The call that does a branch's real work, and the statements and the exit that follow it."""

    function: ir.Function
    arguments: Row
    target: ir.Variable
    scope: Scope
    rest: ir.Block
    result: str


class ForkingWriter(Writer):
    def fork(self, fork: ir.Fork, scope: Scope, region: Region) -> None:
        """Only calls of one function can be packed, and lowering wraps a call whose arguments take work."""
        region.needs_a_lane = True
        inner = {call: self.main_call(call.function) for call in fork.calls}
        popular = Counter(call.function for call in fork.calls)
        popular.update(found[1].function for found in inner.values() if found)
        branches = []
        for assignment, call in zip(fork.branches, fork.calls, strict=True):
            row = [word for each in call.operands for word in scope[each]]
            found = inner[call]
            if found and popular[found[1].function] > popular[call.function]:
                branches.append(self.opened(call.function, *found, row, region))
            else:
                rest = ir.Block([], ir.Return([assignment.target]))
                branches.append(Branch(call.function, row, assignment.target, {}, rest, region.name("c")))
        self.calls(branches, region)
        for assignment, branch in zip(fork.branches, branches, strict=True):
            branch.scope[branch.target] = self.returned(branch.function, branch.result, region)
            exit = self.straight(branch.rest, branch.scope, region)
            assert isinstance(exit, ir.Return)
            scope[assignment.target] = branch.scope[exit.operands[0]]

    def main_call(self, function: ir.Function) -> tuple[int, ir.Call] | None:
        """In a function with no match and no fork: the last call that forks, or else that is not small."""
        if not isinstance(function.body.exit, ir.Return) or function.forks():
            return None
        calls = [
            (
                call.function in self.instances.forking,
                call.function not in self.instances.inlined,
                place,
                call,
            )
            for place, statement in enumerate(function.body.statements)
            if isinstance(statement, ir.Assign) and isinstance(call := statement.operation, ir.Call)
        ]
        return max(calls, key=lambda found: found[:3])[2:] if calls else None

    def opened(self, function: ir.Function, place: int, call: ir.Call, row: Row, region: Region) -> Branch:
        scope, body = self.scope(function.parameters, row), function.body
        for statement in body.statements[:place]:
            self.statement(statement, scope, region)
        arguments = [word for each in call.operands for word in scope[each]]
        (assignment,) = ir.assignments_of(body.statements[place])
        rest = ir.Block(body.statements[place + 1 :], body.exit)
        return Branch(call.function, arguments, assignment.target, scope, rest, region.name("c"))

    def calls(self, branches: list[Branch], region: Region) -> None:
        groups: dict[ir.Function, list[Branch]] = {}
        for branch in branches:
            groups.setdefault(branch.function, []).append(branch)
        instances, records = {}, []
        for function, group in groups.items():
            columns = zip(*(branch.arguments for branch in group), strict=True)
            pattern = [column[0].varies or len({word.text for word in column}) > 1 for column in columns]
            instance = instances[function] = self.instances.of(function, pattern)
            self.called[instance] = self.spread[instance] = None
            records += [call_record(instance, branch, region.mask) for branch in group]
        region.lines += [
            f"{instances[branch.function].result} {branch.result} = {{0}};" for branch in branches
        ]
        region.lines += [
            f"if (should_spread(crew, {region.mask}, {max(map(len, groups.values()))})) {{",
            f"spread(crew, (Call[]){{{', '.join(records)}}}, {len(records)});",
            "} else {",
            *(f"{b.result} = {instances[b.function].call(region.mask, b.arguments)};" for b in branches),
            "}",
        ]


def call_record(instance: Instance, branch: Branch, mask: str) -> str:
    pairs = list(zip(branch.arguments, instance.pattern, strict=True))
    uniform = ", ".join(word.text for word, varies in pairs if not varies) or "0"
    varying = [part for word, varies in pairs if varies for part in word.parts]
    arrays = f"(u64[]){{{uniform}}}, (Wide[]){{{', '.join(varying) or 'wide(0)'}}}, {branch.result}.words"
    sizes = f"{len(varying)}, {shape_of(branch.function.result).vectors}"
    return f"{{{mask}, enter_{instance.name}, {arrays}, {sizes}}}"


def entrance(instance: Instance) -> list[str]:
    """The way in from `spread`, which knows arguments only as arrays."""
    varying = iter(read_row([word.is_nat for word in instance.parameters if word.varies], "varying"))
    uniform = (f"uniform[{at}]" for at in range(len(instance.pattern)))
    arguments = "".join(f", {next(varying if varies else uniform)}" for varies in instance.pattern)
    parameters = "Crew *crew, Wide mask, const u64 *uniform, const Wide *varying, Wide *result"
    header = f"static void enter_{instance.name}({parameters})"
    return braced(header, [f"*({instance.result} *)result = {instance.name}(crew, mask{arguments});"])
