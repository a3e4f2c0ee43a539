"""A recording, while `record` writes it."""

import datetime
import math
from collections.abc import Iterable

from click import echo
from msgspec.structs import replace

from bendbook.commands.record_work import is_same_result
from bendbook.model import lanes
from bendbook.model.lanes import Lane
from bendbook.model.measurements import Machine
from bendbook.model.problems import BookError, Place
from bendbook.model.results import Result, Status
from bendbook.model.settings import Settings
from bendbook.model.verdict import Verdict
from bendbook.store.files import editing
from bendbook.store.recordings import read_recording, write_recording
from bendbook.text.words import count
from bendbook.timing.figures import figure_of


def rows_of(settings: Settings, name: str, machine: Machine, overwrite: bool) -> list[Result]:
    """The rows that the file holds, unless they are to be overwritten."""
    path = settings.measurements_dir / f"{name}.json"
    if (cited := path.with_suffix(".toml")).exists():
        raise BookError(
            "holds cited figures under this name; record under another", Place(settings.name_of(cited))
        )
    if not path.exists():
        for other in (each for each in path.parent.glob("*.json") if each.name.lower() == path.name.lower()):
            raise BookError(
                f"differs only in case from another recording; did you mean `{other.stem}`?",
                Place(settings.name_of(path)),
            )
        return []
    recorded_on, results = read_recording(path, settings.name_of(path))
    if recorded_on != machine and not overwrite:
        message = (
            f"holds {count(len(results), 'result')} of another machine ({recorded_on}), and this is {machine}"
        )
        advice = "record under another name, or give `--replace`"
        raise BookError(f"{message}; {advice}", Place(settings.name_of(path), 1))
    return [] if overwrite else results


def _stays(earlier: Result, later: Result, *, keeps: bool) -> bool:
    """A lane that cannot run today, or that is not timed today, does not cost the row that it had."""
    if later.status is Status.UNAVAILABLE:
        return earlier.status is not Status.UNAVAILABLE or (
            keeps and (earlier.fingerprint, earlier.reason) == (later.fingerprint, later.reason)
        )
    if not is_same_result(earlier, later):
        return False
    if later.times.seconds:
        return later.times.sitting == earlier.times.sitting and later.times.entry == earlier.times.entry
    return keeps or bool(earlier.times.seconds)


def _in_order(rows: Iterable[Result], verdict: Verdict) -> list[Result]:
    """The book's order, and not that in which they were timed: a table's first row is its baseline."""
    cases = {job.case: position for position, job in enumerate(verdict.plan.jobs)}
    return sorted(rows, key=lambda row: (row.example, cases.get(row.case, math.inf), row.case, row.lane))


class Recording:
    """One file, while a command writes it."""

    def __init__(self, name: str, overwrite: bool, *, keeps: bool) -> None:
        self._name, self._overwrite, self._keeps = name, overwrite, keeps
        self._written: dict[tuple[str, Lane], Result] = {}
        self._dropped: list[Result] = []

    def write(self, verdict: Verdict) -> None:
        settings, today = verdict.book.settings, datetime.date.today().isoformat()
        results = [result for result in verdict.results.all if result.origin.name is None]
        if not any(result.passed for result in results):
            return
        rows = {
            (result.case, result.lane): replace(result, date=today)
            for result in results
            if result.passed or (result.status is Status.UNAVAILABLE and result.lane != lanes.CHECK)
        }
        is_whole = not verdict.plan.problems and not any(
            result.status is Status.PENDING for result in results
        )
        current = {(job.case, job.fingerprint) for job in verdict.plan.jobs}
        unfinished = {(result.case, result.lane) for result in results} - rows.keys()
        path, kept = settings.measurements_dir / f"{self._name}.json", {}
        with editing(settings.root):
            # A run that fails, or a book that is not read or run whole, must not cost any row.
            for row in rows_of(settings, self._name, verdict.machine, self._overwrite):
                key = row.case, row.lane
                if key in rows:
                    kept[key] = row if _stays(row, rows[key], keeps=self._keeps) else rows[key]
                elif key in unfinished or not is_whole or (row.case, row.fingerprint) in current:
                    kept[key] = row
                else:
                    self._dropped.append(row)
            self._written |= {key: row for key, row in rows.items() if kept.setdefault(key, row) is row}
            write_recording(path, settings.name_of(path), verdict.machine, _in_order(kept.values(), verdict))
        self._overwrite = False

    def report(self, verdict: Verdict) -> None:
        settings = verdict.book.settings
        shown = settings.name_of(settings.measurements_dir / f"{self._name}.json")
        for row in self._dropped:
            echo(f"{row.case} on {row.lane}: no longer in the book, dropped")
        if not self._written:
            ran = any(result.passed for result in verdict.results.all)
            echo(
                f"{shown} is up to date; `--fresh` times everything again."
                if ran
                else f"Nothing ran, so {shown} is not written."
            )
            return
        usual = settings.options.machine
        advice = "" if self._name == usual else f'; show them with `machine="{self._name}"`'
        if usual and advice:
            advice += f", since the option `machine` names `{usual}`"
        echo(f"{count(len(self._written), 'result')} of {verdict.machine} recorded in {shown}{advice}")
        if busy := sum(
            figure.busy for result in self._written.values() if (figure := figure_of(result.times))
        ):
            echo(f"{count(busy, 'time')} came from a busy machine, as pages will say; record again later.")
