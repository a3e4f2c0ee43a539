"""A figure in words: its value or the lack of one, its marks, and where it comes from."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from bendbook.directives.base import InlineView
from bendbook.model import lanes
from bendbook.model.examples import Example
from bendbook.model.figures import Figure
from bendbook.model.results import Mark, Result, Status
from bendbook.model.units import Unit
from bendbook.text.words import count, listed
from bendbook.timing.display import show_figure, show_share, show_spread
from bendbook.timing.readings import Reading, wall_time

MEASURING = "measuring…"
BUSY = "busy machine"
UNCERTAIN = "uncertain"
WITHIN_NOISE = "within noise"
DIFFERENT_ANSWERS = "different answers"
APART = "not timed together"
_MEANINGS = {
    BUSY: "other work held up the runs",
    UNCERTAIN: "the ends of the interval differ by more than a factor of 2",
    WITHIN_NOISE: "the interval takes in zero",
    DIFFERENT_ANSWERS: "the two programs print different results, so they may not do the same work",
    APART: "the two sides were recorded at different times",
}


class Cell(Struct, frozen=True):
    text: str
    spread: str = ""
    marks: tuple[str, ...] = ()
    figure: Figure | None = None


DASH = Cell("—")


def figure_cell(reading: Reading, unit: Unit | None = None) -> Cell:
    if (figure := reading.figure) is None:
        return Cell(MEASURING) if reading.pending else DASH
    return Cell(show_figure(figure, unit), show_spread(figure, unit), caveats_of(reading), figure)


def caveats_of(reading: Reading) -> tuple[str, ...]:
    figure, words = reading.figure, []
    if figure is None or not figure.resolved:
        return ()
    if figure.busy:
        words.append(BUSY)
    if figure.is_uncertain and not reading.has(Mark.DRAFT):
        words.append(WITHIN_NOISE if figure.may_be_zero else UNCERTAIN)
    if figure.apart and not reading.has(Mark.OLD):
        words.append(APART)
    return tuple(words)


def explained(marks: Iterable[str]) -> str:
    """A sentence for each of these marks that a reader could not guess."""
    return " ".join(
        f"“{mark.capitalize()}” means that {_MEANINGS[mark]}."
        for mark in dict.fromkeys(marks)
        if mark in _MEANINGS
    )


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


def provenance(results: Sequence[Result], verb: str = "Measured") -> str:
    """One sentence that names the compilers and the machine behind some results."""
    origin, found = results[0].origin, marks_of(results, draft=True)
    ran = [
        r.measurement
        for r in results
        if r.passed or r.value or r.times.seconds or r.status is Status.RECORDED
    ]
    tools = listed(measurement.toolchain for measurement in ran if measurement.toolchain)
    where = f"on {origin.machine}" + (f" with {tools}" if tools else "")
    if origin.citation:
        note = f" {origin.note}" if origin.note else ""
        return f"Cited, not measured by this book: {origin.citation.rstrip('.')}. Run {where}.{note}"
    if origin.name:
        stale = " Stale: the program or its settings have changed since." if Mark.STALE in found else ""
        if Mark.UNKNOWN_ENV in found:
            stale += " The values of the variables in `env` were not recorded."
        return f"Recorded as “{origin.name}” {where}, {listed(sorted(r.date for r in results))}.{stale}"
    draft = " Draft samples: a build measures again." if Mark.DRAFT in found else ""
    return f"{verb} {where}.{draft}" if ran else f"Not {verb.lower()} on {origin.machine}."


def threads_of(result: Result, example: Example | None) -> int | None:
    if result.lane in (lanes.CPU, lanes.SIMD) and example and example.threaded:
        return result.origin.cores
    return result.lane.threads


def lane_note(result: Result, example: Example | None) -> str:
    if result.lane == lanes.GPU_ON_CPU:
        return "OpenCL on the CPU"
    if result.lane == lanes.GPU:
        return result.measurement.device
    threads = result.lane.threads if result.status is Status.CITED else threads_of(result, example)
    notes = [count(threads, "thread")] if threads else []
    if lockstep := result.measurement.lockstep:
        notes += [result.measurement.device, f"{lockstep.width} lanes, {show_share(lockstep.useful)} useful"]
    return ", ".join(notes)


def marks_of(results: Iterable[Result], *, draft: bool = False) -> tuple[str, ...]:
    """The words that qualify a figure. A table or chart says `draft` once, in its provenance."""
    found = {mark for result in results for mark in result.marks if draft or mark is not Mark.DRAFT}
    return tuple(str(mark) for mark in Mark if mark in found)


def inline_marks(reading: Reading, usual: str | None) -> tuple[str, ...]:
    if not reading.results:
        return ()
    origin, marks = reading.results[0].origin, marks_of(reading.results, draft=True)
    if origin.citation:
        return ("cited", *marks)
    return (f"on {origin.name}", *marks) if origin.name and origin.name != usual else marks
