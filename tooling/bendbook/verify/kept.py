"""Results from other machines, held against the book as it is now."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from bendbook.model.book import Book
from bendbook.model.checksums import Value, agree, difference
from bendbook.model.measurements import Times
from bendbook.model.problems import Problem
from bendbook.model.results import Mark, Result, Status
from bendbook.verify.outputs import changes
from bendbook.verify.values import CaseVerdict


def judge_kept(
    book: Book, cases: Mapping[str, CaseVerdict], kept: Mapping[str, list[Result]]
) -> tuple[list[Result], list[Problem]]:
    """A recorded checksum of the very same program must be the book's."""
    # Where nothing ran here and nothing is expected, the recordings must at least agree.
    expected = {name: value for name, case in cases.items() if (value := case.expected or case.proposal)}
    results, problems = [], []
    for file, found in kept.items():
        wrong: dict[tuple[str, Value], list[Result]] = defaultdict(list)
        for result in found:
            if _is_stale(result, cases.get(result.case), book):
                result = replace(result, marks=frozenset({Mark.STALE}))
            elif result.value:
                tolerance = book.examples[result.example].table.tolerance
                if not agree(expected.setdefault(result.case, result.value), result.value, tolerance):
                    wrong[result.case, result.value].append(result)
                    measurement = replace(result.measurement, times=Times(), reason="its checksum differs")
                    result = replace(result, status=Status.FAILED, measurement=measurement)
            if message := _wrong_files(result, cases.get(result.case)):
                problems.append(
                    book.problem(result.example, f"`{result.case}` on {result.lane} in {file}: {message}")
                )
                result = replace(
                    result, status=Status.FAILED, measurement=replace(result.measurement, times=Times())
                )
            if (
                book.env
                and result.status is Status.RECORDED
                and not result.measurement.env
                and not result.marks
            ):
                result = replace(result, marks=frozenset({Mark.UNKNOWN_ENV}))
            results.append(result)
        for (case, value), alike in wrong.items():
            where = f"`{case}` on {', '.join(str(result.lane) for result in alike)} in {file}"
            message = f"{where}: expected {expected[case]}, found {value}; mend the program, or record again"
            problems.append(book.problem(alike[0].example, message, difference(expected[case], value)))
    return results, problems


def _wrong_files(result: Result, case: CaseVerdict | None) -> str:
    expected = case and (case.outputs or case.proposed_outputs)
    if not expected or Mark.STALE in result.marks or result.measurement.digests in ((), (expected,)):
        return ""
    return f"{changes(expected, result.measurement.digests[0])}; mend the program, or record again"


def _is_stale(result: Result, case: CaseVerdict | None, book: Book) -> bool:
    if result.status is Status.CITED:
        return False
    if result.measurement.env not in ("", book.env):
        return True
    return case is None or case.jobs[0].fingerprint != result.fingerprint
