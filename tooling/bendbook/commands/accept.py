"""`bendbook accept`: record new and changed checksums and pins, item by item."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.book import Book, path_key
from bendbook.model.checksums import Value, difference
from bendbook.model.problems import BookError, Place, Problem, count, in_order, suggest
from bendbook.model.ranges import spell
from bendbook.model.settings import Settings
from bendbook.model.stored import Lock, Pin
from bendbook.model.text import abridge
from bendbook.pipeline import Timing, planned, settle
from bendbook.store.files import editing
from bendbook.store.lock import read_lock, write_lock
from bendbook.verify.findings import Finding, State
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
    """With neither `names` nor `here`, the whole book."""
    whole = not names and not here
    with editing(settings.root):
        old = read_lock(settings.lock_path)
        plan = planned(settings, chapters, Timing.NOTHING)
        book = plan.book
        _check_places(book, here)
        examples, sources = (set(book.places), set(book.sources)) if whole else _selection(book, names)
        jobs = {job for job in plan.jobs if job.example in examples}
        verdict = settle(plan, only=jobs, pages=False, accepting=True)

        # What is no longer used goes only when the whole book was read: a broken directive hides its quote.
        changes = _Changes(verdict, old, prune=whole and not plan.problems)
        chosen = [
            f for f in verdict.findings if f.reference.source in sources or f.reference.use.place in here
        ]
        taken = {finding for finding in chosen if _is_acceptable(finding, book, here)}
        lock = Lock(changes.values(examples), changes.pins(set(chosen), taken), changes.stderr())
        if lock != old:
            write_lock(settings.lock_path, lock)

    for change in changes.said:
        say(change)
    made = count(len(changes.said), "change")
    say(f"{made} to {settings.lock_path.name}" if changes.said else "Nothing new to accept.")

    left = [
        problem for case in verdict.cases.values() for problem in case.problems if problem.kind == "error"
    ]
    left += [
        p for case in verdict.cases.values() if not case.proposal and not case.retired for p in case.problems
    ]
    concerned = chosen if names else verdict.findings
    left += filter(None, (finding.problem() for finding in concerned if finding not in taken))
    left += verdict.misquotes
    places = {finding.reference.use.place for finding in chosen}
    left += [p for p in plan.problems if whole or p.example in examples or p.place in places]
    return in_order(left)


def _check_places(book: Book, here: Sequence[Place]) -> None:
    places = {reference.use.place for reference in book.references}
    for place in set(here) - places:
        known = suggest("", (str(other) for other in places if other.file == place.file))
        raise UnknownItem(f"there is no quote by line number at {place}{known}")


def _selection(book: Book, names: Sequence[str]) -> tuple[set[str], set[str]]:
    """The examples, and the files whose quotes, the names stand for."""
    examples, sources = set[str](), set[str]()
    for name in names:
        path = path_key(name.removeprefix(book.settings.options.code_dir + "/"))
        source = next((source for source in book.sources if path_key(source) == path), path)
        found = {name} & set(book.places) or {e.name for e in book.examples.values() if e.source == source}
        if not found and source not in book.sources:
            raise UnknownItem(f"there is no example `{name}`{suggest(name, [*book.places, *book.sources])}")
        examples |= found
        for example in filter(None, map(book.examples.get, found)):
            sources |= example.cases[0].program.files.keys()
        sources.add(source)
    return examples, sources


def _is_acceptable(finding: Finding, book: Book, here: Sequence[Place]) -> bool:
    use = finding.reference.use
    forced = use.place in here and finding.is_astray
    return use in book.excerpts and (forced or finding.state in (State.NEW, State.CHANGED))


class _Changes:
    """The parts of the new lock, and what to say of each difference from the old one."""

    def __init__(self, verdict: Verdict, old: Lock, *, prune: bool) -> None:
        self.verdict, self.old, self.prune = verdict, old, prune
        self.said: list[str] = []

    def values(self, examples: set[str]) -> dict[str, Value]:
        values = dict(self.old.values)
        for name, case in self.verdict.cases.items():
            if case.proposal:
                self._set(values, name, name, case.proposal)
        for name in self.old.values:
            judged = self.verdict.cases.get(name)
            unused = judged is None or judged.case.expected or not judged.example.runnable
            if (unused and self.prune) or (judged and judged.retired and judged.example.name in examples):
                self._say(f"{name}: no longer used, dropped ({values.pop(name)})")
        return values

    def stderr(self) -> dict[str, Value]:
        values = dict(self.old.stderr)
        for name, shown in self.verdict.stderr.items():
            if shown.ran and not shown.checked and shown.proposal:
                self._set(values, name, f"{name}, stderr", shown.proposal)
            elif shown.ran and not shown.checked and name in values:
                del values[name]
                self._say(f"{name}, stderr: it is empty or varies, so it is no longer checked")
        if self.prune:
            for name in sorted(values.keys() - self.verdict.stderr.keys()):
                self._say(f"{name}, stderr: no longer shown, dropped ({values.pop(name)})")
        return values

    def pins(self, chosen: set[Finding], taken: set[Finding]) -> tuple[Pin, ...]:
        pins = []
        for finding in self.verdict.findings:
            reference = finding.reference
            if finding in taken:
                what = f'{reference.argument}="{spell(reference.ranges)}" of {reference.source}'
                self._say(
                    f"{reference.use.place}: {what}: {'changed' if finding.pin else 'new'}",
                    finding.difference(),
                )
            if finding.now and (finding in taken or (finding in chosen and _is_outdated(finding))):
                pins.append(finding.now)
            elif finding.pin:
                pins.append(replace(finding.pin, chapter=reference.use.place.file))
        claimed = {id(finding.pin) for finding in self.verdict.findings}
        for pin in self.verdict.pins:
            if id(pin) not in claimed and self.prune:
                self._say(
                    f'{pin.chapter}: {pin.argument}="{pin.lines}" of {pin.source}: no longer quoted, dropped'
                )
            elif id(pin) not in claimed:
                pins.append(pin)
        return tuple(pins)

    def _set(self, values: dict[str, Value], name: str, subject: str, found: Value) -> None:
        if earlier := values.get(name):
            self._say(f"{subject}: {earlier} → {found}", difference(earlier, found, "accepted", "now"))
        else:
            self._say(f"{subject}: new, {found}", abridge(found.output or "", 10))
        values[name] = found

    def _say(self, headline: str, detail: str = "") -> None:
        lines = [f"  | {line}".rstrip() for line in detail.split("\n") if detail]
        self.said.append("\n".join([headline, *lines]))


def _is_outdated(finding: Finding) -> bool:
    """A pin that holds is brought up to date, unless all that it lacks is the word that it has no copies."""
    if finding.state is not State.HOLDS or finding.now is None:
        return False
    bare = tuple(replace(p, copy="") if p.count == 1 else p for p in finding.now.passages)
    return finding.pin != replace(finding.now, passages=bare)
