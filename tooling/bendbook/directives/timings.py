"""`timings`: a table of times and speed-ups."""

from functools import partial

from bendbook.directives.cells import DASH, Cell, figure_cell, ratio_cell
from bendbook.directives.tables import Column, TableView, table_of
from bendbook.directives.timed import Series
from bendbook.model.chapters import Use
from bendbook.model.metrics import COLD, MEMORY, USER
from bendbook.model.problems import BookError
from bendbook.model.results import Result
from bendbook.model.verdict import Verdict
from bendbook.timing.readings import compare, floor_of, reading_of, wall_time

_BUILT_IN_HEADINGS = {COLD: "Cold run", USER: "CPU time", MEMORY: "Peak memory"}


class Timings(Series, frozen=True):
    against: str | None = None  # one of `examples`, whose first row is the baseline of every speed-up

    def view(self, use: Use, verdict: Verdict) -> TableView:
        results = [reading.results[0] for reading in self.readings(verdict)]
        if self.against not in (None, *self.examples):
            raise BookError("`against` must be one of the examples in the table")
        return table_of(results, _Columns(self, verdict, results).columns(), verdict, timed=True)


class _Columns:
    def __init__(self, directive: Timings, verdict: Verdict, results: list[Result]) -> None:
        self.directive, self.verdict = directive, verdict
        self.cited = results[0].origin.citation is not None
        self.timed = [result for result in results if result.times.seconds]

    def columns(self) -> list[Column]:
        metric = self.directive.metric
        own_metrics = dict.fromkeys(name for result in self.timed for name in result.times.metrics)
        if self.directive.net:
            columns = [
                Column("Wall time", self.wall),
                Column("Entry cost", self.entry),
                Column("Work", self.asked),
            ]
        elif metric in _BUILT_IN_HEADINGS and metric not in own_metrics:
            columns = [Column(_BUILT_IN_HEADINGS[metric], self.asked)]
        else:
            columns = [Column("Time" if self.cited else "Median", self.wall)]
        columns += [Column(name, partial(self.own_metric, name)) for name in own_metrics]
        if any(map(self.baseline_of, self.timed)):
            in_rounds = any(result.times.sitting for result in self.timed)
            columns.append(Column(self.ratio_heading(), self.ratio, "95% interval" if in_rounds else "range"))
        return columns

    def ratio_heading(self) -> str:
        figure = self.directive.read(self.timed[0], self.verdict).figure
        if figure and figure.is_size:
            return f"Saving in {self.directive.metric}"
        if self.directive.metric:
            return f"Speed-up of {'CPU time' if self.directive.metric == 'user' else self.directive.metric}"
        return "Speed-up of work" if self.directive.net else "Speed-up"

    def baseline_of(self, result: Result) -> Result | None:
        """The first row of `against`; else of the same case, if it has several; else of the same example."""
        if self.directive.against is not None:
            name = self.verdict.results.of(self.directive.against, self.directive.machine)[0].example
            rows = (row for row in self.timed if row.example == name and row.point in (result.point, {}))
            return next(rows, None)
        same_case = [row for row in self.timed if row.case == result.case]
        same_example = [row for row in self.timed if row.example == result.example]
        return next((peers[0] for peers in (same_case, same_example) if len(peers) > 1), None)

    def wall(self, result: Result) -> Cell:
        return figure_cell(wall_time(result))

    def entry(self, result: Result) -> Cell:
        floor = floor_of(result, self.verdict.results)
        return self.wall(floor) if floor else DASH

    def asked(self, result: Result) -> Cell:
        return figure_cell(self.directive.read(result, self.verdict))

    def own_metric(self, name: str, result: Result) -> Cell:
        if name not in result.times.metrics:
            return DASH
        return figure_cell(reading_of(result, self.verdict.results, name, net=False))

    def ratio(self, result: Result) -> Cell:
        baseline = self.baseline_of(result)
        if baseline is None:
            return DASH
        if baseline is result:
            return Cell("baseline")
        theirs, ours = (self.directive.read(side, self.verdict) for side in (baseline, result))
        return ratio_cell(
            compare(theirs, ours, self.verdict.book), against=baseline.example != result.example
        )
