"""The numbers of a table or a chart, as CSV."""

import csv
import io
import math
import re
from collections.abc import Sequence

from msgspec import Struct

from bendbook.directives.cells import Cell, marks_of
from bendbook.model.chapters import Scalar
from bendbook.model.jobs import digest
from bendbook.model.results import Result

_AFTER_THE_POINT = (
    "lane",
    "quantity",
    "value",
    "low",
    "high",
    "unit",
    "spread",
    "marks",
    "compiler",
    "machine",
)


class Sheet(Struct, frozen=True):
    uri: str  # relative to the site's root
    data: bytes


def sheet_of(entries: Sequence[tuple[Result, str, Cell]]) -> Sheet | None:
    """A row for each figure, in base units. An entry has the name of its quantity."""
    variables = list(dict.fromkeys(name for result, _, _ in entries for name in result.point))
    headings = (f"at {name}" if name in ("example", *_AFTER_THE_POINT) else name for name in variables)
    rows: list[list[Scalar]] = [["example", *headings, *_AFTER_THE_POINT]]
    for result, quantity, cell in entries:
        if (figure := cell.figure) is None:
            continue
        where = [result.example, *(result.point.get(name, "") for name in variables), str(result.lane)]
        numbers = [
            float(f"{end:.9g}") if figure.resolved and math.isfinite(end) else ""
            for end in (figure.value, *figure.spread)
        ]
        spread = "95% interval" if figure.combined and figure.rounds else "range"
        marks = [*(["cited"] if result.origin.citation else []), *marks_of([result], draft=True), *cell.marks]
        about = [
            spread if figure.resolved else "below resolution",
            "; ".join(marks),
            result.measurement.toolchain,
            result.origin.machine,
        ]
        rows.append([*where, quantity, *numbers, figure.unit, *about])
    csv.writer(text := io.StringIO()).writerows([_inert(cell) for cell in row] for row in rows)
    data = text.getvalue().encode()
    return Sheet(f"bendbook/data/{digest(data)[:16]}.csv", data) if len(rows) > 1 else None


def _inert(cell: Scalar) -> Scalar:
    """A spreadsheet would take such a text for a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-+=@]|[\t\r]", cell) else cell
