"""From results to the figures and ratios that a directive asks for."""

from msgspec import Struct

from bendbook.model import lanes
from bendbook.model.book import Book
from bendbook.model.checksums import agree
from bendbook.model.figures import Figure, Ratio
from bendbook.model.metrics import MEMORY, USER
from bendbook.model.problems import BookError
from bendbook.model.results import Mark, Result, Results, Status
from bendbook.text.words import suggest
from bendbook.timing.figures import figure_of, metrics_of, net_figure, ratio_of


class Reading(Struct, frozen=True):
    """A figure and the results that it rests on or, if there is no figure, why."""

    results: tuple[Result, ...]
    missing: str = ""
    figure: Figure | None = None

    def has(self, mark: Mark) -> bool:
        return any(mark in result.marks for result in self.results)

    @property
    def pending(self) -> bool:
        return any(result.status is Status.PENDING for result in self.results)


class Compared(Reading, frozen=True):
    ratio: Ratio | None = None
    same_answers: bool | None = None  # None where a side has no checksum

    @property
    def timed_apart(self) -> bool:
        """A recording can hold both sides from different sittings, if no page compared them at the time."""
        in_rounds = any(result.times.sitting for result in self.results)
        return bool(self.ratio and self.ratio.resolved and in_rounds and not self.ratio.rounds)


def reading_of(result: Result, results: Results, metric: str | None, net: bool) -> Reading:
    if net and metric:
        raise BookError("`net` is for wall time; a `metric` has no entry cost to take off")
    wall = wall_time(result)
    if wall.figure is None or not (metric or net):
        return wall
    if metric:
        return _metric(result, metric)
    if (floor := floor_of(result, results)) is None:
        return Reading((result,), f"there is no entry cost for {result.lane}")
    entry = wall_time(floor)
    figure = entry.figure and (net_figure(result.times) or wall.figure.less(entry.figure))
    return Reading((result, floor), entry.missing, figure)


def floor_of(result: Result, results: Results) -> Result | None:
    """The floor's result on the same lane. A publication may give it for some lanes only."""
    if result.floor is None and result.status in (Status.RECORDED, Status.CITED):
        raise BookError(
            f"`net=true` needs a floor, and `{result.origin.name}` has none for `{result.example}`"
        )
    floors = results.named(result.floor or "", result.origin.name)
    return next((floor for floor in floors if floor.lane == result.lane), None)


def compare(baseline: Reading, subject: Reading, book: Book) -> Compared:
    results = subject.results + baseline.results
    if baseline.figure is None or subject.figure is None:
        return Compared(results, subject.missing or baseline.missing)
    if baseline.figure.is_size != subject.figure.is_size:
        raise BookError("this compares a size with a time")
    same = _same_answers(baseline.results[0], subject.results[0], book)
    return Compared(results, ratio=ratio_of(baseline.figure, subject.figure), same_answers=same)


def _same_answers(one: Result, other: Result, book: Book) -> bool | None:
    if one.value is None or other.value is None:
        return None
    examples = filter(None, (book.examples.get(result.example) for result in (one, other)))
    tolerance = max((example.table.tolerance or 0 for example in examples), default=0)
    return agree(one.value, other.value, tolerance or None)


def wall_time(result: Result) -> Reading:
    if figure := figure_of(result.times):
        return Reading((result,), "", figure)
    if result.reason:
        return Reading((result,), result.reason)
    if result.times.spoiled:
        return Reading((result,), "every run compiled the GPU program")
    return Reading((result,), "only compiled" if result.lane == lanes.CHECK else "not timed")


def _metric(result: Result, metric: str) -> Reading:
    if figure := figure_of(result.times, metric):
        return Reading((result,), "", figure)
    if metric in (USER, MEMORY) and result.status is Status.RECORDED:
        raise BookError(
            f"`{result.origin.name}` has no metric `{metric}` for `{result.example}`; record it again"
        )
    if metric == MEMORY and result.status is Status.MEASURED:
        return Reading((result,), "measuring memory needs a C compiler")
    raise BookError(f"`{result.example}` has no metric `{metric}`{suggest(metric, metrics_of(result.times))}")
