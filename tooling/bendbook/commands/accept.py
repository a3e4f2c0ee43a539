"""`bendbook accept`: record new and changed checksums and pins, item by item."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.book import Book, path_key
from bendbook.model.checksums import Value
from bendbook.model.problems import BookError, Place, Problem, count, in_order, suggest
from bendbook.model.ranges import spell
from bendbook.model.settings import Settings
from bendbook.model.stored import Lock, Pin
from bendbook.model.text import abridge
from bendbook.pipeline import Timing, planned, settle
from bendbook.store.files import editing
from bendbook.store.lock import read_lock, write_lock
from bendbook.verify.pins import Finding
from bendbook.verify.values import difference
from bendbook.verify.verdict import Verdict


class UnknownItem(BookError):
    """The command line names what the book does not have."""


def accept(
    settings: Settings,
    chapters: Iterable[Path],
    names: Sequence[str],
    here: Sequence[Place],
    say: Callable[[str], None],
) -> tuple[Problem, ...]:
    with editing(settings.root):
        old = read_lock(settings.lock_path)
        plan = planned(settings, chapters, Timing.NOTHING)
        book = plan.book
        examples, sources = _selection(book, names)
        places = {reference.use.place for reference in book.references}
        for place in set(here) - places:
            known = suggest("", (str(other) for other in places if other.file == place.file))
            raise UnknownItem(f"there is no quote by line number at {place}{known}")
        jobs = {job for job in plan.jobs if job.example in examples}
        verdict = settle(plan, only=jobs, pages=False, accepting=True)

        # What is no longer used goes only when the whole book was read: a broken directive hides its quote.
        prune = not names and not plan.problems
        changes: list[str] = []
        values = _values(verdict, old, prune, changes)
        chosen = [
            f for f in verdict.findings if f.reference.source in sources or f.reference.use.place in here
        ]
        taken = [finding for finding in chosen if _acceptable(finding, book, here)]
        pins = _pins(verdict.findings, taken, old, prune, changes)
        if values or pins or settings.lock_path.exists():
            write_lock(settings.lock_path, Lock(values, pins))

    for change in changes:
        say(change)
    say(
        f"{count(len(changes), 'change')} to {settings.lock_path.name}"
        if changes
        else "Nothing new to accept."
    )
    concerned = {finding.reference.use.place for finding in chosen}
    left = [
        *(problem for case in verdict.cases.values() if not case.proposal for problem in case.problems),
        *filter(None, (finding.problem() for finding in chosen if finding not in taken)),
        *(p for p in plan.problems if not names or p.example in examples or p.place in concerned),
    ]
    return in_order(left)


def _selection(book: Book, names: Sequence[str]) -> tuple[set[str], set[str]]:
    """The examples, and the files whose quotes, the names stand for."""
    quoted = {reference.source for reference in book.references} | {e.source for e in book.excerpts.values()}
    if not names:
        return set(book.places), quoted
    examples, sources = set[str](), set[str]()
    for name in names:
        path = path_key(name.removeprefix(book.settings.options.code_dir + "/"))
        source = next((source for source in book.sources if path_key(source) == path), path)
        found = {name} & set(book.places) or {e.name for e in book.examples.values() if e.source == source}
        if not found and source not in quoted:
            raise UnknownItem(f"there is no example `{name}`{suggest(name, [*book.places, *quoted])}")
        examples |= found
        for example in filter(None, map(book.examples.get, found)):
            sources |= example.cases[0].program.files.keys()
        sources.add(source)
    return examples, sources


def _values(verdict: Verdict, old: Lock, prune: bool, changes: list[str]) -> dict[str, Value]:
    values = dict(old.values)
    for name, case in verdict.cases.items():
        if found := case.proposal:
            earlier, values[name] = values.get(name), found
            detail = (
                difference(earlier, found, "accepted", "now") if earlier else abridge(found.output or "", 10)
            )
            changes.append(
                _change(f"{name}: {earlier} → {found}" if earlier else f"{name}: new, {found}", detail)
            )
    if not prune:
        return values
    for name in old.values:
        judged = verdict.cases.get(name)
        if judged is None or judged.case.expected or not judged.example.runnable:
            changes.append(f"{name}: no longer used, dropped ({values.pop(name)})")
    return values


def _acceptable(finding: Finding, book: Book, here: Sequence[Place]) -> bool:
    use = finding.reference.use
    forced = use.place in here and finding.state in ("moved", "ambiguous")
    return use in book.excerpts and (forced or finding.state in ("new", "changed"))


def _pins(
    findings: list[Finding], taken: list[Finding], old: Lock, prune: bool, changes: list[str]
) -> tuple[Pin, ...]:
    pins = []
    for finding in findings:
        reference = finding.reference
        if finding in taken:
            what = f'{reference.argument}="{spell(reference.ranges)}" of {reference.source}'
            changes.append(
                _change(
                    f"{reference.use.place}: {what}: {'changed' if finding.pin else 'new'}",
                    finding.difference(),
                )
            )
        if finding.now and (finding in taken or finding.state == "holds"):
            pins.append(finding.now)
        elif finding.pin:
            pins.append(replace(finding.pin, chapter=reference.use.place.file))
    unclaimed = list(old.pins)
    for finding in findings:
        if finding.pin in unclaimed:
            unclaimed.remove(finding.pin)
    if not prune:
        return (*pins, *unclaimed)
    changes += (
        f'{pin.chapter}: {pin.argument}="{pin.lines}" of {pin.source}: no longer quoted, dropped'
        for pin in unclaimed
    )
    return tuple(pins)


def _change(headline: str, detail: str) -> str:
    return "\n".join([headline, *(f"  | {line}".rstrip() for line in detail.split("\n") if detail)])
