"""Did each example print what the book expects of it?"""

import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from bendbook.checks.remedies import lock_remedy
from bendbook.checks.runs import Runs
from bendbook.checks.transcripts import check_transcript
from bendbook.checks.values import Expectation, Wording
from bendbook.model.checks import Check, State, Topic
from bendbook.model.measurements import Ending
from bendbook.model.stored import Key
from bendbook.text.transcripts import is_any, is_command

_WORDING = Wording(
    Topic.STDOUT,
    varies="{on} prints output that differs from run to run: {one}, then {other}; "
    "make it deterministic, or {key}",
    disagree="the lanes of `{case}` disagree: {told}; every lane must print the same",
    differs="{on}: expected {one}, found {other}",
    new="`{case}` gave {other}, which is not accepted yet",
)


def check_stdout(runs: Runs) -> Iterator[Check]:
    case, table = runs.case, runs.example.table
    key = Key("checksums", case.name)
    expectation = Expectation(runs, _WORDING, key, case.expected, case.expected_by, table.tolerance)
    if runs.example.steps:
        yield from check_transcript(runs)
    elif runs.example.runnable:
        for check in expectation.checks({job: found.values for job, found in runs.ran.items()}):
            is_pasted = check.state is State.NEW and case.name in runs.verdict.book.pasted_whole
            yield _left_to_fence(check) if is_pasted else check
    elif expectation.value and not table.fails:
        yield _lost_main(runs, expectation)


def _left_to_fence(check: Check) -> Check:
    """The lock is still wanted where the output looks typed, to tell the two apart later."""
    text = (check.found and check.found.text) or ""
    looks_typed = is_command(text) or any(map(is_any, text.split("\n")))
    return replace(
        check, state=State.PASSED, expected=check.found, remedy=check.remedy if looks_typed else None
    )


def _lost_main(runs: Runs, expectation: Expectation) -> Check:
    """A value is expected of a program that is now only compiled. `#|` lines may be its compiler's words."""
    expected, jobs = expectation.value, runs.measurements
    said = [found.stderr for found in jobs.values() if found and found.ending is Ending.CHECKED]
    why = "has no `main`" if runs.example.table.run else "is not run"
    message = f"`{runs.case.name}` is expected to print {expected}, but {why}"
    if runs.failed or (expectation.declared and set(said) <= {expectation.declared.text}):
        return expectation.check((), State.UNCHECKED)
    if expectation.declared:
        advice = f"mend its name, or remove {expectation.declared_by}"
        return expectation.check(jobs, State.FAILED, message, advice=advice)
    advice = f"mend its name, or run `bendbook accept {shlex.quote(runs.example.name)}` if it is now a module"
    remedy = lock_remedy(expectation.key, expected, None)
    return expectation.check(jobs, State.CHANGED, message, advice=advice, remedy=remedy)
