"""What the tables of `timings` and `checks` have in common."""

from collections.abc import Callable
from itertools import groupby

from msgspec import Struct

from bendbook.directives.cells import Cell, absence, explained, lane_note, marks_of, provenance
from bendbook.directives.results import ResultView
from bendbook.directives.series import Series
from bendbook.directives.sheets import Sheet, sheet_of
from bendbook.model import lanes
from bendbook.model.examples import point_label
from bendbook.model.measurements import Ending, Measurement
from bendbook.model.results import Result, Status
from bendbook.model.verdict import Verdict, View
from bendbook.text.words import listed


class Row(Struct, frozen=True):
    result: ResultView
    point: str
    lane_note: str
    marks: tuple[str, ...]
    cells: list[Cell]  # empty where `absence` says why
    absence: str
    lane: str  # as its author labels it


class Group(Struct, frozen=True):
    example: str
    toolchain: str
    rows: list[Row]


class TableView(View):
    template = "timings.html"
    headings: list[str]
    spreads: list[str]  # for each heading, what the small figures under it are
    groups: list[Group]
    swept: bool
    checksums: bool
    provenance: str
    url: str | None
    timed: bool
    sheet: Sheet | None

    @property
    def rows(self) -> list[Row]:
        return [row for group in self.groups for row in group.rows]

    @property
    def explanation(self) -> str:
        return explained(mark for row in self.rows for cell in row.cells for mark in cell.marks)


class Column(Struct, frozen=True):
    heading: str
    cell: Callable[[Result], Cell]
    spread: str = "range"
    name: str = ""  # of its quantity


def table_of(
    results: list[Result],
    columns: list[Column],
    verdict: Verdict,
    series: Series | None = None,
    *,
    checksums: bool = True,
) -> TableView:
    """With no `series`, nothing in it is timed."""
    timed, label = series is not None, series.label if series else str
    entries: list[tuple[Result, str, Cell]] = []

    def row_of(result: Result) -> Row:
        filled = result.times.seconds if timed else result.passed
        cells = [column.cell(result) for column in columns] if filled else []
        note = lane_note(result, verdict.book.examples.get(result.example))
        marks = marks_of([result])
        why_not = "" if cells else absence(result)
        entries.extend(
            (result, series.quantity(column.name, result) if series else "", cell)
            for column, cell in zip(columns, cells, strict=False)
            if cell.figure
        )
        point = (series.point_label if series else point_label)(result.point)
        return Row(ResultView(result), point, note, marks, cells, why_not, label(str(result.lane)))

    groups = []
    for example, members in groupby(results, lambda result: result.example):
        rows = [row_of(result) for result in _without_repeats(list(members))]
        groups.append(Group(label(example), listed(row.result.toolchain for row in rows if row.cells), rows))
    origin = results[0].origin
    return TableView(
        headings=[column.heading for column in columns],
        spreads=[column.spread for column in columns],
        groups=groups,
        swept=any(result.point for result in results),
        checksums=checksums and origin.citation is None and results[0].lane != lanes.COMPILE,
        provenance=provenance(results, "Measured" if timed else "Run"),
        url=origin.url,
        timed=timed,
        sheet=sheet_of(entries),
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
