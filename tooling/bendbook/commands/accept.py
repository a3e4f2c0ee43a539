"""`bendbook accept`: record new and changed values and pins, and rewrite tied fences."""

import re
from collections.abc import Sequence
from pathlib import Path

from click import UsageError, echo
from msgspec.structs import replace

from bendbook.commands.remedies import apply_remedies, checked_again
from bendbook.commands.selection import Selection, select
from bendbook.model.book import Book, Timing
from bendbook.model.chapters import Use
from bendbook.model.checks import Check, State, Topic, problems_of
from bendbook.model.problems import Place, Problem
from bendbook.model.settings import Project
from bendbook.model.stored import Key
from bendbook.pipeline import planned, settle
from bendbook.store.files import editing
from bendbook.store.lock import read_lock
from bendbook.text.words import count, suggest


def accept(project: Project, names: Sequence[str], here: Sequence[Place]) -> tuple[Problem, ...]:
    """With neither `names` nor `here`, the whole book. A chapter that was not read may use any value."""
    settings, chapters = project.settings, project.chapters
    with editing(settings.root):
        read_lock(settings.lock_path)  # refuse a bad one now, not after the runs
        plan = planned(settings, chapters, Timing.NOTHING)
        book, uses_here = plan.book, _uses_at(plan.book, here)
        selection = select(book, project, names) if names or not here else Selection(book)
        running = {name for use in uses_here if use not in book.excerpts for name in book.users[use]}
        jobs = selection.jobs(plan) | {job for job in plan.jobs if job.example in running}
        verdict = settle(plan, only=jobs, accepting=True, here=here)
        unread = any(_may_be_a_chapter(path) for path in set(project.docs_dir.rglob("*.md")) - set(chapters))

        def is_chosen(check: Check) -> bool:
            subject = check.subject
            if check.state is State.UNUSED and isinstance(subject.entry, Key) and unread:
                return False
            return selection.covers(check) or subject.use in uses_here

        chosen = [c for c in verdict.checks if c.remedy and c.remedy.command != "fix" and is_chosen(c)]
        apply_remedies(verdict, chosen)
        if chosen:
            verdict = checked_again(verdict, chapters)
    fences = sum(check.subject.topic is Topic.FENCE for check in chosen)
    done = {
        f"{count(len(chosen) - fences, 'change')} to {settings.lock_path.name}": len(chosen) - fences,
        f"{count(fences, 'fence')} rewritten": fences,
    }
    echo("; ".join(words for words, number in done.items() if number) or "Nothing new to accept.")
    return problems_of(
        check
        for check in verdict.checks
        if _concerns_accept(check) and (not names or replace(selection, book=verdict.book).covers(check))
    )


def _may_be_a_chapter(path: Path) -> bool:
    return path.is_file() and bool(re.search(rb"\{\{|bendbook|8<", path.read_bytes()))


def _concerns_accept(check: Check) -> bool:
    """It times nothing, and leaves recordings and the other directives to a build."""
    subject = check.subject
    if subject.topic is Topic.DIRECTIVE:
        return bool(subject.use and subject.use.pasted)
    return subject.topic not in (Topic.RECORDING, Topic.FIGURE, Topic.CLAIM) and not check.required


def _uses_at(book: Book, here: Sequence[Place]) -> set[Use]:
    numbered = {reference.use for reference in book.references} | {use for use in book.users if use.numbers}
    for place in set(here) - {use.place for use in numbered}:
        known = suggest("", (str(use.place) for use in numbered if use.place.file == place.file))
        raise UsageError(f"there is no quote by line number at {place}{known}")
    return {use for use in numbered if use.place in here and use in book.users}
