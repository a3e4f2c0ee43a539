"""Tables of times and of checks, ready for a template."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from msgspec import Struct

from bendbook.model import metrics
from bendbook.model.directives import Checks, Timed, Timings
from bendbook.model.examples import point_label
from bendbook.model.measurements import Ending, Measurement
from bendbook.model.results import Result, Status
from bendbook.render import badges
from bendbook.render.cells import DASH, Cell, absence, figure_cell, ratio_cell
from bendbook.render.results import ResultView
from bendbook.text.words import listed
from bendbook.verify.ledger import wall_time
from bendbook.verify.verdict import Verdict

_BUILT_IN_HEADINGS = {metrics.COLD: "Cold run", metrics.USER: "CPU time", metrics.MEMORY: "Peak memory"}


class Row(Struct, frozen=True):
    result: ResultView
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
    spreads: list[str]  # for each heading, what the small figures under it are
    groups: list[Group]
    swept: bool
    checksums: bool
    provenance: str
    url: str | None
    timed: bool

    @property
    def rows(self) -> list[Row]:
        return [row for group in self.groups for row in group.rows]


class _Column(Struct, frozen=True):
    heading: str
    cell: Callable[[Result], Cell]
    spread: str = "range"


def timings(directive: Timings, verdict: Verdict) -> TableView:
    results = verdict.ledger.series(directive)
    columns = _Timings(directive, verdict, results).columns()
    return _table(results, columns, verdict, timed=True)


def checks(directive: Checks, verdict: Verdict) -> TableView:
    """The lanes of examples that are too slow to time, or whose times do not matter."""
    results = [result for name in directive.examples for result in verdict.ledger.of(name)]
    return _table(results, [_Column("Status", lambda _: Cell("verified"), "")], verdict, timed=False)


class _Timings:
    def __init__(self, directive: Timings, verdict: Verdict, results: list[Result]) -> None:
        self.directive, self.ledger = directive, verdict.ledger
        self.cited = results[0].origin.citation is not None
        self.timed = [result for result in results if result.times.seconds]

    def columns(self) -> list[_Column]:
        metric = self.directive.metric
        own_metrics = dict.fromkeys(name for result in self.timed for name in result.times.metrics)
        if self.directive.net:
            columns = [
                _Column("Wall time", self.wall),
                _Column("Entry cost", self.entry),
                _Column("Work", self.asked),
            ]
        elif metric in _BUILT_IN_HEADINGS and metric not in own_metrics:
            columns = [_Column(_BUILT_IN_HEADINGS[metric], self.asked)]
        else:
            columns = [_Column("Time" if self.cited else "Median", self.wall)]
        columns += [_Column(name, partial(self.own_metric, name)) for name in own_metrics]
        if any(map(self.baseline_of, self.timed)):
            in_rounds = any(result.times.sitting for result in self.timed)
            columns.append(
                _Column(self.ratio_heading(), self.ratio, "95% interval" if in_rounds else "range")
            )
        return columns

    def ratio_heading(self) -> str:
        figure = self.ledger.reading(self.timed[0], self.directive).figure
        if figure and figure.is_size:
            return f"Saving in {self.directive.metric}"
        if self.directive.metric:
            return f"Speed-up of {'CPU time' if self.directive.metric == 'user' else self.directive.metric}"
        return "Speed-up of work" if self.directive.net else "Speed-up"

    def baseline_of(self, result: Result) -> Result | None:
        """The first row of `against`; else of the same case, if it has several; else of the same example."""
        if self.directive.against is not None:
            name = self.ledger.of(self.directive.against, self.directive.machine)[0].example
            rows = (row for row in self.timed if row.example == name and row.point in (result.point, {}))
            return next(rows, None)
        same_case = [row for row in self.timed if row.case == result.case]
        same_example = [row for row in self.timed if row.example == result.example]
        return next((peers[0] for peers in (same_case, same_example) if len(peers) > 1), None)

    def wall(self, result: Result) -> Cell:
        return figure_cell(wall_time(result))

    def entry(self, result: Result) -> Cell:
        floor = self.ledger.floor_of(result)
        return self.wall(floor) if floor else DASH

    def asked(self, result: Result) -> Cell:
        return figure_cell(self.ledger.reading(result, self.directive))

    def own_metric(self, name: str, result: Result) -> Cell:
        if name not in result.times.metrics:
            return DASH
        return figure_cell(self.ledger.reading(result, Timed(metric=name)))

    def ratio(self, result: Result) -> Cell:
        baseline = self.baseline_of(result)
        if baseline is None:
            return DASH
        if baseline is result:
            return Cell("baseline")
        readings = (self.ledger.reading(side, self.directive) for side in (baseline, result))
        return ratio_cell(self.ledger.compare(*readings), against=baseline.example != result.example)


def _table(results: list[Result], columns: list[_Column], verdict: Verdict, *, timed: bool) -> TableView:
    def row_of(result: Result) -> Row:
        filled = result.times.seconds if timed else result.passed
        cells = [column.cell(result) for column in columns] if filled else []
        note = badges.lane_note(result, verdict.book.examples.get(result.example))
        marks = badges.marks([result])
        why_not = "" if cells else absence(result)
        return Row(ResultView(result), point_label(result.point), note, marks, cells, why_not)

    groups = []
    for example, members in groupby(results, lambda result: result.example):
        rows = [row_of(result) for result in _without_repeats(list(members))]
        groups.append(Group(example, listed(row.result.toolchain for row in rows if row.cells), rows))
    origin = results[0].origin
    return TableView(
        headings=[column.heading for column in columns],
        spreads=[column.spread for column in columns],
        groups=groups,
        swept=any(result.point for result in results),
        checksums=origin.citation is None,
        provenance=badges.provenance(results, "Measured" if timed else "Run"),
        url=origin.url,
        timed=timed,
    )


def _without_repeats(results: list[Result]) -> list[Result]:
    """A lane that is unavailable at every point of a sweep is said once, last."""
    absent = {}
    for lane in dict.fromkeys(result.lane for result in results):
        first, *others = (result for result in results if result.lane == lane)
        alike = all(other.status is first.status and other.reason == first.reason for other in others)
        if others and alike and first.status is Status.UNAVAILABLE:
            measurement = Measurement(Ending.UNAVAILABLE, reason=first.reason)
            absent[lane] = Result(first.example, lane, first.status, first.origin, measurement=measurement)
    return [result for result in results if result.lane not in absent] + list(absent.values())
