"""`bendbook accept`: record new and changed checksums and pins, and rewrite tied fences, item by item."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.book import Book, path_key
from bendbook.model.checksums import Value, difference
from bendbook.model.directives import Use
from bendbook.model.measurements import Digests
from bendbook.model.problems import BookError, Place, Problem, in_order
from bendbook.model.settings import Settings
from bendbook.model.stored import Lock, Pin
from bendbook.pipeline import planned, settle
from bendbook.plan.planner import Timing
from bendbook.store.chapters import rewrite
from bendbook.store.fences import fence_edits
from bendbook.store.files import editing
from bendbook.store.lock import read_lock, write_lock
from bendbook.text.plain import abridge
from bendbook.text.words import count, suggest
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
        # A first pin must not settle on lines that the fence below the quote shows to be the wrong ones.
        doubted = {
            use
            for use, mismatch in verdict.mismatches.items()
            if mismatch.is_refused and not mismatch.is_astray
        }
        taken = {f for f in chosen if _is_acceptable(f, book, here) and f.reference.use not in doubted}
        lock = Lock(
            changes.values(examples), changes.pins(set(chosen), taken), changes.stderr(), changes.outputs()
        )
        if lock != old:
            write_lock(settings.lock_path, lock)
        ties = [use for use in book.users if use.pasted and _is_chosen(use, book, examples, sources, here)]
        fences = _rewrite_fences(verdict, ties, {finding.reference.use for finding in taken})

    for change in changes.said:
        say(change)
    for use in fences:
        say(_told(f"{use.place}: the fence is rewritten", verdict.mismatches[use].problem.detail))
    made = [f"{count(len(changes.said), 'change')} to {settings.lock_path.name}"] * bool(changes.said)
    made += [f"{count(len(fences), 'fence')} rewritten"] * bool(fences)
    say("; ".join(made) or "Nothing new to accept.")

    left = [
        problem for case in verdict.cases.values() for problem in case.problems if problem.kind == "error"
    ]
    for case in verdict.cases.values():
        left += [] if case.proposal or case.proposed_outputs or case.retired else case.problems
    left += (
        verdict.mismatches[use].problem for use in ties if use in verdict.mismatches and use not in fences
    )
    unanswered = {use.place for use in ties if use not in verdict.answers}
    left += (p for p in verdict.problems if p.place in unanswered and p.kind == "error")
    concerned = chosen if names else verdict.findings
    left += filter(None, (finding.problem() for finding in concerned if finding not in taken))
    left += verdict.misquotes
    places = {finding.reference.use.place for finding in chosen}
    left += [p for p in plan.problems if whole or p.example in examples or p.place in places]
    return in_order(replace(problem, place=_after(fences, problem.place)) for problem in left)


def _is_chosen(use: Use, book: Book, examples: set[str], sources: set[str], here: Sequence[Place]) -> bool:
    if use in book.excerpts:
        return book.excerpts[use].source in sources or use.place in here
    return not examples.isdisjoint(book.users[use])


def _rewrite_fences(verdict: Verdict, ties: list[Use], pinned: set[Use]) -> dict[Use, list[str]]:
    """The new lines of each fence that can be put right. `pinned` are the quotes just accepted."""
    book, fences = verdict.book, {}
    for use in ties:
        if use.pasted and use.pasted.doubt:
            continue
        if (mismatch := verdict.mismatches.get(use)) and (
            not mismatch.is_refused or (mismatch.is_astray and use in pinned)
        ):
            fences[use] = mismatch.lines
    for chapter in book.chapters:
        own = (
            (use.pasted, lines)
            for use, lines in fences.items()
            if use.pasted and use.place.file == chapter.name
        )
        if edits := [edit for pasted, lines in own for edit in fence_edits(chapter.text, pasted, lines)]:
            rewrite(book.settings.root / chapter.name, chapter, edits)
    return fences


def _after(fences: dict[Use, list[str]], place: Place) -> Place:
    """Where a line is, now that the fences above it have grown or shrunk."""
    above = (
        (use.pasted, lines)
        for use, lines in fences.items()
        if use.place.file == place.file and use.place < place
    )
    return Place(
        place.file, place.line + sum(len(lines) - len(pasted.lines) for pasted, lines in above if pasted)
    )


def _told(headline: str, detail: str) -> str:
    return "\n".join([headline, *(f"  | {line}".rstrip() for line in detail.split("\n") if detail)])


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

    def outputs(self) -> dict[str, Digests]:
        outputs = dict(self.old.outputs)
        for name, case in self.verdict.cases.items():
            for file, digest in case.proposed_outputs:
                if (earlier := dict(case.outputs).get(file)) != digest:
                    self._say(f"{name}, {file}: {f'{earlier} →' if earlier else 'new,'} {digest}")
            for file in dict(case.outputs).keys() - dict(case.proposed_outputs or case.outputs).keys():
                self._say(f"{name}, {file}: no longer listed, dropped")
            if case.proposed_outputs:
                outputs[name] = case.proposed_outputs
        for name in self.old.outputs if self.prune else ():
            listed = self.verdict.cases[name].example.table.outputs if name in self.verdict.cases else ()
            if not listed or isinstance(listed, dict):
                self._say(
                    f"{name}: its files are no longer locked, dropped ({', '.join(dict(outputs.pop(name)))})"
                )
        return outputs

    def pins(self, chosen: set[Finding], taken: set[Finding]) -> tuple[Pin, ...]:
        pins = []
        for finding in self.verdict.findings:
            reference = finding.reference
            if finding in taken:
                what = f'{reference.argument}="{reference.spell()}" of {reference.source}'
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
        self.said.append(_told(headline, detail))


def _is_outdated(finding: Finding) -> bool:
    """A pin that holds is brought up to date, unless all that it lacks is the word that it has no copies."""
    if finding.state is not State.HOLDS or finding.now is None:
        return False
    bare = tuple(replace(p, copy="") if p.count == 1 else p for p in finding.now.passages)
    return finding.pin != replace(finding.now, passages=bare)
