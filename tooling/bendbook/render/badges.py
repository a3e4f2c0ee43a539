"""Saying exactly what was verified of an example, and where its figures come from."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from bendbook.model import lanes
from bendbook.model.examples import Example
from bendbook.model.results import Mark, Result, Status
from bendbook.text.words import count, listed
from bendbook.timing.units import show_share

State = Literal["verified", "unverified", "pending", "failed"]
REPLACED_CHARS = 60


class Badge(Struct, frozen=True):
    state: State
    text: str
    example: str | None = None
    download: str | None = None  # relative to the site's root


def describe(example: Example, results: Sequence[Result]) -> tuple[State, str]:
    if example.table.skip:
        return "unverified", f"not verified: {example.table.skip}"
    if any(result.status is Status.PENDING or Mark.OLD in result.marks for result in results):
        return "pending", "measuring…"
    if any(result.status is Status.FAILED for result in results):
        return "failed", "failed"
    if any(Mark.UNACCEPTED in result.marks for result in results):
        return "pending", "output not accepted yet"
    passed = [result for result in results if result.passed]
    tools = listed(result.measurement.toolchain for result in passed or results)
    if not passed:
        compiled = f" (compiled by {tools})" if any(result.measurement.compiled for result in results) else ""
        reasons = "; ".join(dict.fromkeys(result.reason for result in results))
        return "unverified", f"not verified here{compiled}: {reasons}"
    if example.table.fails:
        return "verified", f"rejected by {tools}, as expected"
    proved = all(result.measurement.proved for result in passed)
    if not example.runnable:
        return "verified", f"proved by {tools}" if proved else f"checked by {tools}; it has no main to run"
    text = "proved, and " if proved else ""
    text += f"verified on {listed(result.lane for result in passed)} with {tools}"
    if absent := listed(result.lane for result in results if not result.passed):
        text += f"; not run on {absent}"
    return "verified", text + (f"; run with {_replacements(example)}" if example.altered else "")


def _replacements(example: Example) -> str:
    pairs = [
        pair
        for key, new in example.table.replace.items()
        for pair in ([(key, new)] if isinstance(new, str) else new.items())
    ]
    shown = ([textwrap.shorten(text, REPLACED_CHARS, placeholder="…") for text in pair] for pair in pairs)
    return listed(f"“{new}” for “{old}”" for old, new in shown)


def merged(found: Sequence[Badge]) -> Badge:
    """One badge for a file that many examples use. Its listing has them all."""
    for state in ("failed", "pending"):
        if first := next((badge for badge in found if badge.state == state), None):
            return first
    verified = [badge for badge in found if badge.state == "verified"]
    if not verified:
        return Badge("unverified", f"not verified here in any of its {len(found)} examples")
    share = "all" if len(verified) == len(found) else f"{len(verified)} of"
    return Badge("verified", f"verified in {share} its {len(found)} examples", None, verified[0].download)


def provenance(results: Sequence[Result], verb: str = "Measured") -> str:
    """One sentence that names the compilers and the machine behind some results."""
    origin, found = results[0].origin, marks(results, draft=True)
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


def marks(results: Iterable[Result], *, draft: bool = False) -> tuple[str, ...]:
    """The words that qualify a figure. A table or chart says `draft` once, in its provenance."""
    found = {mark for result in results for mark in result.marks if draft or mark is not Mark.DRAFT}
    return tuple(str(mark) for mark in Mark if mark in found)
