"""Badges: what the checks of an example or a directive come to, in a few words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.addresses import download_uri
from bendbook.model.chapters import Use
from bendbook.model.checks import State, Topic
from bendbook.model.examples import Example
from bendbook.model.results import Mark, Result, Status
from bendbook.model.verdict import Verdict
from bendbook.text.words import count, listed

Look = Literal["verified", "used", "unverified", "pending", "failed"]
REPLACED_CHARS = 70


class Badge(Struct, frozen=True):
    state: Look
    text: str
    example: str | None = None
    download: str | None = None  # relative to the site's root
    outcome: str = ""  # the least that must be said of one that is verified, where badges are merged


NOT_RUN = Badge("unverified", "quoted, not run")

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
    return replace(badge, example=name if named else None, download=_download(verdict, name))


def _download(verdict: Verdict, name: str) -> str | None:
    archive = verdict.book.published.downloads.get(name)
    return archive and download_uri(archive)


def badges_of_part(verdict: Verdict, source: str, names: Sequence[str]) -> tuple[Badge, ...]:
    """For a file that these examples have beside their sources. Only one that was seen to be read is used."""
    badges = [badge_of(verdict, name, named=True) for name in names]
    if flawed := [badge for badge in badges if badge.state in ("failed", "pending")]:
        return (flawed[0],)
    examples = [verdict.book.examples[name] for name in names]
    seen = {e.name: [r.measurement.seen for r in verdict.results.named(e.name) if r.passed] for e in examples}
    used = [
        Badge("used", f"used by {example.name}{how}", None, badge.download, how)
        for example, badge in zip(examples, badges, strict=True)
        if any(example.has_read(source, each.code) for each in seen[example.name])
        for how in [_how_used(example, source)]
    ]
    used = [badge for badge in used if not badge.outcome] or used
    if len(used) > 2:
        hows = Counter(badge.outcome for badge in used).items()
        text = "used by " + "; by ".join(f"{count(number, 'example')}{how}" for how, number in hows)
        return (Badge("used", text, None, used[0].download),)
    unseen = [e.name for e in examples if e.imports(source) and any(each.blind for each in seen[e.name])]
    if unseen and not used:
        return (
            Badge("unverified", f"imported by {listed(unseen[:3])}; this machine cannot see what was read"),
        )
    return tuple(used) or (NOT_RUN,)


def _how_used(example: Example, source: str) -> str:
    how = ", with replacements" if source in example.altered else ""
    if example.table.fails:
        return f"{how}, rejected as expected"
    return how if example.runnable else f"{how}, only compiled"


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
        text = f"with replacements, {text}"
        if example.table.publish:  # they may be of lines that no page shows
            text += f"; {verb} with {_replacements(example)}"
    if relaxed := list(_relaxed(example)):
        outcome += " with relaxed checks"
    return Badge("verified", "; ".join([text, *_surroundings(example), *relaxed]), outcome=outcome)


def _surroundings(example: Example) -> Iterator[str]:
    table = example.table
    if table.continues:
        yield f"it continues {table.continues}"
    if table.wrap:
        yield f"it is a fragment, put into {table.wrapper or 'a program'}"
    if isinstance(table.exit, str):
        yield f"it ends by {table.exit}"


def _relaxed(example: Example) -> Iterator[str]:
    table = example.table
    if not example.runnable:
        return
    if table.filters:
        words = [f"“{new}”" if new and "\\" not in new else "other text" for new in table.filters.values()]
        yield f"output that varies is replaced by {listed(words)}"
    if table.unordered:
        yield "its lines may come in any order"
    if table.varies:
        yield "the files that it writes vary, and are not compared"
    if table.tests:
        yield "its tests' times are left out"


def _outcome(example: Example, results: Sequence[Result]) -> tuple[str, str]:
    passed = [result for result in results if result.passed]
    tools = listed(result.measurement.toolchain for result in passed)
    proved = all(result.measurement.proved for result in passed)
    if example.table.fails:
        return "rejected as expected", f"rejected by {tools}, as expected"
    if not example.runnable and proved:
        return "proved", f"proved by {tools}"
    if not example.table.run:
        return "only compiled", f"compiled by {tools}, and not run"
    if example.steps:
        return "verified", f"verified: its commands ran, with {tools}"
    if not example.runnable:
        return "only checked", f"checked by {tools}; it has no main to run"
    text = (
        f"{'its tests ' if example.table.tests else ''}verified on "
        f"{listed(result.lane for result in passed)} with {tools}"
    )
    if absent := listed(result.lane for result in results if not result.passed):
        text += f"; not run on {absent}"
    return "verified", f"proved, and {text}" if proved else text


def _replacements(example: Example) -> str:
    pairs = [
        pair
        for key, new in example.table.replace.items()
        for pair in ([(key, new)] if isinstance(new, str) else new.items())
    ]

    def words(old: str, new: str) -> str:
        swept = [name for name in example.table.sweep if f"{{{name}}}" in new]
        return f"each {listed(swept)} of its sweep in “{old}”" if swept else f"“{new}” for “{old}”"

    text = listed(words(old, new) for old, new in pairs)
    is_short = len(text) <= REPLACED_CHARS and "\n" not in text
    return text if is_short else f"{count(len(pairs), 'change')} to the text"


def merged(badges: Sequence[Badge]) -> Badge:
    """One badge for a file that is the source of many examples. Its listing has them all."""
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
