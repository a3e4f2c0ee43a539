"""Is the stderr that a page shows the one that was accepted? Until there is one, it is not checked."""

from collections.abc import Sequence

from bendbook.checks.remedies import lock_remedy
from bendbook.checks.values import advice_to_accept
from bendbook.model.chapters import Use
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.checksums import Value
from bendbook.model.results import Result
from bendbook.model.stored import Key
from bendbook.model.verdict import Verdict


def check_stderr(verdict: Verdict, use: Use, results: Sequence[Result], lane: str | None) -> Check:
    case, example = results[0].case, results[0].example
    key = Key("stderr", f"{case} on {lane}" if lane else case)
    accepted = verdict.lock.values.get(key)
    ran = [result for result in results if result.value]
    values = list(dict.fromkeys(value for result in ran for value in result.measurement.stderr_values))
    subject = Subject(Topic.STDERR, use, example, case, jobs=verdict.jobs_of(ran), entry=key)
    if values in ([], [accepted or Value("")]):
        return Check(use.place, subject, State.PASSED if values else State.UNCHECKED)
    steady = values[0] if len(values) == 1 and values[0].checksum else None
    remedy = lock_remedy(key, accepted, steady, "it is empty or varies")
    if accepted is None:
        return Check(use.place, subject, State.UNCHECKED, remedy=remedy if steady else None)
    found = next(value for value in values if value != accepted)
    message = f"the stderr of `{case}` has changed: expected {accepted}, found {found}"
    return Check(
        use.place, subject, State.CHANGED, message, advice_to_accept(example), accepted, found, remedy
    )
