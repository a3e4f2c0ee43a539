"""Can each directive be answered, and is each claim true?"""

from collections.abc import Iterator

from msgspec.structs import replace

from bendbook.model.directives import (
    Availability,
    Checksum,
    Directive,
    Series,
    Speedup,
    Time,
    Timings,
    Use,
    Useful,
)
from bendbook.model.problems import BookError, Problem
from bendbook.model.results import Mark
from bendbook.timing.figures import Ruling, rule
from bendbook.timing.units import show_interval, show_ratio, show_share
from bendbook.verify.ledger import Compared, Ledger, Reading


def answer(directive: Directive, ledger: Ledger) -> Reading | Compared | None:
    """The figure of a `time` or `speedup`. Any directive that asks for what is not there raises."""
    match directive:
        case Speedup():
            return _speedup(directive, ledger)
        case Time():
            return ledger.time(directive)
        case Series():
            figures = [ledger.reading(result, directive).figure for result in ledger.series(directive)]
            if len({figure.is_size for figure in figures if figure}) > 1:
                raise BookError("this compares a size with a time")
            if isinstance(directive, Timings) and directive.against not in (None, *directive.examples):
                raise BookError("`against` must be one of the examples in the table")
        case Checksum():
            ledger.at_one_point(directive.example, None, directive.at)
        case Availability():
            ledger.of(directive.example)
    return None


def useful(use: Use, directive: Useful, ledger: Ledger) -> Iterator[Problem]:
    """The share is counted, not timed, so a claim on it is never unsettled."""
    result = ledger.at_one_point(directive.example, directive.machine, directive.at, directive.lane)[0]
    if not result.lane.in_lockstep:
        raise BookError(f"only a `simd` lane has a share of useful steps, and this is {result.lane}")
    lockstep, is_claim = result.measurement.lockstep, (directive.at_least, directive.at_most) != (0, 1)
    if lockstep is None or not is_claim or Mark.OLD in result.marks:
        return
    if Mark.STALE in result.marks:
        yield Problem(
            use.place, f"this claim rests on `{directive.machine}`, which is stale; record it again"
        )
    elif not directive.at_least <= lockstep.useful <= directive.at_most:
        wanted = f"{show_share(directive.at_least)} to {show_share(directive.at_most)} of useful steps"
        message = f"false claim: expected {wanted} for `{result.case}`, found {100 * lockstep.useful:g}%"
        yield Problem(use.place, f"{message}; correct the claim and the prose around it", kind="claim")


def _speedup(directive: Speedup, ledger: Ledger) -> Compared:
    bounds = directive.bounds
    if bounds and bounds.at_least > bounds.at_most:
        raise BookError("`at_least` is greater than `at_most`")
    compared = ledger.speedup(directive)
    if directive.baseline == directive.subject:
        raise BookError("this compares a time with itself; name the baseline with `over` or `against`")
    if bounds is None or compared.ratio is None or compared.has(Mark.OLD):
        return compared
    final = directive.machine is not None
    return replace(compared, ruling=rule(compared.ratio, bounds, final=final, draft=compared.has(Mark.DRAFT)))


def judge(use: Use, claim: Speedup, compared: Compared, *, must_hold: bool) -> Iterator[Problem]:
    """With `must_hold`, a claim that is unsettled is a problem too."""
    if compared.ratio is None or compared.has(Mark.OLD):
        return
    if claim.same and not compared.same_answers:
        yield Problem(use.place, _different_answers(claim, compared))
    if compared.ruling is None:
        return
    if compared.has(Mark.STALE) and not claim.stale_ok:
        advice = f"run `bendbook record {claim.machine}` on that machine, or say `stale_ok=true`"
        yield Problem(use.place, f"this claim rests on `{claim.machine}`, which is stale; {advice}")
    elif compared.ruling is Ruling.FAILS:
        message = f"false claim: {_finding(claim, compared)}; correct the claim and the prose around it"
        yield Problem(use.place, message, kind="claim")
    elif compared.ruling is Ruling.UNSETTLED and must_hold and not compared.has(Mark.DRAFT):
        advice = (
            "measure on a quiet machine" if compared.ratio.busy else "loosen the bound, or give more `runs`"
        )
        message = f"unsettled claim, and `require` lists claims: {_finding(claim, compared)}, not confirmed"
        yield Problem(use.place, f"{message}; {advice}", kind="claim")


def _different_answers(claim: Speedup, compared: Compared) -> str:
    if compared.same_answers is None:
        return f"`same=true` cannot be checked: `{claim.machine}` gives no checksums"
    sides = [result for result in compared.results if result.example != result.floor] or compared.results
    values = " and ".join(f"`{result.case}` gave {result.value}" for result in (sides[0], sides[-1]))
    return f"different answers: {values}; mend one of them, or remove `same=true`"


def _finding(claim: Speedup, compared: Compared) -> str:
    ratio, baseline = compared.ratio, claim.baseline
    assert ratio
    wanted = [f"at least {claim.at_least:g}×"] if claim.at_least else []
    wanted += [f"at most {claim.at_most:g}×"] if claim.at_most else []
    over = baseline.lane if baseline.example == claim.example else f"`{baseline.example}` on {baseline.lane}"
    found = show_ratio(ratio, claim.bounds)
    if spread := show_interval(ratio):
        found += f" ({'95% interval' if ratio.rounds else 'range'} {spread})"
    if compared.has(Mark.DRAFT):
        found += " in draft samples"
    if ratio.busy:
        found += " on a busy machine"
    what = f"a speed-up of {' and '.join(wanted)} for `{claim.example}` on {claim.lane} over {over}"
    return f"expected {what}, found {found}"
