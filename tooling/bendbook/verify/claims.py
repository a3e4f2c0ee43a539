"""Can each directive be answered, and is each claim true?"""

from bendbook.problems import BookError, Problem
from bendbook.scan.directives import Availability, Checksum, Output, Series, Speedup, Time, Timings, Use
from bendbook.verify.figures import show_ratio, show_ratio_range
from bendbook.verify.ledger import Ledger, Reading


def read(use: Use, ledger: Ledger) -> Reading | None:
    """The figure of a `time` or `speedup`. Any directive that asks for what is not there raises."""
    directive = use.directive
    if isinstance(directive, Speedup):
        if (directive.at_least or 0) > (directive.at_most or float("inf")):
            raise BookError("`at_least` is greater than `at_most`")
        reading = ledger.speedup(directive)
        if directive.baseline == Time(**{name: getattr(directive, name) for name in Time.__struct_fields__}):
            raise BookError("this compares a time with itself; name the baseline with `over` or `against`")
        return reading
    if isinstance(directive, Time):
        return ledger.time(directive)
    if isinstance(directive, Series):
        ledger.series(directive)
        if isinstance(directive, Timings) and directive.against not in (None, *directive.examples):
            raise BookError("`against` must be one of the examples in the table")
    elif isinstance(directive, Output | Checksum):
        ledger.at_one_point(directive.example, None, directive.at)
    elif isinstance(directive, Availability):
        ledger.of(directive.example)
    return None


def judge_claim(use: Use, claim: Speedup, reading: Reading) -> Problem | None:
    """A claim fails only when the whole measured range contradicts it."""
    figure = reading.figure
    if not claim.is_claim or figure is None or reading.any("old"):
        return None
    if reading.any("stale") and not claim.stale_ok:
        advice = f"run `bendbook record {claim.machine}` on that machine, or say `stale_ok=true`"
        return Problem(use.place, f"this claim rests on `{claim.machine}`, which is stale; {advice}")
    if claim.at_least is not None and figure.high < claim.at_least:
        wanted = f"at least {claim.at_least:g}×"
    elif claim.at_most is not None and figure.low > claim.at_most:
        wanted = f"at most {claim.at_most:g}×"
    else:
        return None
    baseline = claim.baseline
    over = baseline.lane if baseline.example == claim.example else f"`{baseline.example}` on {baseline.lane}"
    spread = f" (range {show_ratio_range(figure)})" if figure.low != figure.high else ""
    draft = " in draft samples" if reading.any("draft") else ""
    message = (
        f"false claim: expected a speed-up of {wanted} for `{claim.example}` on {claim.lane} over {over}, "
        f"found {show_ratio(figure)}{spread}{draft}; correct the claim and the prose around it"
    )
    return Problem(use.place, message, kind="claim")
