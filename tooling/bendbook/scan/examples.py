"""From a table, or a bare path, to an example: its programs, lanes and expected values."""

import json
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, product

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.chapters import Scalar
from bendbook.model.checksums import Value, value_of
from bendbook.model.examples import (
    RUN_KEYS,
    THREADS,
    Case,
    Example,
    Point,
    Share,
    Table,
    case_name,
    point_label,
)
from bendbook.model.jobs import Program, Run, Tool
from bendbook.model.lanes import Kind, Lane
from bendbook.model.problems import BookError, Place
from bendbook.scan.chains import Assembly, Chains, assemble
from bendbook.scan.code_dir import MAX_INPUT_BYTES, CodeDir
from bendbook.scan.inputs import altered_texts, expected_in, inputs_of, locate, workdir_of
from bendbook.scan.manifest import Manifest
from bendbook.scan.programs import gather, split_expectation
from bendbook.scan.transcripts import steps_in
from bendbook.store.schema import FieldError
from bendbook.text.plain import split_lines
from bendbook.text.sessions import steps_of
from bendbook.text.words import suggest
from bendbook.toolchains.base import Entry, Files
from bendbook.toolchains.registry import Toolchains, toolchain_of
from bendbook.toolchains.transcripts import Transcript

_OF_TESTS = {r"; finished in [\d.]+s$": ""}


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except BookError as error:
        raise FieldError(key, error.message) from error


class _Built(Struct, frozen=True):
    """A program, with what the examples in it need to know of their places there."""

    program: Program
    origins: tuple[Place, ...]
    parts: dict[str, range]
    lines: dict[str, range]
    sources: tuple[tuple[range, str], ...]


class Makers:
    """What the examples of one book have in common."""

    def __init__(
        self, manifest: Manifest, code: CodeDir, toolchains: Toolchains, apart: Collection[str]
    ) -> None:
        self.manifest, self.code, self.toolchains = manifest, code, toolchains
        self.chains = Chains(manifest, code, toolchains, apart)
        self.shared: dict[str, _Built] = {}  # by the last example of a run

    def example(self, name: str, table: Table) -> Example:
        return _ExampleMaker(name, table, self).example()


