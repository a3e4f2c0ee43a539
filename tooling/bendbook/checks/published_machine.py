"""With the option `machine`: does that recording have all that a directive shows, and is it up to date?"""

import shlex
from collections.abc import Iterator

from bendbook.model import lanes
from bendbook.model.chapters import Need, Use
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.examples import Example, at_of, is_at, is_of_build
from bendbook.model.lanes import Lane
from bendbook.model.results import Mark, Result, Status
from bendbook.model.verdict import Verdict
from bendbook.text.words import suggest


def check_rows(use: Use, verdict: Verdict, *, stale_ok: bool) -> Iterator[Check]:
    book, machine = verdict.book, use.directive.recording
    if machine is None or machine != book.settings.options.machine:
        return
    if machine not in verdict.results.origins:
        if any(need.timed or need.lanes or need.product for need in use.directive.needs()):
            known = (
                suggest(machine, filter(None, verdict.results.origins))
                or f"; run `bendbook record {shlex.quote(machine)}` on that machine"
            )
            message = f"`machine`: there is no recording `{machine}`{known}"
            yield Check(
                book.settings.place_of_option("machine"), Subject(Topic.RECORDING, use), State.FAILED, message
            )
        return
    faults, sittings = [], set()
    for need in use.directive.needs():
        example = book.example_named(need.example)
        if example is None or example.table.skip or not (need.timed or need.lanes or need.product):
            continue
        floor = book.examples.get(book.floors.get(example.name, "")) if need.net else None
        for name, lane, row in _rows(need, example, machine, verdict):
            if fault := _fault(row, need, stale_ok=stale_ok):
                faults.append(f"{name} on {lane} {fault}")
            elif row and row.times.sitting and need.timed:
                sittings.add(row.times.sitting)
            floors = (
                (row for row in verdict.results.named(floor.name, machine) if row.lane == lane)
                if floor
                else ()
            )
            faults += (
                f"its floor on {lane} is stale" for row in floors if Mark.STALE in row.marks and not stale_ok
            )
    if len(sittings) > 1 and not faults:
        faults.append("what it compares was not timed together")
    if faults:
        more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        message = f"the recording `{machine}` is out of date: {faults[0]}{more}"
        advice = f"run `bendbook record {shlex.quote(machine)}` on that machine"
        yield Check(use.place, Subject(Topic.RECORDING, use), State.FAILED, message, advice)


def _rows(
    need: Need, example: Example, machine: str, verdict: Verdict
) -> Iterator[tuple[str, Lane, Result | None]]:
    """A machine with a GPU leaves out the lane that stands in for one."""
    results = verdict.results
    rows = {
        (row.case, row.lane): row
        for row in results.named(example.name, machine) + results.builds(example.name, machine)
    }
    wanted = [lane for lane in example.lanes if lane != lanes.GPU_ON_CPU]
    if is_of_build(need, example):
        wanted = [lanes.COMPILE]
    elif need.lanes:
        wanted = list(filter(example.can_use, map(Lane.parse, need.lanes)))
    at = at_of(need, [case.point for case in example.cases])
    for case in (case for case in example.cases if is_at(case.point, at)):
        yield from ((f"`{case.name}`", lane, rows.get((case.name, lane))) for lane in wanted)


def _fault(row: Result | None, need: Need, *, stale_ok: bool) -> str:
    if row is None:
        return "has no row"
    if Mark.STALE in row.marks and not stale_ok:
        return "is stale"
    if row.status is Status.RECORDED and need.timed and not (row.times.seconds or row.times.spoiled):
        return "was not timed"
    if row.status is Status.RECORDED and need.product and need.product not in row.measurement.products:
        return f"has no `{need.product}`"
    return ""
