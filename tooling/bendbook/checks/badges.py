"""Badges: what the checks of an example or a directive come to, in a few words."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.addresses import download_uri
from bendbook.model.chapters import Use
from bendbook.model.checks import State, Topic
from bendbook.model.examples import Example
from bendbook.model.results import Mark, Result, Status
from bendbook.model.verdict import Verdict
from bendbook.text.words import listed

Look = Literal["verified", "unverified", "pending", "failed"]
REPLACED_CHARS = 60


class Badge(Struct, frozen=True):
    state: Look
    text: str
    example: str | None = None
    download: str | None = None  # relative to the site's root
    outcome: str = ""  # the least that must be said of one that is verified, where badges are merged


# Only a preview shows these. The example may be verified, but what this directive shows of it is not.
_FLAWS = {
    (Topic.PIN, State.NEW): Badge("pending", "these lines are not accepted yet"),
    (Topic.PIN, State.CHANGED): Badge("pending", "these lines have changed"),
    (Topic.PIN, State.MOVED): Badge("failed", "wrong lines: the quoted text has moved"),
    (Topic.STDOUT, State.FAILED): Badge("failed", "its `#|` lines are wrong"),
    (Topic.STDERR, State.CHANGED): Badge("failed", "its stderr has changed"),
    (Topic.FENCE, State.CHANGED): Badge("failed", "the fence in the chapter is out of date"),
    (Topic.FENCE, State.FAILED): Badge("failed", "the fence in the chapter is wrong"),
}


def flaw_of(verdict: Verdict, use: Use) -> Badge | None:
    return next(
        filter(None, (_FLAWS.get((check.subject.topic, check.state)) for check in verdict.about(use))), None
    )


def badge_of(verdict: Verdict, name: str, *, named: bool) -> Badge:
    if (example := verdict.book.examples.get(name)) is None:
        return Badge("failed", "failed", name)
    badge = describe(example, verdict.results.named(name))
    return replace(badge, example=name if named else None, download=download_uri(name))


def describe(example: Example, results: Sequence[Result]) -> Badge:
    if example.table.skip:
        return Badge("unverified", f"not verified: {example.table.skip}")
    if any(result.status is Status.PENDING or Mark.OLD in result.marks for result in results):
        return Badge("pending", "measuring…")
    if any(result.status is Status.FAILED for result in results):
        return Badge("failed", "failed")
    if any(Mark.UNACCEPTED in result.marks for result in results):
        return Badge("pending", "output not accepted yet")
    if not any(result.passed for result in results):
        tools = listed(result.measurement.toolchain for result in results if result.measurement.compiled)
        reasons = "; ".join(dict.fromkeys(result.reason for result in results))
        where = f"here (compiled by {tools})" if tools else "here"
        return Badge("unverified", f"not verified {where}: {reasons}")
    outcome, text = _outcome(example, results)
    if example.altered:
        outcome += " with replacements"
        verb = "run" if example.runnable else "compiled"
        text = f"with replacements, {text}; {verb} with {_replacements(example)}"
    return Badge("verified", text, outcome=outcome)


def _outcome(example: Example, results: Sequence[Result]) -> tuple[str, str]:
    passed = [result for result in results if result.passed]
    tools = listed(result.measurement.toolchain for result in passed)
    proved = all(result.measurement.proved for result in passed)
    if example.table.fails:
        return "rejected as expected", f"rejected by {tools}, as expected"
    if not example.runnable and proved:
        return "proved", f"proved by {tools}"
    if not example.runnable:
        return "only checked", f"checked by {tools}; it has no main to run"
    text = f"verified on {listed(result.lane for result in passed)} with {tools}"
    if absent := listed(result.lane for result in results if not result.passed):
        text += f"; not run on {absent}"
    return "verified", f"proved, and {text}" if proved else text


def _replacements(example: Example) -> str:
    pairs = [
        pair
        for key, new in example.table.replace.items()
        for pair in ([(key, new)] if isinstance(new, str) else new.items())
    ]
    shown = ([textwrap.shorten(text, REPLACED_CHARS, placeholder="…") for text in pair] for pair in pairs)
    return listed(f"“{new}” for “{old}”" for old, new in shown)


def merged(badges: Sequence[Badge]) -> Badge:
    """One badge for a file that many examples use. Its listing has them all."""
    for state in ("failed", "pending"):
        if first := next((badge for badge in badges if badge.state == state), None):
            return first
    verified = [badge for badge in badges if badge.state == "verified"]
    if not verified:
        return Badge("unverified", f"not verified here in any of its {len(badges)} examples")
    outcomes = Counter(badge.outcome for badge in verified).items()
    shares = listed(f"{outcome} in {number}" for outcome, number in outcomes) + " of"
    if all(badge.outcome == verified[0].outcome for badge in badges):
        shares = f"{verified[0].outcome} in all"
    return Badge("verified", f"{shares} its {len(badges)} examples", None, verified[0].download)
