"""Saying exactly what was verified of an example, and where its figures come from."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from bendbook import lanes
from bendbook.plan.examples import Example
from bendbook.problems import count
from bendbook.verify.results import Result

State = Literal["verified", "unverified", "pending", "failed"]


class Badge(Struct, frozen=True):
    state: State
    text: str
    example: str | None = None
    download: str | None = None  # relative to the site's root


def listed(words: Iterable[str]) -> str:
    *others, last = list(dict.fromkeys(words)) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def describe(example: Example, results: Sequence[Result]) -> tuple[State, str]:
    if example.table.skip:
        return "unverified", f"not verified: {example.table.skip}"
    if any(result.status == "pending" or result.old for result in results):
        return "pending", "measuring…"
    if any(result.status == "failed" for result in results):
        return "failed", "failed"
    if any(result.unaccepted for result in results):
        return "pending", "output not accepted yet"
    passed = [result for result in results if result.passed]
    tools = listed(result.toolchain for result in passed or results)
    if not passed:
        compiled = f" (compiled by {tools})" if any(result.compiled for result in results) else ""
        return "unverified", f"not verified here{compiled}: " + "; ".join(
            dict.fromkeys(r.reason for r in results)
        )
    if example.table.fails:
        return "verified", f"rejected by {tools}, as expected"
    if not example.runnable:
        return "verified", f"checked by {tools}; it has no main to run"
    text = f"verified on {listed(result.lane for result in passed)} with {tools}"
    if absent := listed(result.lane for result in results if not result.passed):
        text += f"; not run on {absent}"
    return "verified", text + ("; run with some text replaced" if example.table.replace else "")


def provenance(results: Sequence[Result], verb: str = "Measured") -> str:
    """One sentence that names the compilers and the machine behind some results."""
    origin = results[0].origin
    ran = [result for result in results if result.seconds or result.value]
    tools = listed(result.toolchain for result in ran if result.toolchain)
    where = f"on {origin.machine}" + (f" with {tools}" if tools else "")
    if origin.citation:
        note = f" {origin.note}" if origin.note else ""
        return f"Cited, not measured by this book: {origin.citation.rstrip('.')}. Run {where}.{note}"
    if origin.name:
        stale = " Stale: the program has changed since." if any(result.stale for result in results) else ""
        return f"Recorded as “{origin.name}” {where}, {listed(sorted(r.date for r in results))}.{stale}"
    draft = " Draft samples: a build measures again." if any(result.draft for result in results) else ""
    return f"{verb} {where}.{draft}" if ran else f"Not {verb.lower()} on {origin.machine}."


def lane_note(result: Result, example: Example | None) -> str:
    if threads := lanes.threads(result.lane):
        return count(threads, "thread")
    if result.lane == lanes.GPU_ON_CPU:
        return "OpenCL on the CPU"
    if result.lane == lanes.GPU:
        return result.device
    cores = result.origin.cores
    return (
        count(cores, "thread") if cores and example and example.threaded and result.status != "cited" else ""
    )


def marks(results: Iterable[Result]) -> tuple[str, ...]:
    """The words that qualify a figure."""
    words = {"old": "old", "stale": "stale", "draft": "draft", "unaccepted": "not accepted yet"}
    found = list(results)
    return tuple(word for flag, word in words.items() if any(getattr(result, flag) for result in found))
