"""From a table, or a bare path, to an example: its programs, lanes and expected values."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product

from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.chapters import Scalar
from bendbook.model.checksums import Value, value_of
from bendbook.model.examples import RUN_KEYS, Case, Example, Point, Table, case_name, point_label
from bendbook.model.jobs import Program, Run, Tool
from bendbook.model.lanes import Kind, Lane
from bendbook.model.problems import BookError, Place
from bendbook.scan.code_dir import CodeDir
from bendbook.scan.inputs import altered_texts, expected_in, inputs_of
from bendbook.scan.programs import gather, split_expectation
from bendbook.store.schema import FieldError
from bendbook.text.words import suggest
from bendbook.toolchains.base import Entry, Files
from bendbook.toolchains.registry import Toolchains, toolchain_of


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except BookError as error:
        raise FieldError(key, error.message) from error


class ExampleMaker:
    def __init__(
        self, name: str, table: Table, code: CodeDir, toolchains: Toolchains, expect_at: Place
    ) -> None:
        self.name, self.table, self.code, self.expect_at = name, table, code, expect_at
        self.settings = code.settings
        with _blaming("source"):
            self.source = source = code.locate(table.source)
        if table.toolchain:
            with _blaming("toolchain"):
                self.toolchain, self.choice = toolchains.named(table.toolchain, source)
        elif found := toolchains.for_file(source):
            self.toolchain, self.choice = found, None
        else:
            raise FieldError("source", f"no toolchain knows `{source}`; {toolchains.missing(source)}")
        self.inputs = inputs_of(table, source, code)
        self.altered: set[str] = set()

    def example(self) -> Example:
        table = self.table
        with _blaming("flags"):
            self.toolchain.check_flags(table.flags)
        with _blaming("rts"):
            self.toolchain.check_rts(tuple(map(str, table.rts)))
        points = [dict(zip(table.sweep, values, strict=True)) for values in product(*table.sweep.values())]
        _check_expect(table, points)
        cases = tuple(map(self._case, points))
        program = cases[0].program
        for key in () if program.runnable else table.given(RUN_KEYS):
            raise FieldError(
                key, f"`{self.source}` has no `main`, so it is never run, and can have no `{key}`"
            )
        threaded, altered = self.toolchain.threaded, frozenset(self.altered)
        return Example(self.name, self.source, table, cases, _lanes(table, program), threaded, altered)

    def _case(self, point: Point) -> Case:
        def fill(template: Scalar) -> str:
            return re.sub(r"\{([^{}]+)\}", lambda match: str(point.get(match[1], match[0])), str(template))

        table, source, toolchain = self.table, self.source, self.toolchain
        altered = altered_texts(table, source, self.code, fill)
        self.altered |= altered.keys()
        text, trailer = split_expectation(altered.get(source, self.code.text(source)))
        flags = tuple(map(fill, table.flags))
        entry = Entry(source, flags, self.settings)
        files = gather(self.code, toolchain, entry, altered | {source: text})
        for name in altered.keys() - files.keys() - self.inputs.keys():
            raise FieldError("replace", f"`{source}` does not use `{name}`, so nothing would be replaced")
        inputs = dict(self.inputs)
        for name in altered.keys() & inputs.keys():  # and its copy under the bare name
            copies = (
                each
                for each, data in self.inputs.items()
                if data is self.inputs[name] and name.endswith(each)
            )
            inputs |= dict.fromkeys(copies, altered[name].encode())
        runnable = bool(table.skip) or toolchain.has_main(source, files)
        program = Program(
            self._tool(files),
            source,
            files,
            inputs,
            flags,
            runnable,
            table.refusals,
            table.needs == "upstream",
            table.toolchain or "",
            toolchain.target(entry),
        )
        args, rts = tuple(map(fill, table.args)), tuple(map(fill, table.rts))
        run = Run(
            args,
            fill(table.stdin),
            table.checksum,
            table.own_metrics,
            table.stderr,
            rts,
            table.exit,
            tuple(sorted(table.outputs)),
        )
        by_hand = toolchain.by_hand(program, run if runnable and not table.fails else None)
        expected = self._expected(point, fill(table.expect_file or ""), trailer)
        return Case(case_name(self.name, point), point, program, run, *expected, by_hand)

    def _tool(self, files: Files) -> Tool:
        tool = self.toolchain.tool(files, self.settings)
        if self.choice is None:
            return tool
        return replace(
            tool, compiler=self.settings.command(self.choice.compiler), optional=self.choice.optional
        )

    def _expected(self, point: Point, file: str, trailer: str | None) -> tuple[Value | None, str]:
        """The value, and the words for what states it."""
        expect = self.table.expect
        if file:
            name, data = expected_in(file, self.source, self.code)
            return value_of(data), self.code.shown(name)
        if (declared := expect.get(point_label(point)) if isinstance(expect, dict) else expect) is not None:
            return value_of(str(declared).encode()), f"`expect` at {self.expect_at}"
        first = self.code.text(self.source).rstrip().count("\n") + 1 - (trailer or "").count("\n")
        declared_by = f"the `#|` lines at {self.code.place(self.source, first)}"
        return None if trailer is None else value_of(trailer.encode()), declared_by


def _check_expect(table: Table, points: list[Point]) -> None:
    if not isinstance(table.expect, dict):
        return
    labels = [point_label(point) for point in points if point]
    for label in table.expect:
        if label not in labels:
            raise FieldError("expect", f"`{label}` is no point of the sweep{suggest(label, labels)}")


def _lanes(table: Table, program: Program) -> tuple[Lane, ...]:
    if table.fails or not program.runnable:
        return (lanes.CHECK,)
    toolchain = toolchain_of(program.tool)
    if table.threads and not toolchain.threaded:
        raise FieldError("threads", f"the toolchain of `{program.source}` has no thread counts")
    usual = set(toolchain.usual_lanes(program))
    if toolchain.threaded:
        usual.remove(lanes.CPU)
        usual.update(lanes.CPU if n == "all" else Lane(Kind.CPU, n) for n in table.threads or (1, "all"))
    named = set(map(Lane.parse, table.lanes or ()))
    for lane in named:
        if not toolchain.can_use(program, lane):
            raise FieldError(
                "lanes", f"`{program.source}` has no lane `{lane}`{suggest('', map(str, usual))}"
            )
    return tuple(sorted(named or usual))
