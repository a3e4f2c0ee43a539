"""`bendbook record`: keep a machine's results in the book."""

import datetime
import re

from click import echo
from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.book import Plan
from bendbook.model.checks import Check, State, Topic, problems_of
from bendbook.model.measurements import Machine
from bendbook.model.problems import BookError, Place, Problem, in_order
from bendbook.model.results import Result, Status
from bendbook.model.settings import Settings
from bendbook.model.verdict import Verdict
from bendbook.pipeline import on_cluster, settle
from bendbook.store.files import editing
from bendbook.store.recordings import read_recording, write_recording
from bendbook.text.words import count
from bendbook.timing.figures import figure_of
from bendbook.toolchains.machine import this_machine

NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", re.sub(r"\((?:r|tm)\)", "", text.lower())).strip("-")[:60] or "machine"


def record(plan: Plan, name: str | None, *, fresh: bool, overwrite: bool) -> tuple[Problem, ...]:
    machine = this_machine()
    name = name or f"{slug(machine.processor)}-{machine.cores}c"
    _earlier(plan.book.settings, name, machine, overwrite)  # refuse now, not after the measuring
    verdict = settle(plan, fresh=fresh)
    _write(verdict, name, overwrite)
    return problems_of(_faults(verdict))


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
            _write(verdict, "-".join(filter(None, [name, slug(host)])), overwrite)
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


def _earlier(settings: Settings, name: str, machine: Machine, overwrite: bool) -> list[Result]:
    """The rows that the file holds, unless they are to be overwritten."""
    path = settings.measurements_dir / f"{name}.json"
    if (cited := path.with_suffix(".toml")).exists():
        raise BookError(
            "holds cited figures under this name; record under another", Place(settings.name_of(cited))
        )
    if not path.exists():
        return []
    recorded_on, results = read_recording(path, settings.name_of(path))
    if recorded_on != machine and not overwrite:
        message = (
            f"holds {count(len(results), 'result')} of another machine ({recorded_on}), and this is {machine}"
        )
        advice = "record under another name, or give `--replace`"
        raise BookError(f"{message}; {advice}", Place(settings.name_of(path), 1))
    return [] if overwrite else results


def _is_better(earlier: Result, later: Result) -> bool:
    """A lane that cannot run today, or that no page times today, does not cost the row that it had."""
    if later.status is Status.UNAVAILABLE:
        return earlier.status is not Status.UNAVAILABLE
    same = (earlier.fingerprint, earlier.measurement.env) == (later.fingerprint, later.measurement.env)
    return same and earlier.value == later.value and bool(earlier.times.seconds) and not later.times.seconds


def _write(verdict: Verdict, name: str, overwrite: bool) -> None:
    settings, today = verdict.book.settings, datetime.date.today().isoformat()
    path = settings.measurements_dir / f"{name}.json"
    shown, machine = settings.name_of(path), verdict.machine
    results = [result for result in verdict.results.all if result.origin.name is None]
    current = {(job.case, job.fingerprint) for job in verdict.plan.jobs}
    fresh = [
        replace(result, date=today)
        for result in results
        if (result.passed or (result.status is Status.UNAVAILABLE and result.lane != lanes.CHECK))
        and (result.lane != lanes.COMPILE or result.times.seconds)
    ]
    if not any(result.passed for result in fresh):
        echo(f"Nothing ran, so {shown} is not written.")
        return
    rows = {(result.case, result.lane): result for result in fresh}
    unfinished = {(result.case, result.lane) for result in results} - rows.keys()
    notes = []
    with editing(settings.root):
        # A run that fails, or a book that cannot be read whole, must not cost the rows that were there.
        for row in _earlier(settings, name, machine, overwrite):
            key = row.case, row.lane
            if key in rows and _is_better(row, rows[key]):
                rows[key] = row
                notes.append(
                    f"{row.case} on {row.lane}: the row of {row.date} stays, since this run has less to say"
                )
            elif key in unfinished or verdict.plan.problems or (row.case, row.fingerprint) in current:
                rows.setdefault(key, row)
            elif key not in rows:
                notes.append(f"{row.case} on {row.lane}: no longer in the book, dropped")
        write_recording(path, shown, machine, sorted(rows.values(), key=lambda row: row.example))
    for note in notes:
        echo(note)
    echo(f'{count(len(fresh), "result")} of {machine} recorded in {shown}; show them with `machine="{name}"`')
    if busy := sum(figure.busy for result in fresh if (figure := figure_of(result.times))):
        echo(f"{count(busy, 'time')} came from a busy machine, as pages will say; record again later.")
