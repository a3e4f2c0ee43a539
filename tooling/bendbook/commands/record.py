"""`bendbook record`: keep a machine's results in the book."""

import re
from collections.abc import Collection, Iterator

from click import echo
from msgspec.structs import replace

from bendbook.commands.record_file import Recording, rows_of
from bendbook.commands.record_work import Rows, Work
from bendbook.commands.selection import Selection
from bendbook.model.book import Book, Plan
from bendbook.model.checks import Check, State, Subject, Topic, problems_of
from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError, Place, Problem, in_order
from bendbook.model.results import Result, Status
from bendbook.model.verdict import Verdict
from bendbook.pipeline import on_cluster, settle
from bendbook.text.words import listed
from bendbook.toolchains.machine import this_machine

NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", re.sub(r"\((?:r|tm)\)", "", text.lower())).strip("-")[:60] or "machine"


def names_a_part(word: str, book: Book) -> bool:
    """Whether the first argument is a chapter or an example. The option `machine` then gives the name."""
    settings = book.settings
    is_recording = word == settings.options.machine or (settings.measurements_dir / f"{word}.json").exists()
    is_example = word in book.places or word.removeprefix(f"{settings.options.code_dir}/") in book.sources
    return word.endswith(".md") or bool(settings.options.machine and is_example and not is_recording)


def record(
    plan: Plan,
    name: str | None,
    selection: Selection,
    only_lanes: Collection[Lane],
    *,
    fresh: bool,
    overwrite: bool,
) -> tuple[Problem, ...]:
    """It is written before each timed sitting, so a run that is cut off keeps what it has."""
    machine, settings = this_machine(), plan.book.settings
    name = name or settings.options.machine or f"{slug(machine.processor)}-{machine.cores}c"
    before = rows_of(settings, name, machine, overwrite)  # refuse now, not after the measuring
    rows = {(row.case, row.lane): row for row in before}
    work = Work(plan, selection, only_lanes, machine.cores)
    recording = Recording(name, overwrite, keeps=not fresh)
    if problems := in_order(problem for lane in only_lanes for problem in _cannot_run(work, lane)):
        return problems
    outdated = set(work.jobs) if fresh else work.outdated(rows)
    verdict = work.measure(outdated, rows, recording.write, fresh=fresh)
    if changed := work.changed(verdict, rows) - outdated:  # by a library or a compiler, which no row knows of
        verdict = work.measure(outdated | changed, rows, recording.write, fresh=False)
    recording.write(verdict)
    recording.report(verdict)
    shown = {(term.job.case, term.job.lane) for comparison in plan.comparisons for term in comparison.terms}
    for result in (result for result in verdict.results.all if result.origin.name is None):
        is_wanted = result.lane in only_lanes or (result.case, result.lane) in shown
        if is_wanted and result.status is Status.UNAVAILABLE:
            echo(f"{result.case} on {result.lane}: unavailable: {result.reason}")
    faults = [*_faults(verdict), *(_left_stale(verdict, rows) if name == settings.options.machine else ())]
    return problems_of(filter(selection.covers, faults))


def _left_stale(verdict: Verdict, rows: Rows) -> Iterator[Check]:
    for result in (result for result in verdict.results.all if result.origin.name is None):
        row = rows.get((result.case, result.lane))
        if (
            result.status is Status.UNAVAILABLE
            and row
            and row.times.seconds
            and row.fingerprint != result.fingerprint
        ):
            message = f"`{result.case}` on {result.lane} stays stale: {result.reason}"
            place = verdict.book.places[result.example][0]
            yield Check(
                place,
                Subject(Topic.RECORDING, example=result.example),
                State.FAILED,
                message,
                "`--replace` would drop it",
            )


def _cannot_run(work: Work, lane: Lane) -> list[Problem]:
    """Untimed runs of the smallest programs tell. Where there are Bend programs, one of those must run."""
    jobs = [job for job in work.plan.to_run if job in work.jobs and job.lane == lane]
    jobs = [job for job in jobs if job.program.tool.language == "bend"] or jobs
    reasons, faults = list[str](), list[Check]()
    for job in sorted(jobs, key=lambda job: sum(map(len, job.program.files.values()))):
        verdict = settle(replace(work.plan, comparisons=()), only={job})
        results = _results_on([lane], verdict)
        if any(result.passed for result in results):
            return []
        reasons += (result.reason for result in results)
        faults += _faults(verdict)
    said = listed(filter(None, reasons)) or "no example has that lane here"
    return [Problem(Place("bendbook record"), f"the lane {lane} cannot run: {said}"), *problems_of(faults)]


def _results_on(asked: Collection[Lane], verdict: Verdict) -> list[Result]:
    return [result for result in verdict.results.all if result.lane in asked and result.origin.name is None]


def record_cluster(plan: Plan, name: str | None, address: str, *, overwrite: bool) -> tuple[Problem, ...]:
    problems: list[Problem] = []
    verdicts, unfinished = on_cluster(plan, address)
    runs = (
        check for verdict in verdicts.values() for check in verdict.checks if check.subject.topic is Topic.RUN
    )
    ran = {job for check in runs if check.state is State.PASSED for job in check.subject.jobs}
    for host, verdict in verdicts.items():
        # A lane that `require` lists need only run on one of the hosts.
        faults = (
            check for check in _faults(verdict) if not (check.required and ran >= set(check.subject.jobs))
        )
        problems += (
            replace(p, message=f"{p.message} (on {host})") if p.example else p for p in problems_of(faults)
        )
        try:
            recording = Recording("-".join(filter(None, [name, slug(host)])), overwrite, keeps=False)
            recording.write(verdict)
            recording.report(verdict)
        except BookError as error:  # the other hosts' work is still worth keeping
            problems.append(error.problem())
    for job, host in unfinished:
        place = plan.book.places[job.example][0]
        problems.append(Problem(place, f"{job} was not measured: {host} lost its workers"))
    return in_order(problems)


def _faults(verdict: Verdict) -> list[Check]:
    """A value that is not accepted yet may be recorded: the build compares it once it is."""
    of_runs = (check for check in verdict.checks if check.subject.case and check.subject.use is None)
    return [
        *map(Check.of, verdict.plan.problems),
        *(check for check in of_runs if check.state is not State.NEW),
    ]
