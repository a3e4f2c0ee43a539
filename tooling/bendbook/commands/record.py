"""`bendbook record`: keep a machine's results in the book."""

import datetime
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from bendbook import lanes
from bendbook.measure.host import Machine, this_machine
from bendbook.pipeline import settle
from bendbook.plan.examples import case_name
from bendbook.plan.planner import Plan, plan
from bendbook.problems import BookError, Place, Problem, count, in_order
from bendbook.scan.chapters import scan
from bendbook.settings import Settings
from bendbook.storage import editing
from bendbook.verify.kept import FORMAT, Recording, Row, read_recording, write_recording
from bendbook.verify.results import Result
from bendbook.verify.verdict import Verdict, unmet_requirements, verify

NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)

Say = Callable[[str], None]


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", re.sub(r"\((?:r|tm)\)", "", text.lower())).strip("-")[:60] or "machine"


def record(
    settings: Settings, chapters: Iterable[Path], name: str | None, say: Say, *, everything: bool, fresh: bool
) -> tuple[Problem, ...]:
    machine = this_machine()
    name = name or f"{slug(machine.processor)}-{machine.cores}c"
    _earlier(settings, name)  # refuse now, not after the measuring
    book = _plan(settings, chapters, everything)
    verdict = settle(book, fresh=fresh, kept=False)
    _keep(verdict, machine, name, say)
    return in_order([*_faults(verdict), *unmet_requirements(book, verdict.results)])


def record_cluster(
    settings: Settings,
    chapters: Iterable[Path],
    name: str | None,
    say: Say,
    *,
    everything: bool,
    address: str,
) -> tuple[Problem, ...]:
    try:
        from bendbook.measure.cluster import measure_on_cluster
    except ImportError as error:
        raise BookError("`--cluster` needs Dask; install bendbook with its `cluster` extra") from error
    book = _plan(settings, chapters, everything)
    problems: list[Problem] = []
    results: list[Result] = []
    harvest = measure_on_cluster(address, book.to_run, say)
    for host in harvest.hosts:
        verdict = verify(book, host.outcomes, host.machine, kept=False)
        problems += (
            replace(p, message=f"{p.message} (on {host.name})") if p.example else p for p in _faults(verdict)
        )
        results += verdict.results
        try:
            _keep(verdict, host.machine, "-".join(filter(None, [name, slug(host.name)])), say)
        except BookError as error:  # the other hosts' work is still worth keeping
            problems.append(error.problem())
    for task, host_name in harvest.unfinished:
        problems.append(
            book.problem(task.example.name, f"{task} was not measured: {host_name} lost its workers")
        )
    ran = {(result.case, result.lane) for result in results if result.passed}
    nowhere = [result for result in results if result.passed or (result.case, result.lane) not in ran]
    return in_order([*problems, *unmet_requirements(book, nowhere)])


def _plan(settings: Settings, chapters: Iterable[Path], everything: bool) -> Plan:
    return plan(settings, scan(settings, chapters), timing="all" if everything else "shown")


def _faults(verdict: Verdict) -> list[Problem]:
    """A value that is not accepted yet may be recorded: the build compares it once it is."""
    book = verdict.plan
    found = (problem for case in verdict.cases.values() for problem in case.problems)
    return [
        *book.scan.problems,
        *book.problems,
        *(problem for problem in found if problem.kind != "unaccepted"),
    ]


def _earlier(settings: Settings, name: str) -> Recording | None:
    path = settings.measurements_dir / f"{name}.json"
    if (cited := path.with_suffix(".toml")).exists():
        raise BookError(
            "holds cited figures under this name; record under another", Place(settings.name_of(cited))
        )
    return read_recording(path, settings.name_of(path)) if path.exists() else None


def _keep(verdict: Verdict, machine: Machine, name: str, say: Say) -> None:
    book, today = verdict.plan, datetime.date.today().isoformat()
    path = book.settings.measurements_dir / f"{name}.json"
    shown = book.settings.name_of(path)
    rows = {
        (result.case, result.lane): _row(result, verdict.cases[result.case].tasks[0].job.fingerprint, today)
        for result in verdict.results
        if result.lane != lanes.CHECK and (result.passed or result.status == "unavailable")
    }
    if not any(row.status != "unavailable" for row in rows.values()):
        say(f"Nothing ran, so {shown} is not written.")
        return
    fresh = len(rows)
    with editing(book.settings.root):
        earlier = _earlier(book.settings, name)
        unfinished = {
            (r.case, r.lane) for r in verdict.results if r.status in ("failed", "pending", "skipped")
        }
        # A run that fails, or a book that cannot be read whole, must not cost the rows that were there.
        for row in earlier.results if earlier and earlier.machine == machine else ():
            key = (case_name(row.example, row.point), row.lane)
            if key in unfinished or book.problems or book.scan.problems:
                rows.setdefault(key, row)
        ordered = sorted(rows.values(), key=lambda row: row.example)
        write_recording(path, shown, Recording(FORMAT, machine, tuple(ordered)))
    say(f'{count(fresh, "result")} of {machine} kept in {shown}; show them with `machine="{name}"`')


def _row(result: Result, fingerprint: str, date: str) -> Row:
    shared = {
        field: getattr(result, field) for field in Row.__struct_fields__ if field in Result.__struct_fields__
    }
    value = {"checksum": result.value.checksum, "output": result.value.output} if result.value else {}
    return replace(Row(**shared, fingerprint=fingerprint), date=date, **value)