class _ExampleMaker:
    def __init__(self, name: str, table: Table, makers: Makers) -> None:
        self.name, self.table, self.makers, self.code = name, table, makers, makers.code
        self.settings = self.code.settings
        with _blaming("source"):
            self.source = source = self.code.locate(table.source)
        with _blaming("wrap"):
            built = locate(table.wrapper, source, self.code) if table.wrapper else source
        with _blaming("toolchain" if table.toolchain else "source"):
            self.toolchain, self.choice = makers.toolchains.of_table(table, built)
        self.steps = (
            steps_in(source, self.toolchain.name, table, self.code)
            if isinstance(self.toolchain, Transcript)
            else ()
        )
        self.workdir = workdir_of(table, source, self.code)
        self.inputs = inputs_of(table, source, self.code)
        self.altered: set[str] = set()
        self.origins: tuple[Place, ...] = ()

    def example(self) -> Example:
        table, toolchain = self.table, self.toolchain
        with _blaming("flags"):
            toolchain.check_flags(table.flags)
        with _blaming("rts"):
            toolchain.check_rts(tuple(map(str, table.rts)))
        if table.workdir and not self.steps:
            raise FieldError("workdir", "only a transcript has a `workdir`")
        if table.tests and toolchain.name != "rust":
            raise FieldError("tests", "`tests` is for Rust; run other tests in a transcript")
        points = [dict(zip(table.sweep, values, strict=True)) for values in product(*table.sweep.values())]
        _check_expect(table, points)
        cases = tuple(map(self._case, points))
        program, run = cases[0].program, cases[0].run
        for key in () if program.runnable else table.given(RUN_KEYS):
            raise FieldError(
                key, f"`{self.source}` has no `main`, so it is never run, and can have no `{key}`"
            )
        if not table.run and program.tool.recipe and not program.tool.recipe.build:
            raise FieldError(
                "run", "its toolchain has no `build` step, so nothing would be checked; use `skip`"
            )
        threaded = toolchain.threaded or any(THREADS in word for word in (*run.args, *run.env.values()))
        found = _lanes(table, program, threaded=threaded)
        return Example(
            self.name,
            self.source,
            table,
            cases,
            found,
            threaded,
            frozenset(self.altered),
            self.origins,
            self.steps,
        )

    def _case(self, point: Point) -> Case:
        def fill(template: Scalar) -> str:
            return re.sub(r"\{([^{}]+)\}", lambda match: str(point.get(match[1], match[0])), str(template))

        table, source = self.table, self.source
        altered = altered_texts(table, source, self.code, fill)
        self.altered |= altered.keys()
        inputs, stdin_file = self._inputs(altered), ""
        if table.stdin_file:
            with _blaming("stdin_file"):
                stdin_file = locate(fill(table.stdin_file), source, self.code)
                inputs.setdefault(stdin_file, self.code.data(stdin_file, MAX_INPUT_BYTES))
        names = self.makers.chains.run_of(self.name)
        if (built := self.makers.shared.get(names[-1])) is None:
            built = self._build(names, altered, inputs, tuple(map(fill, table.flags)))
            if len(names) > 1:
                self.makers.shared[names[-1]] = built
        self.origins = (
            tuple(self.code.places(source, self.steps[-1].output.stop)) if self.steps else built.origins
        )
        surroundings = Run(
            args=tuple(map(fill, table.args)),
            rts=tuple(map(fill, table.rts)),
            stdin=fill(table.stdin),
            stdin_file=stdin_file,
            env={name: fill(value) for name, value in table.env.items()},
            workdir=self.workdir,
        )
        run = replace(
            surroundings,
            checksum=table.checksum,
            metrics=table.own_metrics,
            stderr=table.stderr,
            exit=table.exit,
            outputs=tuple(sorted(table.outputs)),
            filters=(_OF_TESTS if table.tests else {}) | table.filters,
            unordered=table.unordered,
            varies=table.varies,
        )
        is_run = built.program.runnable and table.run and not table.fails
        by_hand = self.toolchain.by_hand(built.program, run if is_run else None)
        _, trailer = (
            ("", None) if self.steps else split_expectation(altered.get(source, self.code.text(source)))
        )
        expected = self._expected(point, fill(table.expect_file or ""), trailer)
        share = self._share(built, surroundings, run)
        return Case(case_name(self.name, point), point, built.program, run, *expected, by_hand, share)

    def _inputs(self, altered: dict[str, str]) -> dict[str, bytes]:
        inputs = dict(self.inputs)
        for name in altered.keys() & inputs.keys():  # and its copy under the bare name
            copies = (
                each
                for each, data in self.inputs.items()
                if data is self.inputs[name] and name.endswith(each)
            )
            inputs |= dict.fromkeys(copies, altered[name].encode())
        return inputs

    def _build(
        self, names: list[str], altered: dict[str, str], inputs: dict[str, bytes], flags: tuple[str, ...]
    ) -> _Built:
        table, toolchain, code, chains = self.table, self.toolchain, self.code, self.makers.chains
        tables = self.makers.manifest.tables
        sources = [self.source if name == self.name else code.locate(tables[name].source) for name in names]
        if self.steps:
            steps = [steps_of(split_lines(code.text(source)), toolchain.name) for source in sources]
            assembly = Assembly(
                sources[0],
                json.dumps([step.command for own in steps for step in own]),
                (),
                list(range(1, len(names) + 1)),
            )
            sizes, files = list(map(len, steps)), {assembly.source: assembly.text.encode()}
        else:
            texts = [split_expectation(altered.get(source, code.text(source)))[0] for source in sources]
            dividers = ["", *(toolchain.divider if chains.is_divided(name) else "" for name in names[1:])]
            assembly = Assembly(self.source, texts[0], (), [1])
            if len(names) > 1 or table.wrap or self.source in code.fences:
                with _blaming("wrap"):
                    assembly = assemble(list(zip(sources, texts, dividers, strict=True)), table.wrap, code)
            sizes = [1, *(1 if divider else 0 for divider in dividers[1:])]
            files = gather(
                code,
                toolchain,
                Entry(assembly.source, flags, self.settings),
                altered | {assembly.source: assembly.text},
            )
        for name in altered.keys() - files.keys() - inputs.keys() - {self.source}:
            raise FieldError(
                "replace", f"`{self.source}` does not use `{name}`, so nothing would be replaced"
            )
        program = Program(
            self._tool(files),
            assembly.source,
            files,
            inputs,
            flags,
            bool(table.skip) or table.tests or toolchain.has_main(assembly.source, files),
            table.refusals,
            table.needs == "upstream",
            table.toolchain or "",
            toolchain.target(Entry(assembly.source, flags, self.settings)),
            table.tests,
        )
        parts = {
            name: range(end - max(size, 1), end)
            for name, size, end in zip(names, sizes, accumulate(sizes), strict=True)
        }
        lines = dict(
            zip(names, map(range, assembly.starts, [*assembly.starts[1:], sys.maxsize]), strict=True)
        )
        own = (
            range(start, start + len(split_lines(code.text(source))))
            for start, source in zip(assembly.starts, sources, strict=True)
        )
        return _Built(program, assembly.origins, parts, lines, tuple(zip(own, sources, strict=True)))

    def _share(self, built: _Built, surroundings: Run, run: Run) -> Share | None:
        name, earlier, chains = self.name, self.table.continues, self.makers.chains
        if not (self.steps or earlier or name in chains.continued):
            return None
        last, lines = chains.run_of(name)[-1], built.lines[name]
        is_first = not chains.shares_run(earlier, name)
        own = replace(run if is_first and name == last and not self.steps else surroundings, divided=True)
        after = earlier if earlier and not chains.is_divided(name) else None
        return Share(
            own,
            built.parts[name],
            built.parts[last].stop,
            range(0 if is_first else lines.start, lines.stop),
            after,
            built.sources,
        )

    def _tool(self, files: Files) -> Tool:
        tool = self.toolchain.tool(files, self.settings)
        if self.choice is None:
            return tool
        return replace(
            tool, compiler=self.settings.command(self.choice.compiler), optional=self.choice.optional
        )

    def _expected(self, point: Point, file: str, trailer: str | None) -> tuple[Value | None, str]:
        """The value, and the words for what states it."""
        expect, value = self.table.expect, partial(value_of, unordered=self.table.unordered)
        if file:
            name, data = expected_in(file, self.source, self.code)
            return value(data), self.code.shown(name)
        if (declared := expect.get(point_label(point)) if isinstance(expect, dict) else expect) is not None:
            return value(
                str(declared).encode()
            ), f"`expect` at {self.makers.manifest.place(self.name, 'expect')}"
        first = self.code.text(self.source).rstrip().count("\n") + 1 - (trailer or "").count("\n")
        declared_by = f"the `#|` lines at {self.code.place(self.source, first)}"
        return None if trailer is None else value(trailer.encode()), declared_by


