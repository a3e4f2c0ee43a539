"""`chart`: what it shows. `vega.py` says how it is drawn."""

from typing import Literal

from msgspec.structs import replace

from bendbook.directives.cells import BUSY, absence, figure_cell, lane_note, marks_of, provenance, threads_of
from bendbook.directives.timed import Series
from bendbook.directives.vega import Datum, Spec, bars, lines
from bendbook.model.chapters import Use
from bendbook.model.examples import point_label
from bendbook.model.results import Result
from bendbook.model.verdict import Verdict, View
from bendbook.text.words import listed
from bendbook.timing.readings import Reading, wall_time
from bendbook.timing.units import unit_for


class ChartView(View):
    template = "chart.html"
    title: str
    description: str  # every figure, in words
    provenance: str
    url: str | None
    notes: list[str]
    spec: Spec  # empty where nothing was measured


class Chart(Series, frozen=True):
    kind: Literal["bars", "lines"] | None = None

    def view(self, use: Use, verdict: Verdict) -> ChartView:
        return _Chart(self, verdict).view()


class _Chart:
    def __init__(self, directive: Chart, verdict: Verdict) -> None:
        self.directive, self.examples = directive, verdict.book.examples
        self.readings = directive.readings(verdict)
        self.results = [reading.results[0] for reading in self.readings]
        self.shown = [reading for reading in self.readings if reading.figure]
        self.several = len({result.example for result in self.results}) > 1
        self.swept = any(reading.results[0].point for reading in self.shown)
        self.figures = [reading.figure for reading in self.readings if reading.figure]
        highest = max((figure.high for figure in self.figures), default=0)
        self.unit = unit_for(highest, any(figure.is_size for figure in self.figures))

    def view(self) -> ChartView:
        source, url = provenance(self.results), self.results[0].origin.url
        if any(figure.low < figure.high for figure in self.figures):
            source = f"Whiskers span the runs. {source}"
        return ChartView(self.title(), self.description(), source, url, self.notes(), self.spec())

    def spec(self) -> Spec:
        if not self.shown:
            return {}
        if self.kind() == "bars":
            return bars([self.bar(reading) for reading in self.shown])
        across = ", ".join(next((result.point for result in self.results if result.point), ["threads"]))
        return lines([self.dot(reading) for reading in self.shown], across, self.unit.name)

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
        if metric and self.unit.is_size:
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
            note = lane_note(result, self.examples.get(result.example))
            words.append(f"{result.lane} ({note})" if note else str(result.lane))
        return ", ".join([*words, *marks_of([result])])

    def threads(self, result: Result) -> int | None:
        return threads_of(result, self.examples.get(result.example))

    def bar(self, reading: Reading) -> Datum:
        """With `net`, a bar is the whole wall time, split where the entry cost ends."""
        result, work = reading.results[0], self.datum(reading, self.label(reading.results[0]))
        if not self.directive.net:
            return work
        whole = self.datum(wall_time(result), work.label)
        if reading.figure and reading.figure.resolved:
            return replace(whole, text=f"{work.text} of work", entry=max(0, whole.value - work.value))
        return replace(whole, text=work.text, entry=whole.value)

    def dot(self, reading: Reading) -> Datum:
        result = reading.results[0]
        if self.swept:
            values = list(result.point.values())
            place = values[0] if len(values) == 1 else ", ".join(map(str, values)) or None
            return self.datum(reading, self.label(result, point=False), place)
        if threads := self.threads(result):
            label = self.label(result, lane=False) + (", simd" if result.lane.in_lockstep else "")
            return self.datum(reading, label, threads)
        return self.datum(reading, self.label(result))

    def datum(self, reading: Reading, label: str, x: float | str | None = None) -> Datum:
        assert reading.figure
        figure = reading.figure.per(self.unit.amount)
        return Datum(label, figure.value, figure.low, figure.high, figure_cell(reading).text, x=x)
