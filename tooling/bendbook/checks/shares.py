"""One example's own part of a run that it shares with the examples before and after it."""

import re
from functools import reduce
from itertools import takewhile

from msgspec.structs import replace

from bendbook.checks.diagnostics import first_line_named
from bendbook.model.examples import Case
from bendbook.model.measurements import Ending, Measurement, Part
from bendbook.model.outcomes import coloured, failure, filtered, outcome_of, wrong_ending
from bendbook.model.verdict import Verdict
from bendbook.text.sessions import PROMPTS


def own_part(found: Measurement, case: Case, verdict: Verdict) -> Measurement:
    """Where a run breaks off, exactly one of the examples that share it is at fault."""
    share = case.share
    if share is None or found.ending not in (Ending.RAN, Ending.REJECTED):
        return found
    if found.ending is Ending.REJECTED:
        _, line = first_line_named(found.stderr, [case.program.source]) or ("", 0)
        return (
            found if line in share.lines else _not_run(found, "an example in the same chain does not compile")
        )
    short = min(found.parts, key=len)
    is_ours = len(short) - 1 in share.parts or (len(short) <= share.parts.start and 0 in share.lines)
    if len(short) <= share.parts.start:
        why = "was never reached, since an earlier example in its chain ended the run"
        return (
            replace(found, ending=Ending.FAILED, reason=why, values=(), stderr="")
            if is_ours
            else _not_run(found, f"it {why}")
        )
    runs = tuple(dict.fromkeys(run[share.parts.start : share.parts.stop] for run in found.parts))
    reason = found.reason if is_ours else ""
    if is_ours and len(short) < share.total and not reason:
        reason = "ends the run, so what follows it never runs"
    if case.program.tool.language in PROMPTS:
        shown = coloured(*(filtered(part.stdout, case.run) for part in runs[0]))
        return replace(
            found, values=(), stdout="", stderr="", stderr_texts=(), parts=runs, reason=reason, coloured=shown
        )
    outcomes = []
    for (part,) in runs:
        fault = wrong_ending(part.status, case.run.exit)
        if fault := (found.reason if is_ours else "") or fault or reason:
            outcomes.append(failure(fault, part.stderr or part.stdout))
        else:
            outcomes.append(_after(part, case, _printed_by(share.after, verdict) if share.after else None))
    own = next((each for each in outcomes if each.ending is Ending.FAILED), None) or reduce(
        Measurement.joined, outcomes
    )
    return replace(found, **{name: getattr(own, name) for name in _OF_THE_OUTPUT})


_OF_THE_OUTPUT = (
    "ending",
    "reason",
    "values",
    "stdout",
    "stderr",
    "stderr_texts",
    "stderr_values",
    "coloured",
)


def _not_run(found: Measurement, reason: str) -> Measurement:
    return Measurement(Ending.UNAVAILABLE, found.toolchain, reason=reason)


def _printed_by(name: str, verdict: Verdict) -> Part:
    """All that was printed up to the end of that example. One that is only compiled printed nothing."""
    example = verdict.book.examples[name]
    (case,) = example.cases
    for job in verdict.jobs_of_case(case.name):
        found = verdict.measured.get(job.key(verdict.machine.cores))
        if found and found.parts and case.share:
            parts = found.parts[0][: case.share.parts.stop]
            return Part(b"".join(part.stdout for part in parts), b"".join(part.stderr for part in parts), 0)
    return Part(b"", b"", 0)


def _after(part: Part, case: Case, earlier: Part | None) -> Measurement:
    assert case.share
    stdout, stderr = filtered(part.stdout, case.run), filtered(part.stderr, case.run)
    if earlier:
        if (own := _less(stdout, filtered(earlier.stdout, case.run))) is None:
            why = (
                f"does not begin by printing what `{case.share.after}` prints, "
                f"so its own output cannot be told"
            )
            return failure(why, stdout)
        said = _less(stderr, filtered(earlier.stderr, case.run))
        stdout, stderr = own, stderr if said is None else said
    return outcome_of(
        replace(case.run, filters={}), *(_with_own_lines(data, case) for data in (stdout, stderr))
    )


def _with_own_lines(data: bytes, case: Case) -> bytes:
    """A traceback names the lines of the whole program, where a page shows each example by itself."""

    def position(match: re.Match[bytes]) -> bytes:
        assert case.share
        for lines, source in case.share.sources:
            if int(match[2]) in lines:
                return b"%b%b%d" % (source.encode(), match[1], int(match[2]) - lines.start + 1)
        return match[0]

    name = case.program.source.encode()
    return (
        re.sub(rb'(?<![\w./-])%b(:|", line )([0-9]{1,9})' % re.escape(name), position, data)
        if name in data
        else data
    )


def _less(whole: bytes, earlier: bytes) -> bytes | None:
    """A wrapper may print something after its fragments too."""
    if whole.startswith(earlier):
        return whole[len(earlier) :]
    pairs = zip(whole.splitlines(keepends=True), earlier.splitlines(keepends=True), strict=False)
    start = sum(len(line) for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    rest, end = whole[start:], earlier[start:]
    return rest[: -len(end)] if rest.endswith(end) else None
