"""What a chart shows. `geometry.py` places it, and `templates/chart.svg` draws it."""

from typing import Literal

from bendbook.model.directives import Chart
from bendbook.model.examples import point_label
from bendbook.model.results import Result
from bendbook.render import badges
from bendbook.render.cells import BUSY, absence, figure_cell
from bendbook.render.geometry import ChartView, Plotted, lay_bars, lay_lines
from bendbook.text.words import listed
from bendbook.verify.ledger import Reading, wall_time
from bendbook.verify.verdict import Verdict


def chart(directive: Chart, verdict: Verdict) -> ChartView:
    return _Chart(directive, verdict).view()


class _Chart:
    def __init__(self, directive: Chart, verdict: Verdict) -> None:
        self.directive, self.examples = directive, verdict.book.examples
        self.results = verdict.ledger.series(directive)
        self.readings = [verdict.ledger.reading(result, directive) for result in self.results]
        self.shown = [reading for reading in self.readings if reading.figure]
        self.several = len({result.example for result in self.results}) > 1
        self.swept = any(reading.results[0].point for reading in self.shown)

    def view(self) -> ChartView:
        origin = self.results[0].origin
        provenance = badges.provenance(self.results)
        view = ChartView(self.kind(), self.title(), self.description(), provenance, origin.url, self.notes())
        if not self.shown:
            return view
        if view.kind == "bars":
            lay_bars(view, [self.bar(reading) for reading in self.shown], stacked=self.directive.net)
        elif self.swept:
            view.x_title = ", ".join(next(result.point for result in self.results if result.point))
            lay_lines(view, [self.dot_of_sweep(reading) for reading in self.shown])
        else:
            view.x_title = "threads"
            lay_lines(view, [self.dot_of_threads(reading) for reading in self.shown])
        if any(reading.figure and reading.figure.low < reading.figure.high for reading in self.shown):
            view.provenance = f"Whiskers span the runs. {provenance}"
        return view

    def kind(self) -> Literal["bars", "lines"]:
        if not self.swept and not any(self.threads(reading.results[0]) for reading in self.shown):
            return "bars"  # nothing that ran here has a place on a line's axis
        cpu_lanes = {result.lane for result in self.results if result.lane.on_cpu}
        points = {point_label(result.point) for result in self.results}
        many = len(cpu_lanes) > 2 or len(points) > 1
        return self.directive.kind or ("lines" if many and not self.directive.net else "bars")

    def title(self) -> str:
        names = listed(result.example for result in self.results)
        metric = self.directive.metric
        if metric and any(reading.figure and reading.figure.is_size for reading in self.shown):
            return f"{metric.capitalize()} of {names}; lower is smaller"
        if metric:
            return f"{metric.capitalize()} time of {names}; lower is faster"
        return f"{'Work' if self.directive.net else 'Wall time'} of {names}; lower is faster"

    def description(self) -> str:
        parts = []
        for reading in self.shown:
            cell = figure_cell(reading)
            spread = f" (range {cell.spread})" if cell.spread else ""
            parts.append(f"{self.label(reading.results[0])}: {cell.text}{spread}")
        return "; ".join(parts)

    def notes(self) -> list[str]:
        notes = []
        for reading in self.readings:
            result = reading.results[0]
            if reading.figure is None:
                why = reading.missing if result.times.seconds else absence(result)
                notes.append(f"{self.label(result, point=False)}: {why}")
            elif reading.figure.busy:
                notes.append(f"{self.label(result)}: measured on a {BUSY}")
        return list(dict.fromkeys(notes))

    def label(self, result: Result, *, point: bool = True, lane: bool = True) -> str:
        words = []
        if self.several or not lane:
            words.append(result.example)
        if point and result.point:
            words.append(point_label(result.point))
        if lane:
            note = badges.lane_note(result, self.examples.get(result.example))
            words.append(f"{result.lane} ({note})" if note else str(result.lane))
        return ", ".join([*words, *badges.marks([result])])

    def threads(self, result: Result) -> int | None:
        return badges.threads_of(result, self.examples.get(result.example))

    def bar(self, reading: Reading) -> Plotted:
        """With `net`, a bar is the whole wall time, split where the entry cost ends."""
        result, figure, text = reading.results[0], reading.figure, figure_cell(reading).text
        assert figure
        whole = wall_time(result).figure if self.directive.net else None
        if whole is None:
            return Plotted(self.label(result), figure, text)
        if not figure.resolved:
            return Plotted(self.label(result), whole, text, entry=whole.value)
        return Plotted(self.label(result), whole, f"{text} of work", entry=max(0, whole.value - figure.value))

    def dot_of_sweep(self, reading: Reading) -> Plotted:
        result = reading.results[0]
        assert reading.figure
        place = ", ".join(map(str, result.point.values()))
        return Plotted(
            self.label(result, point=False), reading.figure, figure_cell(reading).text, place=place
        )

    def dot_of_threads(self, reading: Reading) -> Plotted:
        result = reading.results[0]
        assert reading.figure
        if threads := self.threads(result):
            label = self.label(result, lane=False) + ", simd" * result.lane.in_lockstep
            return Plotted(label, reading.figure, figure_cell(reading).text, place=str(threads))
        return Plotted(self.label(result), reading.figure, figure_cell(reading).text)
