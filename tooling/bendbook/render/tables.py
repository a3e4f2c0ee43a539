"""Timing tables and inline figures, ready for a template."""

from collections.abc import Callable
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from bendbook import lanes
from bendbook.plan.examples import point_label
from bendbook.render import badges
from bendbook.scan.directives import Availability, Checks, Checksum, Speedup, Time, Timed, Timings
from bendbook.verify import figures
from bendbook.verify.ledger import Reading, ratio, wall_time
from bendbook.verify.results import Result
from bendbook.verify.verdict import Verdict

MEASURING = "measuring…"


class Cell(Struct, frozen=True):
    text: str
    spread: str = ""


class Row(Struct, frozen=True):
    result: Result
    point: str
    lane_note: str
    marks: tuple[str, ...]
    cells: list[Cell]  # empty where `absence` says why
    absence: str


class Group(Struct, frozen=True):
    example: str
    toolchain: str
    rows: list[Row]


class TableView(Struct, frozen=True):
    headings: list[str]
    groups: list[Group]
    swept: bool
    checksums: bool
    provenance: str
    url: str | None
    timed: bool = True

    @property
    def rows(self) -> list[Row]:
        return [row for group in self.groups for row in group.rows]


class InlineView(Struct, frozen=True):
    text: str
    title: str = ""
    marks: tuple[str, ...] = ()
    code: bool = False

    def __str__(self) -> str:
        return self.text + (f" ({', '.join(self.marks)})" if self.marks else "")


def time_cell(reading: Reading, *, published: bool = True) -> Cell:
    if reading.figure is None:
        return Cell(MEASURING if reading.pending else "—")
    exact = published and all(result.status == "cited" for result in reading.results)
    spread = figures.show_time_range(reading.figure, exact=exact) if reading.figure.resolved else ""
    return Cell(figures.show_time(reading.figure, exact=exact), spread)


def ratio_cell(reading: Reading) -> Cell:
    if reading.figure is None or not reading.figure.resolved:
        return Cell("—")
    return Cell(figures.show_ratio(reading.figure), figures.show_ratio_range(reading.figure))


def absence(result: Result) -> str:
    words = {"pending": MEASURING, "failed": "failed", "skipped": f"not verified: {result.reason}"}
    if result.status == "unavailable":
        return f"unavailable: {result.reason}"
    return words.get(result.status, wall_time(result).missing)


def table(directive: Timings, verdict: Verdict) -> TableView:
    ledger = verdict.ledger
    results = ledger.series(directive)
    timed = [result for result in results if result.seconds]
    metrics = list(dict.fromkeys(name for result in timed for name in result.metrics))
    cited = results[0].origin.citation is not None
    headings = ["Wall time", "Entry cost", "Work"] if directive.net else ["Time" if cited else "Median"]
    against = (
        [r for r in ledger.of(directive.against, directive.machine) if r in timed]
        if directive.against
        else None
    )

    def baseline_of(result: Result) -> Result | None:
        if against is not None:
            return next((r for r in against if r.point in (result.point, {})), None)
        same_case = [other for other in timed if other.case == result.case]
        peers = (
            same_case if len(same_case) > 1 else [other for other in timed if other.example == result.example]
        )
        return peers[0] if len(peers) > 1 else None

    compared = any(map(baseline_of, timed))

    def cells(result: Result) -> list[Cell]:
        reading, baseline = ledger.reading(result, directive), baseline_of(result)
        found = [time_cell(wall_time(result))]
        if directive.net:
            floor = ledger.floor_of(result)
            found += [time_cell(wall_time(floor)) if floor else Cell("—"), time_cell(reading)]
        for name in metrics:
            found.append(
                time_cell(ledger.reading(result, Timed(metric=name))) if name in result.metrics else Cell("—")
            )
        if not compared:
            return found
        if baseline is None or baseline is result:
            return [*found, Cell("baseline" if baseline else "—")]
        return [*found, ratio_cell(ratio(ledger.reading(baseline, directive), reading))]

    speedup = "Speed-up" + (
        f" of {directive.metric}" if directive.metric else " of work" if directive.net else ""
    )
    headings += [*metrics, speedup] if compared else metrics
    return _tabulate(results, headings, lambda r: cells(r) if r.seconds else [], verdict)


