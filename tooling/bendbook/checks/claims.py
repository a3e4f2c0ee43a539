"""What every figure and claim has in common: whether it was measured, and whether that is out of date."""

from msgspec.structs import replace

from bendbook.model.chapters import Use
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.checksums import Value
from bendbook.model.results import Mark
from bendbook.model.settings import CLAIMS
from bendbook.model.verdict import Verdict
from bendbook.timing.figures import Ruling
from bendbook.timing.readings import Reading


def check_figure(use: Use, reading: Reading) -> Check:
    """For one that claims nothing."""
    state = State.PENDING if reading.pending else State.UNCHECKED if reading.missing else State.PASSED
    return Check(use.place, Subject(Topic.FIGURE, use), state, figure=reading.figure)


def unjudged_claim(verdict: Verdict, use: Use, reading: Reading, *, stale_ok: bool = False) -> Check | None:
    """None for a claim that can be held against its figure."""
    subject, recording = Subject(Topic.CLAIM, use), use.directive.recording
    if reading.pending or reading.has(Mark.OLD):
        return Check(use.place, subject, State.PENDING)
    if reading.missing and recording:
        message = f"this claim can never be checked on `{recording}`: {reading.missing}"
        advice = "add what is missing there, or remove the bound"
        return Check(use.place, subject, State.UNCHECKED, message, advice, required=True)
    if reading.missing:
        message = f"this claim was not measured, and `require` lists claims: {reading.missing}"
        return Check(use.place, subject, State.UNCHECKED, message, required=claims_are_required(verdict))
    if reading.has(Mark.STALE) and not stale_ok:
        message = f"this claim rests on `{recording}`, which is stale"
        return Check(
            use.place, subject, State.FAILED, message, f"run `bendbook record {recording}` on that machine"
        )
    return None


def check_claim(
    subject: Subject, ruling: Ruling, expected: str, found: str, *, required: bool = False
) -> Check:
    assert subject.use
    check = Check(subject.use.place, subject, State.PASSED, expected=Value(expected), found=Value(found))
    if ruling is Ruling.FAILS:
        message = f"false claim: expected {expected}, found {found}"
        return replace(
            check, state=State.FAILED, message=message, advice="correct the claim and the prose around it"
        )
    if ruling is Ruling.UNSETTLED:
        message = (
            f"unsettled claim, and `require` lists claims: expected {expected}, found {found}, not confirmed"
        )
        advice = "measure on a quiet machine, loosen the bound, or give more `runs`"
        return replace(check, state=State.UNSETTLED, message=message, advice=advice, required=required)
    return check


def claims_are_required(verdict: Verdict) -> bool:
    return CLAIMS in verdict.book.settings.options.require
