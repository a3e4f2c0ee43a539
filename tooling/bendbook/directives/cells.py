"""One figure, or the lack of one, in words."""

from msgspec import Struct

from bendbook.directives.base import InlineView
from bendbook.model.results import Mark, Result, Status
from bendbook.timing.readings import Compared, Reading, wall_time
from bendbook.timing.units import show_figure, show_interval, show_range, show_ratio

MEASURING = "measuring…"
BUSY = "busy machine"


class Cell(Struct, frozen=True):
    text: str
    spread: str = ""
    marks: tuple[str, ...] = ()


DASH = Cell("—")


def figure_cell(reading: Reading, *, published: bool = True) -> Cell:
    """`published` keeps the digits of a cited figure."""
    figure = reading.figure
    if figure is None:
        return Cell(MEASURING) if reading.pending else DASH
    exact = published and all(result.status is Status.CITED for result in reading.results)
    spread = show_range(figure, exact=exact) if figure.resolved else ""
    return Cell(show_figure(figure, exact=exact), spread, (BUSY,) if figure.busy and figure.resolved else ())


def ratio_cell(compared: Compared, *, against: bool) -> Cell:
    ratio = compared.ratio
    if ratio is None or not ratio.resolved:
        return DASH
    return Cell(show_ratio(ratio), show_interval(ratio), caveats(compared, against=against))


def caveats(compared: Compared, *, against: bool) -> tuple[str, ...]:
    """`against` says that the baseline is another example, which might be taken to do the same work."""
    words = [BUSY] if compared.ratio and compared.ratio.busy else []
    if against and compared.same_answers is False:
        words.append("different answers")
    if compared.timed_apart and not compared.has(Mark.OLD):
        words.append("not timed together")
    return tuple(words)


def absence(result: Result) -> str:
    """Why a result has no time."""
    match result.status:
        case Status.PENDING:
            return MEASURING
        case Status.FAILED:
            return "failed"
        case Status.SKIPPED:
            return f"not verified: {result.reason}"
        case Status.UNAVAILABLE:
            return f"unavailable: {result.reason}"
    return wall_time(result).missing


def not_measured(reading: Reading, machine: str | None) -> InlineView:
    if reading.pending:
        return InlineView(MEASURING)
    return InlineView(f"not measured on {machine}" if machine else "not measured here", reading.missing)
