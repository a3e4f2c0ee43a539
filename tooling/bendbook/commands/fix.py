"""`bendbook fix`: follow moved text and renamed files, and merge the two sides of a lock in conflict."""

from collections.abc import Collection, Mapping, Sequence

from click import echo
from msgspec.structs import replace

from bendbook.checks.merging import Merged, merge, renamed_cases
from bendbook.commands.remedies import apply_remedies, checked_again
from bendbook.commands.selection import Selection, select
from bendbook.model.book import Book, Plan, Timing
from bendbook.model.checks import Check, State, Topic, problems_of
from bendbook.model.checksums import Value
from bendbook.model.jobs import Job
from bendbook.model.problems import BookError, Place, Problem, in_order
from bendbook.model.settings import Project
from bendbook.model.stored import Key, Lock
from bendbook.model.verdict import Verdict
from bendbook.pipeline import planned, settle, verify
from bendbook.store.files import MAX_STORED_BYTES, editing, has_conflict, read_text
from bendbook.store.git import git, sides_of
from bendbook.store.lock import parse_lock, read_lock
from bendbook.store.stored import read_stored
from bendbook.text.words import count


def fix(project: Project, names: Sequence[str] = ()) -> tuple[Problem, ...]:
    """It runs only the examples whose output is shown by line number, or whose value is in doubt."""
    settings, chapters = project.settings, project.chapters
    with editing(settings.root):
        plan = planned(settings, chapters, Timing.NOTHING)
        book, selection = plan.book, select(plan.book, project, names)
        merged = _merged(book)
        lock = merged.lock if merged else read_lock(settings.lock_path)
        jobs = selection.jobs(plan) & _jobs_needed(plan, lock, merged.disputed if merged else {})
        verdict = settle(plan, only=jobs, stored=read_stored(book, lock))
        values, said = _values_after(verdict, merged.disputed if merged else {}, selection)
        if said:
            stored = replace(verdict.stored, lock=replace(lock, values=values))
            verdict = verify(plan, verdict.measured, verdict.machine, stored=stored)
        if merged:
            echo(f"{settings.lock_path.name}: both sides are merged")
        for line in said:
            echo(line)
        chosen = [
            check
            for check in verdict.checks
            if check.remedy and check.remedy.command != "accept" and selection.covers(check)
        ]
        apply_remedies(verdict, chosen, new_lock=bool(merged or said))
        if chosen:
            verdict = checked_again(verdict, chapters)
    checks = list(filter(replace(selection, book=verdict.book).covers, verdict.checks))
    moved = problems_of(check for check in checks if check.state is State.MOVED)
    ranges = sum(bool(check.remedy and check.remedy.edits) for check in chosen)
    echo(f"{count(ranges, 'range')} rewritten" if ranges or moved else "No quote needs new line numbers.")
    for check in checks:
        if check.subject.topic is Topic.PIN and check.state is State.CHANGED and not chosen:
            echo(f"{check.place}: changed in place; reread it, then run `bendbook accept`")
    disputes = (
        check
        for check in checks
        if merged and check.subject.entry in merged.disputed and check.state is not State.PASSED
    )
    unread = (check for check in map(Check.of, verdict.book.problems) if selection.covers(check))
    return in_order([*problems_of([*unread, *disputes]), *moved])


def _merged(book: Book) -> Merged | None:
    path = book.settings.lock_path
    if not path.exists() or not (sides := sides_of(path, read_text(path, path.name, MAX_STORED_BYTES))):
        return None
    files = {
        **book.texts,
        **{book.settings.name_of(book.settings.code_dir / n): s.text for n, s in book.sources.items()},
    }
    for name, own in files.items():
        if has_conflict(own) and git(book.settings.root, "ls-files", "--unmerged", "--", name):
            raise BookError(
                "has merge-conflict marks too; resolve those first, then run `bendbook fix`", Place(name)
            )
    base, ours, theirs = (parse_lock(side, path) if side else Lock() for side in sides)
    return merge(base, ours, theirs, book.references)


def _jobs_needed(plan: Plan, lock: Lock, disputed: Collection[Key]) -> set[Job]:
    book = plan.book
    names = {name for use in book.users if use.numbers and use.directive.needs() for name in book.users[use]}
    cases = {key.name.partition(" on ")[0] for key in disputed}
    if any(key.section == "checksums" and key.name not in book.cases for key in lock.values):
        cases |= {
            name
            for name, case in book.cases.items()
            if not case.expected and Key("checksums", name) not in lock.values
        }
    return {job for job in plan.jobs if job.example in names or job.case in cases}


def _values_after(
    verdict: Verdict, disputed: Mapping[Key, Value], selection: Selection
) -> tuple[dict[Key, Value], list[str]]:
    """Of two accepted values, the one that the program gives; and each under its example's new name."""
    values, said = dict(verdict.lock.values), []
    for check in verdict.checks:
        if isinstance(key := check.subject.entry, Key) and key in disputed and check.found == disputed[key]:
            values[key] = disputed[key]
            said.append(f"{key}: {disputed[key]}, as the other side accepted")
    cases = {job.case for job in selection.jobs(verdict.plan)}
    for old, new in ((old, new) for old, new in renamed_cases(verdict).items() if new in cases):
        said.append(f"{old}: what was accepted follows it to {new}")
        for key in [key for key in values if key.name == old or key.name.startswith(f"{old} on ")]:
            values[replace(key, name=new + key.name.removeprefix(old))] = values.pop(key)
    return values, said
