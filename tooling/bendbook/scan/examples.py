"""From a table, or a bare path, to an example: its programs, lanes and expected values."""

import posixpath
import re
from itertools import product

from bendbook.model import lanes
from bendbook.model.checksums import value_of
from bendbook.model.directives import Scalar
from bendbook.model.examples import Case, Example, Point, Table, case_name, point_label
from bendbook.model.jobs import Program, Run
from bendbook.model.lanes import Kind, Lane
from bendbook.model.problems import BookError, suggest
from bendbook.model.schema import FieldError
from bendbook.model.settings import Settings
from bendbook.scan.code_dir import MAX_INPUT_BYTES, CodeDir
from bendbook.scan.programs import gather, split_expectation
from bendbook.toolchains.base import Toolchain
from bendbook.toolchains.registry import toolchain_for, toolchain_of


def make_example(name: str, table: Table, code: CodeDir, settings: Settings) -> Example:
    try:
        source = code.locate(table.source)
    except BookError as error:
        raise FieldError("source", error.message) from error
    toolchain = toolchain_for(source, settings.options.toolchains)
    if toolchain is None:
        raise FieldError("source", f"no toolchain knows `{source}`; add one under `toolchains` in mkdocs.yml")
    try:
        toolchain.check_flags(table.flags)
    except BookError as error:
        raise FieldError("flags", error.message) from error
    try:
        toolchain.check_rts(tuple(map(str, table.rts)))
    except BookError as error:
        raise FieldError("rts", error.message) from error
    points = [dict(zip(table.sweep, values, strict=True)) for values in product(*table.sweep.values())]
    _check_expect(table, points)
    inputs = _inputs(table, source, code)
    cases = tuple(_case(name, table, point, source, toolchain, inputs, code, settings) for point in points)
    program = cases[0].program
    if not program.runnable and table.expect is not None:
        raise FieldError("expect", f"`{source}` has no `main`, so it prints nothing to `expect`")
    if not program.runnable and table.stderr:
        raise FieldError("stderr", f"`{source}` has no `main`, so it prints nothing on `stderr`")
    return Example(name, source, table, cases, _lanes(table, program), toolchain.threaded)


def _case(
    name: str,
    table: Table,
    point: Point,
    source: str,
    toolchain: Toolchain,
    inputs: dict[str, bytes],
    code: CodeDir,
    settings: Settings,
) -> Case:
    def fill(template: Scalar) -> str:
        return re.sub(r"\{([^{}]+)\}", lambda match: str(point.get(match[1], match[0])), str(template))

    text = _replaced(code.text(source), {old: fill(new) for old, new in table.replace.items()}, source)
    text, trailer = split_expectation(text)
    flags = tuple(map(fill, table.flags))
    files = gather(code, toolchain, source, text, flags)
    runnable = bool(table.skip) or toolchain.has_main(source, files)
    tool = toolchain.tool(files, settings)
    program = Program(tool, source, files, inputs, flags, runnable, table.fails, table.needs == "upstream")
    args, rts = tuple(map(fill, table.args)), tuple(map(fill, table.rts))
    run = Run(args, fill(table.stdin), table.checksum, table.own_metrics, table.stderr, rts)
    by_hand = toolchain.by_hand(program, run if runnable and not table.fails else None)

    stated = table.expect.get(point_label(point)) if isinstance(table.expect, dict) else table.expect
    stated_by = "`expect`"
    if stated is None:
        stated, stated_by = trailer, f"the `#|` lines of {code.shown(source)}"
    expected = None if stated is None else value_of(str(stated).encode())
    return Case(case_name(name, point), point, program, run, expected, stated_by, by_hand)


def _replaced(text: str, replacements: dict[str, str], source: str) -> str:
    spans = []
    for old, new in replacements.items():
        if (times := text.count(old)) != 1:
            raise FieldError("replace", f"`{old}` must match exactly once in `{source}`, not {times} times")
        spans.append((text.index(old), text.index(old) + len(old), new))
    limit = len(text)
    for start, end, new in sorted(spans, reverse=True):
        if end > limit:
            raise FieldError("replace", "two of the texts to replace overlap")
        text, limit = text[:start] + new + text[end:], start
    return text


def _inputs(table: Table, source: str, code: CodeDir) -> dict[str, bytes]:
    """Each input under its own path and, where that is unambiguous, under its bare name too."""
    found = {}
    for typed in table.inputs:
        beside = posixpath.join(posixpath.dirname(source), typed)
        try:
            name = code.locate(beside if code.has(beside) and not code.has(typed) else typed)
            found[name] = code.data(name, MAX_INPUT_BYTES)
        except BookError as error:
            raise FieldError("inputs", str(error)) from error
    bare = [posixpath.basename(name) for name in found]
    taken = {name.split("/")[0] for name in (*found, source)}
    aliases = zip(bare, found.values(), strict=True)
    return found | {name: data for name, data in aliases if bare.count(name) == 1 and name not in taken}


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
