"""`chart`: what it shows. `vega.py` says how it is drawn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from bendbook.directives.cells import (
    DASH,
    Cell,
    absence,
    explained,
    figure_cell,
    lane_note,
    marks_of,
    provenance,
    threads_of,
)
from bendbook.directives.series import Series
from bendbook.directives.sheets import Sheet, sheet_of
from bendbook.directives.vega import Datum, Spec, bars, lines, merged_spec
from bendbook.model.chapters import Scalar, Use
from bendbook.model.examples import Filled
from bendbook.model.figures import Figure
from bendbook.model.metrics import WALL
from bendbook.model.problems import BookError, Place
from bendbook.model.results import Result
from bendbook.model.units import Unit, unit_for
from bendbook.model.verdict import Verdict, View
from bendbook.text.words import listed, suggest
from bendbook.timing.readings import Reading, name_of_quantity, reading_of

EXAMPLE, LANE = "example", "lane"  # with a sweep's variables, these tell one result from another


class ChartView(View):
    template = "chart.html"
    title: str
    description: str  # every figure, in words
    provenance: str
    url: str | None
    notes: list[str]
    spec: Spec  # empty where nothing was measured
    sheet: Sheet | None
    place: Place


class Chart(Series, frozen=True):
    kind: Literal["bars", "lines"] | None = None
    x: str | None = None
    series: str | None = None
    scale: Literal["linear", "log"] = "linear"
    title: Filled | None = None
    spec: str | None = None

    def view(self, use: Use, verdict: Verdict) -> ChartView:
        return _Chart(self, verdict).view(verdict.book.specs.get(use, {}), use.place)


class _Chart:
    def __init__(self, directive: Chart, verdict: Verdict) -> None:
        self.directive, self.verdict = directive, verdict
        self.readings = directive.readings(verdict)
        self.results = [reading.results[0] for reading in self.readings]
        self.variables = list(dict.fromkeys(name for result in self.results for name in result.point))
        self.remarks: dict[str, list[str]] = defaultdict(list)  # each with the results that it is about
        self.shown = [pair for reading in self.readings for pair in self._drawn(reading)]
        self.figures = [cell.figure for _, cell in self.shown if cell.figure]
        self.varying = [
            key
            for key in (EXAMPLE, *self.variables, LANE)
            if len({self._value(r, key) for r, _ in self.shown}) > 1
        ]
        for argument, key in (("x", directive.x), ("series", directive.series)):
            if key not in (None, EXAMPLE, LANE, *self.variables):
                raise BookError(
                    f"`{argument}`: "
                    f"nothing here sweeps `{key}`{suggest(key or '', [EXAMPLE, LANE, *self.variables])}"
                )
        if directive.x and directive.x == directive.series:
            raise BookError("`x` and `series` must differ")
        directive.check_labels(self.results, ["x", "y", EXAMPLE, LANE, "threads", directive.metric or WALL])

    def view(self, own_spec: Spec, place: Place) -> ChartView:
        source, first = provenance(self.results), self.results[0]
        if any(figure.spread[0] < figure.spread[1] and not figure.is_uncertain for figure in self.figures):
            is_interval = self.directive.against and first.times.sitting
            source = f"Whiskers {'are 95% intervals' if is_interval else 'span the runs'}. {source}"
        if self.shown and (same := [key for key in (*self.variables, LANE) if key not in self.varying]):
            source = f"All for {self._words(self.shown[0][0], same)}. {source}"
        quantity = (
            "speedup"
            if self.directive.against
            else "work"
            if self.directive.net
            else self.directive.metric or WALL
        )
        sheet = sheet_of(
            [(result, self.directive.quantity(quantity, result), cell) for result, cell in self.shown]
        )
        spec = merged_spec(self._spec(), own_spec) if self.shown else {}
        title, notes = self.directive.title or self._title(), self._notes()
        return ChartView(title, self._description(), source, first.origin.url, notes, spec, sheet, place)

    def _notes(self) -> list[str]:
        """One for each remark. The CSV says which figures have a mark that is common."""
        notes = []
        for remark, names in self.remarks.items():
            names, meaning = list(dict.fromkeys(names)), explained([remark])
            about = (
                f"{len(names)} of the {len(self.shown)} figures"
                if meaning and len(names) > 2
                else "; ".join(names)
            )
            notes.append(f"{about}: {remark}. {meaning}" if meaning else f"{about}: {remark}")
        return notes

    def _drawn(self, reading: Reading) -> Iterator[tuple[Result, Cell]]:
        """Its figure, if it can be drawn. What else a reader should know of it goes into the notes."""
        directive, result = self.directive, reading.results[0]
        several = [EXAMPLE] if len(directive.examples) > 1 else []
        if reading.figure is None:
            why = reading.missing if result.times.seconds else absence(result)
            self.remarks[why].append(self._words(result, [*several, LANE]))
            return
        cell = (
            self._against(result)
            if directive.against
            else figure_cell(reading, directive.chosen_unit([reading.figure]))
        )
        name = self._words(result, [*several, *self.variables, LANE])
        if cell.figure is None or (directive.scale == "log" and not cell.figure.is_positive):
            self.remarks["no speed-up can be given" if cell.figure is None else cell.text].append(name)
            return
        for mark in cell.marks:
            self.remarks[mark].append(name)
        yield result, cell

    def _against(self, result: Result) -> Cell:
        timed = [each for each in self.results if each.times.seconds]
        baseline = self.directive.baseline_of(result, timed, self.verdict)
        if baseline is result:
            return Cell("1×", figure=replace(Figure.of(1), shown_in="×"))
        return self.directive.speedup_cell(baseline, result, self.verdict) if baseline else DASH

    def _spec(self) -> Spec:
        directive, x, in_logs = self.directive, self._x(), self.directive.scale == "log"
        values = [figure.value for figure in self.figures]
        unit = directive.chosen_unit(self.figures) or unit_for(
            min(values) if in_logs else max(values), self.figures[0].unit, self.figures[0].shown_in
        )
        words = directive.label(directive.metric or WALL, "speed-up" if directive.against else "")
        y_title = ", ".join(
            filter(
                None,
                [words, unit.name + ("" if directive.against or "/" in unit.name else directive.per_words)],
            )
        )
        y_title = directive.label("y", y_title + (" (logarithmic)" if in_logs else ""))
        if self._kind(x) == "bars":
            rows = (
                sorted(self.shown, key=lambda pair: self._places(x).index(self._value(pair[0], x)))
                if directive.x
                else self.shown
            )
            return bars([self._bar(result, cell, unit) for result, cell in rows], y_title, in_logs=in_logs)
        x_title = directive.label("threads" if x == LANE and self._has_threads() else x)
        x_title = x_title if "x" in self.variables else directive.label("x", x_title)
        dots = [self._dot(result, cell, unit, x) for result, cell in self.shown]
        return lines(dots, x_title, y_title, in_logs=in_logs)

    def _x(self) -> str:
        """Unless the author says: the variable with the most numbers, or else the lane."""

        def rank(key: str) -> tuple[bool, bool, int]:
            values = [value for value in self._places(key) if value is not None]
            return len(values) > 1, not any(isinstance(value, str) for value in values), len(values)

        free = [key for key in self.variables if key != self.directive.series and key in self.varying]
        return self.directive.x or max(
            free, key=rank, default=EXAMPLE if self.directive.series == LANE else LANE
        )

    def _kind(self, x: str) -> Literal["bars", "lines"]:
        if x == LANE and not self._has_threads() and not self.directive.x:
            return "bars"  # nothing that ran here has a place on a line's axis
        cpu_lanes = {result.lane for result in self.results if result.lane.on_cpu}
        are_numbers = not any(isinstance(place, str) for place in self._places(x))
        many = (x in self.variables and (are_numbers or bool(self.directive.x))) or (
            x == LANE and len(cpu_lanes) > 2
        )
        return self.directive.kind or (
            "lines" if many and (self.directive.x or not self.directive.net) else "bars"
        )

    def _title(self) -> str:
        directive, figure = self.directive, next(iter(self.figures), Figure(0, 0, 0))
        names = listed(directive.label(result.example) for result in self.results)
        quantity = directive.label(
            directive.metric or WALL, name_of_quantity(self.results[0], directive.metric, directive.net)
        )
        if directive.against:
            return f"Speed-up in {quantity} over {directive.baseline_words}; higher is better"
        per = directive.per_words if directive.per_for(directive.metric, self.results[0]) != 1 else ""
        way = (
            "higher is better"
            if figure.more_is_better
            else {"s": "lower is faster", "B": "lower is smaller"}.get(figure.unit, "lower is better")
        )
        return f"{quantity[0].upper()}{quantity[1:]}{per} of {names}; {way}"

    def _description(self) -> str:
        parts = []
        for result, cell in self.shown:
            spread = (
                f" ({'interval' if self.directive.against else 'range'} {cell.spread})" if cell.spread else ""
            )
            parts.append(f"{self._words(result, self.varying or [LANE])}: {cell.text}{spread}")
        return "; ".join(parts)

    def _value(self, result: Result, key: str) -> Scalar | None:
        return (
            result.point.get(key)
            if key in self.variables
            else result.example
            if key == EXAMPLE
            else str(result.lane)
        )

    def _places(self, key: str) -> list[Scalar | None]:
        return list(dict.fromkeys(self._value(result, key) for result, _ in self.shown))

    def _words(self, result: Result, keys: Iterable[str], *, marked: bool = True) -> str:
        label, words = self.directive.label, []
        for key in keys:
            if key in self.variables:
                words.append(
                    self.directive.point_label({key: result.point[key]}) if key in result.point else ""
                )
            elif key == EXAMPLE:
                words.append(label(result.example))
            else:
                note = lane_note(result, self.verdict.book.examples.get(result.example))
                words.append(f"{label(str(result.lane))} ({note})" if note else label(str(result.lane)))
        return ", ".join(filter(None, [*words, *(marks_of([result]) if marked else ())]))

    def _threads(self, result: Result) -> int | None:
        return threads_of(result, self.verdict.book.examples.get(result.example))

    def _has_threads(self) -> bool:
        return any(self._threads(result) for result, _ in self.shown)

    def _bar(self, result: Result, cell: Cell, unit: Unit) -> Datum:
        """With `net`, a bar is the whole wall time, split where the entry cost ends."""
        directive = self.directive
        colour = self._words(result, [directive.series]) if directive.series else ""
        work = _datum(cell, unit, self._words(result, self.varying or [LANE]), colour)
        if not directive.net or directive.against or directive.series or directive.scale == "log":
            return work
        whole = _datum(figure_cell(reading_of(result, self.verdict, per=directive.per)), unit, work.label)
        text = f"{work.text} of work" if cell.figure and cell.figure.resolved else work.text
        return replace(whole, text=text, entry=max(0, whole.value - work.value))

    def _dot(self, result: Result, cell: Cell, unit: Unit, x: str) -> Datum:
        """Whatever else varies makes a line of its own: one thing by colour, and the rest by dashes."""
        series, place = self.directive.series, self._value(result, x)
        others = sorted((key for key in self.varying if key != x), key=lambda key: key != series)
        others = [series, *others] if series and series not in others else others
        names = [self._words(result, others[:1] or [EXAMPLE]), self._words(result, others[1:], marked=False)]
        if x == LANE and self._has_threads():
            place = self._threads(result)
            lane = (
                self._words(result, [LANE], marked=False)
                if place is None
                else "simd"
                if result.lane.in_lockstep
                else ""
            )
            names[0] = ", ".join(filter(None, [names[0] if others or place else "", lane]))
        elif x == LANE:
            place = self._words(result, [LANE])
        elif isinstance(place, str):
            place = self.directive.label(f"{x}={place}", self.directive.label(place))
        return replace(
            _datum(cell, unit, ", ".join(filter(None, names)), names[0] or "others"), dash=names[1], x=place
        )


def _datum(cell: Cell, unit: Unit, label: str, colour: str = "") -> Datum:
    """An interval that says nothing would squeeze all else, so it has no whisker; a note names it."""
    assert cell.figure
    figure = cell.figure
    ends = (figure.value, figure.value) if figure.is_uncertain else figure.spread
    value, low, high = (end / unit.amount for end in (figure.value, *ends))
    return Datum(label, value, low, high, cell.text, colour)
