"""Did each example write the files that were accepted, on every lane and in every run?"""

import shlex
from collections.abc import Mapping

from msgspec import Struct

from bendbook.model.examples import Case, Example
from bendbook.model.jobs import Job
from bendbook.model.measurements import Digests, Measurement
from bendbook.model.problems import Kind
from bendbook.model.stored import Lock


class Fault(Struct, frozen=True):
    jobs: list[Job]
    message: str
    kind: Kind = "error"
    proposal: Digests = ()  # on which all runs agree, for `accept` to record


def expected_outputs(example: Example, case: Case, lock: Lock | None) -> Digests:
    if isinstance(stated := example.table.outputs, dict):
        return tuple(sorted(stated.items()))
    return lock.outputs.get(case.name, ()) if lock and stated else ()


def judge_outputs(
    example: Example, case: Case, ran: Mapping[Job, Measurement], expected: Digests
) -> Fault | None:
    found = list(dict.fromkeys(digests for measurement in ran.values() for digests in measurement.digests))
    wrong = [job for job, measurement in ran.items() if set(measurement.digests) - {expected}]
    if not wrong:
        return None
    for job in wrong:
        if len(own := ran[job].digests) > 1:
            message = f"`{case.name}` on {job.lane} writes files that differ from run to run"
            return Fault([job], f"{message}: {changes(own[0], own[1])}; make it deterministic")
    if len(found) > 1:
        one, other = (next(job.lane for job in ran if each in ran[job].digests) for each in found[:2])
        message = f"the lanes of `{case.name}` write different files: from {one} to {other}"
        return Fault(wrong, f"{message}, {changes(found[0], found[1])}; every lane must write the same")
    if isinstance(example.table.outputs, dict):
        advice = "mend the program, or `outputs` if the new file is right"
        return Fault(wrong, f"`{case.name}`: {changes(expected, found[0])}; {advice}")
    if set(dict(found[0])) - set(dict(expected)) and not set(expected) - set(found[0]):
        names = ", ".join(f"`{name}`" for name, _ in found[0] if name not in dict(expected))
        return Fault(
            [],
            f"`{case.name}` wrote {names}, not accepted yet; run `bendbook accept`",
            "unaccepted",
            found[0],
        )
    advice = f"if that is right, run `bendbook accept {shlex.quote(example.name)}`"
    return Fault(wrong, f"`{case.name}`: {changes(expected, found[0])}; {advice}", "changed", found[0])


def changes(old: Digests, new: Digests) -> str:
    before, after = dict(old), dict(new)
    return ", ".join(
        f"`{name}` changed from {before.get(name, 'nothing')} to {after.get(name, 'nothing')}"
        for name in sorted(before | after)
        if before.get(name) != after.get(name)
    )
