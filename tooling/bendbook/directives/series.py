"""What `timings` and `chart` have in common: readings, baselines, and the author's labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from bendbook.directives.base import Directive
from bendbook.directives.cells import DASH, DIFFERENT_ANSWERS, Cell, figure_cell
from bendbook.directives.time import Per
from bendbook.model import lanes
from bendbook.model.chapters import At, Need, Scalar
from bendbook.model.examples import Filled, Point, point_label
from bendbook.model.figures import Figure
from bendbook.model.lanes import LANE_NAME
from bendbook.model.metrics import WALL
from bendbook.model.problems import BookError
from bendbook.model.results import Result, those_at
from bendbook.model.units import Unit, is_rate, is_unit_of, kind_of, parse_unit
from bendbook.model.verdict import Verdict
from bendbook.text.words import suggest
from bendbook.timing.arithmetic import speedup
from bendbook.timing.readings import Reading, reading_of, results_for, same_answers

Names = Annotated[tuple[str, ...], Meta(min_length=1)]


class Series(Directive, frozen=True):
    examples: Names
    lanes: Names | None = None
    against: str | dict[str, Scalar] | None = (
        None  # the example, or the part of a point, that is the baseline
    )
    machine: str | None = None
    net: bool = False
    metric: str | None = None
    at: At = None
    per: Per = 1
    unit: Filled | None = None
    labels: dict[str | int | float, Filled] = {}

    def needs(self) -> list[Need]:
        """Of several examples, one may lack a variable that the others sweep."""
        loose = len(self.examples) > 1
        return [
            Need(name, self.lanes, self.at, True, self.metric, self.net, self.per, loose=loose)
            for name in self.examples
        ]

    def readings(self, verdict: Verdict) -> list[Reading]:
        found = [result for need in self.needs() for result in results_for(need, self.machine, verdict)]
        those_at(found, self.at)  # raises if none of them has that point
        known = [str(result.lane) for result in found]
        for lane in self.lanes or ():
            if lane not in known and set(known) != {str(lanes.COMPILE)}:
                where = f" on `{self.machine}`" if self.machine else ""
                names = " or ".join(f"`{name}`" for name in self.examples)
                raise BookError(f"there is no lane `{lane}` for {names}{where}{suggest('', known)}")
        chosen = (r for r in found if str(r.lane) in (self.lanes or known) or r.lane == lanes.COMPILE)
        readings = [self.read(result, verdict) for result in chosen]
        if len(kinds := sorted({kind_of(reading.figure.unit) for reading in readings if reading.figure})) > 1:
            raise BookError(f"this compares {kinds[0]} with {kinds[1]}")
        if len({reading.figure.more_is_better for reading in readings if reading.figure}) > 1:
            raise BookError(
                "more is better for some of these and less for others; give the metrics the same `better`"
            )
        return readings

    def read(self, result: Result, verdict: Verdict) -> Reading:
        return reading_of(result, verdict, self.metric, net=self.net, per=self.per_for(self.metric, result))

    def per_for(self, metric: str | None, result: Result) -> float | str:
        """A rate or a share is the same for one step as for all."""
        unit = parse_unit(result.times.units.get(metric or "", "s"))
        return 1 if is_rate(unit.base) or unit.name == "%" else self.per

    def baseline_of(self, result: Result, timed: Sequence[Result], verdict: Verdict) -> Result | None:
        """The first row of `against`; else of the same case, if it has several; else of the same example."""
        if isinstance(self.against, dict):
            those_at(list(timed) or [result], self.against)  # raises if there is no such point
            point = point_label(result.point | self.against)
            return next(
                (
                    row
                    for row in timed
                    if (row.example, row.lane, point_label(row.point)) == (result.example, result.lane, point)
                ),
                None,
            )
        if self.against is not None:
            if self.against not in self.examples:
                raise BookError(
                    f"`against` must be one of the examples that are "
                    f"listed{suggest(self.against, self.examples)}"
                )
            name = verdict.results.of(self.against, self.machine)[0].example
            rows = [row for row in timed if row.example == name]
            shared = rows[0].point.keys() & result.point.keys() if rows else set()
            rows = [row for row in rows if all(row.point.get(key) == result.point[key] for key in shared)]
            return rows[0] if len({row.case for row in rows}) == 1 else None
        same_case = [row for row in timed if row.case == result.case]
        same_example = [row for row in timed if row.example == result.example]
        return next((peers[0] for peers in (same_case, same_example) if len(peers) > 1), None)

    def speedup_cell(self, baseline: Result, result: Result, verdict: Verdict) -> Cell:
        theirs, ours = (self.read(side, verdict) for side in (baseline, result))
        if not (theirs.figure and ours.figure and (figure := speedup(theirs.figure, ours.figure)).resolved):
            return DASH
        cell = figure_cell(Reading(ours.results + theirs.results, "", figure))
        if baseline.example != result.example and same_answers(baseline, result, verdict.book) is False:
            return replace(cell, marks=(*cell.marks, DIFFERENT_ANSWERS))
        return cell

    def chosen_unit(self, figures: Iterable[Figure]) -> Unit | None:
        """The author's `unit`, which must fit one of these."""
        unit, bases = self.unit and parse_unit(self.unit), sorted({figure.unit for figure in figures})
        if unit and bases and not any(is_unit_of(unit, base, is_divided=self.per != 1) for base in bases):
            raise BookError(
                f"the units do not fit: this is {kind_of(bases[0])}, so it cannot be shown in `{unit.name}`"
            )
        return unit or None

    def quantity(self, name: str, result: Result) -> str:
        """What a row of CSV holds."""
        metric = self.metric or ("work" if self.net else WALL)
        if name == "speedup":
            return f"speedup in {metric} over {self.baseline_words or 'the baseline'}"
        return name + (self.per_words if self.per_for(name, result) != 1 else "")

    @property
    def baseline_words(self) -> str:
        return (
            self.point_label(self.against)
            if isinstance(self.against, dict)
            else self.label(self.against or "")
        )

    @property
    def per_words(self) -> str:
        if isinstance(self.per, str):
            return f" per {self.label(self.per)}"
        return "" if self.per == 1 else f" ÷ {self.per:,.15g}"

    def label(self, name: str, otherwise: str | None = None) -> str:
        labels = {str(key): words for key, words in self.labels.items()}
        return labels.get(name, name if otherwise is None else otherwise)

    def point_label(self, point: Point) -> str:
        pairs = sorted(point.items())
        return ", ".join(
            self.label(f"{name}={value}", self.label(str(value), f"{self.label(name)}={value}"))
            for name, value in pairs
        )

    def check_labels(self, results: Sequence[Result], others: Iterable[str]) -> None:
        known = {*others, *(name for result in results for name in (result.example, str(result.lane)))}
        pairs = {pair for result in results for pair in result.point.items()}
        known |= {word for name, value in pairs for word in (name, str(value), f"{name}={value}")}
        for words, number in Counter(
            map(self.label, dict.fromkeys(result.example for result in results))
        ).items():
            if number > 1:
                raise BookError(f"`labels` gives two examples the name `{words}`")
        for name in map(str, self.labels):
            # Which device lanes there are depends on the machine.
            if name not in known and not re.fullmatch(LANE_NAME, name):
                raise BookError(f"`labels` has `{name}`, which is not shown here{suggest(name, known)}")