def _check_expect(table: Table, points: list[Point]) -> None:
    if not isinstance(table.expect, dict):
        return
    labels = [point_label(point) for point in points if point]
    for label in table.expect:
        if label not in labels:
            raise FieldError("expect", f"`{label}` is no point of the sweep{suggest(label, labels)}")


def _lanes(table: Table, program: Program, *, threaded: bool) -> tuple[Lane, ...]:
    if table.fails or not program.runnable or not table.run:
        return (lanes.CHECK,)
    toolchain = toolchain_of(program.tool)
    if table.threads and not threaded:
        advice = 'pass it one in `args`, or with `env = { OMP_NUM_THREADS = "{threads}" }`'
        raise FieldError("threads", f"the toolchain of `{program.source}` has no thread counts; {advice}")
    usual = set(toolchain.usual_lanes(program))
    if threaded and lanes.CPU in usual:
        usual.remove(lanes.CPU)
        usual.update(lanes.CPU if n == "all" else Lane(Kind.CPU, n) for n in table.threads or (1, "all"))
    named = set(map(Lane.parse, table.lanes or ()))
    for lane in named:
        if not toolchain.can_use(program, lane) and not (threaded and lane.on_cpu):
            raise FieldError(
                "lanes", f"`{program.source}` has no lane `{lane}`{suggest('', map(str, usual))}"
            )
    return tuple(sorted(named or usual))
