"""From a table, or a bare path, to an example: its programs, lanes and expected values."""

import posixpath
import re
from collections.abc import Mapping
from itertools import product

from msgspec import Struct

from bendbook import lanes
from bendbook.checksums import Value, value_of
from bendbook.plan import languages
from bendbook.plan.code_dir import MAX_INPUT_BYTES, CodeDir
from bendbook.plan.jobs import Program, Run, Tool
from bendbook.plan.manifest import Table
from bendbook.problems import BookError, suggest
from bendbook.scan.directives import Scalar
from bendbook.schema import FieldError
from bendbook.settings import Settings

Point = dict[str, Scalar]


def point_label(point: Mapping[str, Scalar]) -> str:
    return ",".join(f"{name}={value}" for name, value in sorted(point.items()))


def case_name(example: str, point: Mapping[str, Scalar]) -> str:
    return f"{example}[{point_label(point)}]" if point else example


class Case(Struct, frozen=True, eq=False):
    """An example at one point of its sweep. Without a sweep there is one, at the empty point."""

    name: str
    point: Point
    program: Program
    run: Run
    expected: Value | None
    expected_by: str


class Example(Struct, frozen=True, eq=False):
    name: str
    source: str
    table: Table
    cases: tuple[Case, ...]
    lanes: tuple[str, ...]
    threaded: bool

    @property
    def runnable(self) -> bool:
        return self.lanes != (lanes.CHECK,)

    def can_use(self, lane: str) -> bool:
        """Whether a page may ask for `lane`: thread counts need no entry in the table."""
        return lane in self.lanes or (self.threaded and self.runnable and lane.startswith(lanes.CPU))


def make_example(name: str, table: Table, code: CodeDir, settings: Settings) -> Example:
    try:
        source = code.locate(table.source)
    except BookError as error:
        raise FieldError("source", error.message) from error
    language = languages.language_of(source, settings.options.toolchains)
    if language is None:
        raise FieldError("source", f"no toolchain knows `{source}`; add one under `toolchains` in mkdocs.yml")
    if language == "bend" and table.flags:
        raise FieldError("flags", "the Bend compilers take no `flags`")
    inputs = _inputs(table, source, code)
    points = [dict(zip(table.sweep, values, strict=True)) for values in product(*table.sweep.values())]
    _check_expect(table, points)
    cases = tuple(_case(name, table, point, source, language, inputs, code, settings) for point in points)
    program = cases[0].program
    recipe = program.tool.recipe
    threaded = language == "bend" or bool(recipe and any("{threads}" in word for word in recipe.run))
    if not program.runnable and table.expect is not None:
        raise FieldError("expect", f"`{source}` has no `main`, so it prints nothing to `expect`")
    return Example(name, source, table, cases, _lanes(table, program, threaded), threaded)


def _case(
    name: str,
    table: Table,
    point: Point,
    source: str,
    language: str,
    inputs: dict[str, bytes],
    code: CodeDir,
    settings: Settings,
) -> Case:
    def fill(template: Scalar) -> str:
        return re.sub(r"\{([^{}]+)\}", lambda match: str(point.get(match[1], match[0])), str(template))

    text = _replaced(code.text(source), {old: fill(new) for old, new in table.replace.items()}, source)
    text, trailer = languages.split_expectation(text)
    flags = tuple(map(fill, table.flags))
    files = languages.gather(code, language, source, text, flags)
    runnable = bool(table.skip) or languages.has_main(language, source, files)
    if language == "c" and languages.uses_opencl(files):
        language = "opencl"
    bend = settings.options.bend if language == "bend" else "auto"
    if "/" in bend and not bend.startswith("~"):
        bend = str(settings.root / bend)
    tool = Tool(language, bend, settings.options.toolchains.get(language))
    program = Program(tool, source, files, inputs, flags, runnable, table.fails, table.needs == "upstream")
    run = Run(tuple(map(fill, table.args)), fill(table.stdin), table.checksum, table.metrics)
    expect = table.expect.get(point_label(point)) if isinstance(table.expect, dict) else table.expect
    stated, by = (
        (trailer, f"the `#|` lines of {code.shown(source)}") if expect is None else (expect, "`expect`")
    )
    expected = None if stated is None else value_of(str(stated).encode())
    return Case(case_name(name, point), point, program, run, expected, by)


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
    labels = [point_label(point) for point in points if point]
    for label in table.expect if isinstance(table.expect, dict) else ():
        if label not in labels:
            raise FieldError("expect", f"`{label}` is no point of the sweep{suggest(label, labels)}")


def _lanes(table: Table, program: Program, threaded: bool) -> tuple[str, ...]:
    if table.fails or not program.runnable:
        return (lanes.CHECK,)
    if table.threads and not threaded:
        raise FieldError("threads", f"the toolchain of `{program.source}` has no thread counts")
    counts = [lanes.CPU if n == "all" else f"cpu:{n}" for n in table.threads or (1, "all")]
    language = program.tool.language
    usual = {"opencl": list(lanes.DEVICE_LANES), "cuda": [lanes.GPU]}.get(language, [lanes.CPU])
    if threaded:
        usual = counts + list(
            lanes.DEVICE_LANES if language == "bend" and languages.has_bang(program.files) else ()
        )
    for lane in table.lanes or ():
        if lane not in usual and not (language == "bend" or (threaded and lane.startswith(lanes.CPU))):
            raise FieldError("lanes", f"`{program.source}` has no lane `{lane}`{suggest('', usual)}")
    return tuple(sorted(set(table.lanes or usual), key=lanes.order))