def checks(directive: Checks, verdict: Verdict) -> TableView:
    """The lanes of examples that are too slow to time, or whose times do not matter."""
    results = [result for name in directive.examples for result in verdict.ledger.of(name)]
    view = _tabulate(results, ["Status"], lambda result: [Cell("verified")] * result.passed, verdict)
    return replace(view, timed=False, provenance=badges.provenance(results, verb="Run"))


def _tabulate(
    results: list[Result], headings: list[str], cells: Callable[[Result], list[Cell]], verdict: Verdict
) -> TableView:
    def row(result: Result) -> Row:
        note = badges.lane_note(result, verdict.plan.examples.get(result.example))
        marks = tuple(mark for mark in badges.marks([result]) if mark != "draft")
        found = cells(result)
        return Row(result, point_label(result.point), note, marks, found, "" if found else absence(result))

    groups = []
    for example, members in groupby(results, lambda result: result.example):
        rows = [row(result) for result in _without_repeats(list(members))]
        groups.append(Group(example, badges.listed(r.result.toolchain for r in rows if r.cells), rows))
    origin, swept = results[0].origin, any(result.point for result in results)
    return TableView(headings, groups, swept, origin.citation is None, badges.provenance(results), origin.url)


def _without_repeats(results: list[Result]) -> list[Result]:
    """A lane that is unavailable at every point of a sweep is said once, last."""
    absent = {}
    for lane in dict.fromkeys(result.lane for result in results):
        own = [result for result in results if result.lane == lane]
        if len(own) > 1 and all(r.status == "unavailable" and r.reason == own[0].reason for r in own):
            absent[lane] = Result(own[0].example, lane, "unavailable", own[0].origin, reason=own[0].reason)
    return [result for result in results if result.lane not in absent] + list(absent.values())


def inline_figure(directive: Time, reading: Reading) -> InlineView:
    if reading.figure is None:
        where = "here" if directive.machine is None else f"on {directive.machine}"
        return (
            InlineView(MEASURING) if reading.pending else InlineView(f"not measured {where}", reading.missing)
        )
    if isinstance(directive, Speedup):
        cell = Cell(figures.show_ratio(reading.figure), ratio_cell(reading).spread)
    else:
        cell = time_cell(reading, published=directive.per == 1)
    origin = reading.results[0].origin
    source = ("cited",) if origin.citation else (f"on {origin.name}",) if origin.name else ()
    title = (f"Range {cell.spread}. " if cell.spread else "") + badges.provenance(reading.results)
    return InlineView(cell.text, title, source + badges.marks(reading.results))


def inline_checksum(directive: Checksum, verdict: Verdict) -> InlineView:
    results = verdict.ledger.at_one_point(directive.example, None, directive.at)
    state, note = badges.describe(verdict.plan.examples[results[0].example], results)
    expected = verdict.cases[results[0].case].expected
    found = [result for result in results if result.value]
    if not found:
        return InlineView(MEASURING if state == "pending" else "not verified here", note)
    marks = ("failed",) if state == "failed" else tuple(m for m in badges.marks(found) if m != "draft")
    # With a tolerance the lanes may differ a little; the value that they were held to is the book's.
    return InlineView(str(expected if expected and not marks else found[0].value), note, marks, code=True)


def inline_availability(directive: Availability, verdict: Verdict) -> InlineView:
    """The end of a sentence that begins "This lane"."""
    results = [result for result in verdict.ledger.of(directive.example) if result.lane == directive.lane]
    if not results or results[0].status == "pending":
        return InlineView(MEASURING)
    if not results[0].passed:
        return InlineView(f"did not run here: {results[0].reason}")
    kind = "the CPU device " if directive.lane == lanes.GPU_ON_CPU else ""
    return InlineView(f"ran here, on {kind}{results[0].device}")
