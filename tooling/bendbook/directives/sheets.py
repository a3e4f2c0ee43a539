"""The numbers of a table or a chart, as CSV."""

import csv
import io
import math
import re
from collections.abc import Sequence

from msgspec import Struct

from bendbook.model.chapters import Scalar
from bendbook.model.figures import Figure
from bendbook.model.jobs import digest
from bendbook.model.results import Result

Entry = tuple[Result, str, Figure]  # with the name of its quantity


class Sheet(Struct, frozen=True):
    uri: str  # relative to the site's root
    data: bytes


def sheet_of(entries: Sequence[Entry]) -> Sheet | None:
    """A row for each figure, in base units."""
    if not entries:
        return None
    variables = list(dict.fromkeys(name for result, _, _ in entries for name in result.point))
    rows: list[list[Scalar]] = [
        [
            "example",
            *variables,
            "lane",
            "quantity",
            "value",
            "low",
            "high",
            "unit",
            "spread",
            "compiler",
            "machine",
        ]
    ]
    for result, quantity, figure in entries:
        where = [result.example, *(result.point.get(name, "") for name in variables), str(result.lane)]
        numbers = [
            float(f"{end:.9g}") if figure.resolved and math.isfinite(end) else ""
            for end in (figure.value, *figure.spread)
        ]
        spread = "95% interval" if figure.combined and figure.rounds else "range"
        about = [
            figure.unit,
            spread if figure.resolved else "below resolution",
            result.measurement.toolchain,
            result.origin.machine,
        ]
        rows.append([*where, quantity, *numbers, *about])
    csv.writer(text := io.StringIO()).writerows([_inert(cell) for cell in row] for row in rows)
    data = text.getvalue().encode()
    return Sheet(f"bendbook/data/{digest(data)[:16]}.csv", data)


def _inert(cell: Scalar) -> Scalar:
    """A spreadsheet would take such a text for a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-+=@]|[\t\r]", cell) else cell
