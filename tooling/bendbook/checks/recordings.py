"""Results from other machines, held against the book as it is now."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from bendbook.checks.runs import check_of_example
from bendbook.model.book import Book
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.checksums import Value, agree
from bendbook.model.examples import Table
from bendbook.model.measurements import Times
from bendbook.model.metrics import is_too_long
from bendbook.model.results import Mark, Result, Status
from bendbook.model.verdict import Verdict


def check_recordings(verdict: Verdict) -> None:
    """A recorded value of the very same program must be the book's. Adds the results, and their checks."""
    fingerprints = {job.case: job.fingerprint for job in verdict.plan.jobs}
    # Where nothing ran here and nothing is expected, the recordings must at least agree with each other.
    expected: dict[tuple[str, str], Value] = {}
    for check in verdict.checks:
        if check.subject.topic in (Topic.STDOUT, Topic.FILES) and (value := check.expected or check.found):
            expected[check.subject.case, check.subject.source] = value
    for file, results in verdict.stored.recordings.items():
        wrong: dict[tuple[str, str, Value], list[Result]] = defaultdict(list)
        for result in results:
            result = replace(result, marks=_marks(result, fingerprints, verdict.book))
            for written, found in _values(result).items():
                tolerance = None if written else verdict.book.examples[result.example].table.tolerance
                if not agree(expected.setdefault((result.case, written), found), found, tolerance):
                    wrong[result.case, written, found].append(result)
                    measurement = replace(result.measurement, times=Times(), reason="its checksum differs")
                    result = replace(result, status=Status.FAILED, measurement=measurement)
            verdict.results.add([result])
        for (case, written, found), alike in wrong.items():
            verdict.add([_failure(verdict.book, file, alike, written, expected[case, written], found)])


def _marks(result: Result, fingerprints: Mapping[str, str], book: Book) -> frozenset[Mark]:
    if result.status is Status.CITED:
        return frozenset()
    if result.measurement.env not in ("", book.env) or fingerprints.get(result.case) != result.fingerprint:
        return frozenset({Mark.STALE})
    floor = book.floors.get(result.example)
    if result.has_other_floor(floor, fingerprints.get(floor or "")):
        return frozenset({Mark.STALE})
    if _has_impossible_time(result, book.examples[result.example].table):
        return frozenset({Mark.STALE})
    if book.env and not result.measurement.env and result.status is Status.RECORDED:
        return frozenset({Mark.UNKNOWN_ENV})
    return frozenset()


def _has_impossible_time(result: Result, table: Table) -> bool:
    """A metric with no `unit` may have been taken for seconds, though it was printed in milliseconds."""
    times, cores = result.times, result.origin.cores or 1
    guessed = (
        name for name, metric in table.own_metrics.items() if not metric.unit and name not in times.units
    )
    pairs = (
        pair for name in guessed for pair in zip(times.metrics.get(name, ()), times.seconds, strict=False)
    )
    return any(is_too_long(amount, seconds, cores) for amount, seconds in pairs)


def _values(result: Result) -> dict[str, Value]:
    """By the name of the file that it wrote, which is empty for stdout."""
    if result.value is None or Mark.STALE in result.marks:
        return {}
    files: dict[str, str] = dict(*result.measurement.digests[:1])
    return {"": result.value} | {name: Value(digest) for name, digest in files.items()}


def _failure(book: Book, file: str, rows: list[Result], written: str, expected: Value, found: Value) -> Check:
    where = f"`{rows[0].case}` on {', '.join(str(row.lane) for row in rows)} in {file}"
    what = (
        f"`{written}` changed from {expected} to {found}"
        if written
        else f"expected {expected}, found {found}"
    )
    subject, advice = Subject(Topic.RECORDING, example=rows[0].example), "mend the program, or record again"
    return check_of_example(
        book, subject, State.FAILED, f"{where}: {what}", advice=advice, expected=expected, found=found
    )
