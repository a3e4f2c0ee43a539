"""`bendbook record`: keep a machine's results in the book."""

import datetime
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.book import Plan
from bendbook.model.measurements import Machine
from bendbook.model.problems import BookError, Place, Problem, in_order
from bendbook.model.results import Result, Status
from bendbook.model.settings import Settings
from bendbook.pipeline import on_cluster, planned, settle
from bendbook.plan.planner import Timing
from bendbook.store.files import editing
from bendbook.store.recordings import read_recording, write_recording
from bendbook.text.words import count
from bendbook.timing.figures import figure_of
from bendbook.toolchains.machine import this_machine
from bendbook.verify.verdict import Verdict, unmet_requirements

NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)

Say = Callable[[str], None]


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", re.sub(r"\((?:r|tm)\)", "", text.lower())).strip("-")[:60] or "machine"


def record(
    settings: Settings,
    chapters: Iterable[Path],
    name: str | None,
    say: Say,
    *,
    everything: bool,
    fresh: bool,
    overwrite: bool,
) -> tuple[Problem, ...]:
    machine = this_machine()
    name = name or f"{slug(machine.processor)}-{machine.cores}c"
    _earlier(settings, name, machine, overwrite)  # refuse now, not after the measuring
    plan = _plan(settings, chapters, everything)
    verdict = settle(plan, fresh=fresh, pages=False)
    _keep(verdict, machine, name, say, overwrite)
    return in_order([*_faults(verdict), *unmet_requirements(plan, verdict.results)])


def record_cluster(
    settings: Settings,
    chapters: Iterable[Path],
    name: str | None,
    say: Say,
    *,
    everything: bool,
    address: str,
    overwrite: bool,
) -> tuple[Problem, ...]:
    plan = _plan(settings, chapters, everything)
    problems: list[Problem] = []
    results: list[Result] = []
    verdicts, unfinished = on_cluster(plan, address, say)
    for host, machine, verdict in verdicts:
        problems += (
            replace(p, message=f"{p.message} (on {host})") if p.example else p for p in _faults(verdict)
        )
        results += verdict.results
        try:
            _keep(verdict, machine, "-".join(filter(None, [name, slug(host)])), say, overwrite)
        except BookError as error:  # the other hosts' work is still worth keeping
            problems.append(error.problem())
    for job, host in unfinished:
        problems.append(plan.book.problem(job.example, f"{job} was not measured: {host} lost its workers"))
    ran = {(result.case, result.lane) for result in results if result.passed}
    nowhere = [result for result in results if result.passed or (result.case, result.lane) not in ran]
    return in_order([*problems, *unmet_requirements(plan, nowhere)])


def _plan(settings: Settings, chapters: Iterable[Path], everything: bool) -> Plan:
    return planned(settings, chapters, Timing.EVERYTHING if everything else Timing.SHOWN)


def _faults(verdict: Verdict) -> list[Problem]:
    """A value that is not accepted yet may be recorded: the build compares it once it is."""
    found = (problem for case in verdict.cases.values() for problem in case.problems)
    return [*verdict.plan.problems, *(problem for problem in found if problem.kind != "unaccepted")]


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


def _is_current(row: Result, verdict: Verdict) -> bool:
    case = verdict.cases.get(row.case)
    return case is not None and case.jobs[0].fingerprint == row.fingerprint


def _keep(verdict: Verdict, machine: Machine, name: str, say: Say, overwrite: bool) -> None:
    settings, today = verdict.book.settings, datetime.date.today().isoformat()
    path = settings.measurements_dir / f"{name}.json"
    shown = settings.name_of(path)
    fresh = [
        replace(result, date=today)
        for result in verdict.results
        if result.passed or (result.status is Status.UNAVAILABLE and result.lane != lanes.CHECK)
    ]
    if not any(result.passed for result in fresh):
        say(f"Nothing ran, so {shown} is not written.")
        return
    rows = {(result.case, result.lane): result for result in fresh}
    unfinished = {(result.case, result.lane) for result in verdict.results} - rows.keys()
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
            elif key in unfinished or verdict.plan.problems or _is_current(row, verdict):
                rows.setdefault(key, row)
            elif key not in rows:
                notes.append(f"{row.case} on {row.lane}: no longer in the book, dropped")
        write_recording(path, shown, machine, sorted(rows.values(), key=lambda row: row.example))
    for note in notes:
        say(note)
    say(f'{count(len(fresh), "result")} of {machine} kept in {shown}; show them with `machine="{name}"`')
    if busy := sum(figure.busy for result in fresh if (figure := figure_of(result.times))):
        say(f"{count(busy, 'time')} came from a busy machine, as pages will say; record again later.")
