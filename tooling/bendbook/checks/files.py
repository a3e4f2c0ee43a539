"""Did each example write the files that the book expects of it?"""

from collections.abc import Iterator, Mapping

from bendbook.checks.runs import Runs
from bendbook.checks.values import Expectation, Wording
from bendbook.model.checks import Check, Topic
from bendbook.model.checksums import Value
from bendbook.model.jobs import Job
from bendbook.model.measurements import Measurement
from bendbook.model.stored import Key

_WORDING = Wording(
    Topic.FILES,
    varies="{on} writes files that differ from run to run: `{file}` is {one}, then {other}; "
    "make it deterministic, or give it `varies = true`",
    disagree="the lanes of `{case}` write different files: from {lanes[0]} to {lanes[1]}, "
    "`{file}` changes from {one} to {other}; every lane must write the same",
    differs="`{case}`: `{file}` changed from {one} to {other}",
    new="`{case}` wrote `{file}`, not accepted yet",
)


def check_files(runs: Runs, ran: Mapping[Job, Measurement]) -> Iterator[Check]:
    outputs = runs.example.table.outputs
    for file in () if runs.case.run.varies else runs.case.run.outputs:
        declared = Value(outputs[file]) if isinstance(outputs, dict) else None
        expectation = Expectation(runs, _WORDING, Key("outputs", runs.case.name, file), declared, "`outputs`")
        yield from expectation.checks(
            {job: [Value(dict(digests)[file]) for digests in found.digests] for job, found in ran.items()}
        )
