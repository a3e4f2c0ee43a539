"""Where figures come from, in words."""

from collections.abc import Iterable, Sequence

from bendbook.model import lanes
from bendbook.model.examples import Example
from bendbook.model.results import Mark, Result, Status
from bendbook.text.words import count, listed
from bendbook.timing.readings import Reading
from bendbook.timing.units import show_share


def provenance(results: Sequence[Result], verb: str = "Measured") -> str:
    """One sentence that names the compilers and the machine behind some results."""
    origin, found = results[0].origin, marks_of(results, draft=True)
    ran = [r.measurement for r in results if r.times.seconds or r.value or r.status is Status.RECORDED]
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


def inline_marks(reading: Reading) -> tuple[str, ...]:
    origin, marks = reading.results[0].origin, marks_of(reading.results, draft=True)
    if origin.citation:
        return ("cited", *marks)
    return (f"on {origin.name}", *marks) if origin.name else marks
