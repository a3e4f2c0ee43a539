"""`bendbook fix`: follow moved text, rewriting line numbers and nothing else."""

from click import echo

from bendbook.commands.remedies import apply_remedies, checked_again
from bendbook.model.book import Timing
from bendbook.model.checks import State, Topic, problems_of
from bendbook.model.problems import Problem, in_order
from bendbook.model.settings import Project
from bendbook.pipeline import planned, settle
from bendbook.store.files import editing
from bendbook.store.lock import read_lock
from bendbook.text.words import count


def fix(project: Project) -> tuple[Problem, ...]:
    """It runs only the examples whose output is shown by line number."""
    settings, chapters = project.settings, project.chapters
    with editing(settings.root):
        read_lock(settings.lock_path)  # raises for a bad one
        plan = planned(settings, chapters, Timing.NOTHING)
        users = plan.book.users
        running = {name for use in users if use.numbers and use.directive.needs() for name in users[use]}
        verdict = settle(plan, only={job for job in plan.jobs if job.example in running})
        chosen = [check for check in verdict.checks if check.remedy and check.remedy.command == "fix"]
        apply_remedies(verdict, chosen)
        if chosen:
            verdict = checked_again(verdict, chapters)
    moved = problems_of(check for check in verdict.checks if check.state is State.MOVED)
    echo(
        f"{count(len(chosen), 'range')} rewritten" if chosen or moved else "No quote needs new line numbers."
    )
    for check in verdict.checks:
        if check.subject.topic is Topic.PIN and check.state is State.CHANGED and not chosen:
            echo(f"{check.place}: changed in place; reread it, then run `bendbook accept`")
    return in_order([*verdict.book.problems, *moved])
