"""`timings`: a table of times and speed-ups."""

from functools import partial

from msgspec.structs import replace

from bendbook.directives.cells import DASH, Cell, figure_cell
from bendbook.directives.series import Names, Series
from bendbook.directives.tables import Column, TableView, table_of
from bendbook.model import lanes
from bendbook.model.chapters import Use
from bendbook.model.examples import steps_at
from bendbook.model.metrics import COLD, COMPILE, DEVICE, MEMORY, USER, WALL
from bendbook.model.problems import BookError
from bendbook.model.results import Result
from bendbook.model.units import is_unit_of
from bendbook.model.verdict import Verdict
from bendbook.text.words import suggest
from bendbook.timing.readings import floor_of, reading_of

_HEADINGS = {
    COLD: "Cold run",
    USER: "CPU time",
    MEMORY: "Peak memory",
    COMPILE: "Compile time",
    DEVICE: "Device time",
}
_OTHER_NAMES = {"time": WALL, "median": WALL, "speed-up": "speedup"}


class Timings(Series, frozen=True):
    columns: Names | None = None

    def view(self, use: Use, verdict: Verdict) -> TableView:
        results = [reading.results[0] for reading in self.readings(verdict)]
        columns = _Columns(self, verdict, results)
        names = columns.chosen()
        self.check_labels(results, [*columns.known, *_OTHER_NAMES])
        shown = [columns.column(name) for name in names if name != "checksum"]
        table = table_of(results, shown, verdict, self, checksums="checksum" in names)
        self.chosen_unit(cell.figure for row in table.rows for cell in row.cells if cell.figure)
        return table


class _Columns:
    def __init__(self, directive: Timings, verdict: Verdict, results: list[Result]) -> None:
        self.directive, self.verdict = directive, verdict
        self.cited = results[0].origin.citation is not None
        self.timed = [result for result in results if result.times.seconds]
        examples = filter(None, (verdict.book.examples.get(result.example) for result in results))
        declared = [name for example in examples for name in example.table.metrics]
        reported = dict.fromkeys(name for result in self.timed for name in result.times.metrics)
        self.own = [name for name in reported if name != DEVICE or name in declared]
        if directive.metric == DEVICE:  # the others can be no baseline
            self.timed = [result for result in self.timed if DEVICE in result.times.metrics]
        built_in = [COMPILE] if results[0].lane == lanes.COMPILE else [WALL, COLD, USER, MEMORY, DEVICE]
        self.known = [
            *built_in,
            *(["entry", "work"] if directive.net else []),
            *self.own,
            *declared,
            "speedup",
            "checksum",
        ]

    def chosen(self) -> list[str]:
        directive = self.directive
        if directive.columns:
            names = [
                name if name in self.known else _OTHER_NAMES.get(name, name) for name in directive.columns
            ]
            for name in (name for name in names if name not in self.known):
                raise BookError(f"there is no column `{name}`{suggest(name, self.known)}")
            if set(names) == {"checksum"}:
                raise BookError("`columns` has no figure; `checks` gives a table of checksums")
            return names
        first = [WALL, "entry", "work"] if directive.net else [WALL]
        if directive.metric and directive.metric in _HEADINGS and directive.metric not in self.own:
            first = [directive.metric]
        compared = any(directive.baseline_of(result, self.timed, self.verdict) for result in self.timed)
        return [*dict.fromkeys([*first, *self.own]), *(["speedup"] if compared else []), "checksum"]

    def column(self, name: str) -> Column:
        if name == "speedup" and name not in self.own:
            in_rounds = any(result.times.sitting for result in self.timed)
            column = Column(self._speedup_heading(), self._speedup, "95% interval" if in_rounds else "range")
        else:
            is_divided = any(self.directive.per_for(name, result) != 1 for result in self.timed)
            heading = self._heading(name) + (self.directive.per_words if is_divided else "")
            column = Column(heading, partial(self._figure, name))
        heading = column.heading
        for typed in (name, *(other for other, own in _OTHER_NAMES.items() if own == name)):
            heading = self.directive.label(typed, heading)
        return replace(column, heading=heading, name=name)

    def _heading(self, name: str) -> str:
        wall = "Wall time" if self.directive.net else "Time" if self.cited else "Median"
        headings = _HEADINGS | {WALL: wall, "entry": "Entry cost", "work": "Work"}
        return name if name in self.own else headings.get(name, name)

    def _speedup_heading(self) -> str:
        metric = self.directive.metric
        figure = self.directive.read(self.timed[0], self.verdict).figure if self.timed else None
        if figure and figure.unit == "B":
            return f"Saving in {metric}"
        if metric:
            return "Speed-up of " + {USER: "CPU time", DEVICE: "device time"}.get(metric, metric)
        return "Speed-up of work" if self.directive.net else "Speed-up"

    def _figure(self, name: str, result: Result) -> Cell:
        per = self.directive.per_for(name, result)
        if name in self.own and name not in result.times.metrics:
            return DASH
        if name == "entry" and name not in self.own:
            if (floor := floor_of(result, self.verdict.results)) is None:
                return DASH
            reading = reading_of(floor, self.verdict, per=steps_at(result.point, per, result.example))
        elif name == "work" and name not in self.own:
            reading = reading_of(result, self.verdict, net=True, per=per)
        else:
            reading = reading_of(result, self.verdict, name, per=per)
        unit = self.directive.chosen_unit(())
        return figure_cell(
            reading,
            unit
            if unit and reading.figure and is_unit_of(unit, reading.figure.unit, is_divided=per != 1)
            else None,
        )

    def _speedup(self, result: Result) -> Cell:
        baseline = self.directive.baseline_of(result, self.timed, self.verdict)
        if baseline is None:
            return DASH
        return (
            Cell("baseline")
            if baseline is result
            else self.directive.speedup_cell(baseline, result, self.verdict)
        )
