"""`book/measurements/NAME.toml`: figures cited from a publication."""

import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from bendbook.model.examples import Filled, Point
from bendbook.model.lanes import Lane
from bendbook.model.measurements import Ending, Measurement, Times
from bendbook.model.problems import BookError, Place
from bendbook.model.results import Origin, Result, Status
from bendbook.model.units import parse_unit
from bendbook.store.files import read_merged
from bendbook.store.schema import FieldError, check_format, convert, parse_toml

FORMAT = 1

_START_OF_ROW = re.compile(r"^[ \t]*(?:\[\[results\]\]|\{)", re.M)

Seconds = Annotated[float, Meta(ge=0, le=10**9)]
Bytes = Annotated[float, Meta(ge=0, le=10**15)]


class _Row(Struct, frozen=True):
    example: str
    lane: str
    seconds: Annotated[tuple[Seconds, ...], Meta(min_length=1)] | Seconds
    point: Point = {}
    metrics: dict[str, tuple[Bytes, ...] | Bytes] = {}
    memory: tuple[Bytes, ...] | Bytes = ()
    toolchain: str = ""
    device: str = ""
    floor: str | None = None


class _File(Struct, frozen=True):
    source: Filled
    results: list[dict[str, object]]
    machine: str = "a machine that the source does not name"
    url: Annotated[str, Meta(pattern=r"^https?://")] | None = None
    toolchain: str = ""
    cores: int | None = None
    date: str = ""
    note: str | None = None
    floor: str | None = None
    units: dict[str, str] = {}
    format: int = FORMAT


def read_citation(path: Path, name: str) -> list[Result]:
    text = read_merged(path, name)
    document = parse_toml(text, name)
    check_format({"format": FORMAT} | document, FORMAT, name)
    if "source" not in document:
        message = 'cited figures must name where they were published: add `source = "…"`'
        raise BookError(message, Place(name, 1))
    if "date" in document:
        document["date"] = str(document["date"])  # TOML has dates of its own
    starts = [match.start() for match in _START_OF_ROW.finditer(text)]
    start, results = 0, list[Result]()
    try:
        file = convert(document, _File)
        origin = Origin(file.machine, file.cores, path.stem, file.source, file.url, file.note)
        for index, values in enumerate(file.results):
            start = starts[index] if index < len(starts) else 0
            result = _result(convert(values, _Row), file, origin)
            if any((other.case, other.lane) == (result.case, result.lane) for other in results):
                raise BookError(
                    f"`{result.case}` on {result.lane} has a row already; list its samples in one `seconds`"
                )
            results.append(result)
    except BookError as error:
        key = re.escape(error.key if isinstance(error, FieldError) else "lane")
        found = re.compile(rf"\b{key}\s*=").search(text, start)
        line = text.count("\n", 0, found.start() if found else start) + 1
        raise BookError(error.message, Place(name, line)) from error
    return results


def _result(row: _Row, file: _File, origin: Origin) -> Result:
    def samples(given: tuple[float, ...] | float) -> tuple[float, ...]:
        return given if isinstance(given, tuple) else (given,)

    units = {name: file.units[name] for name in row.metrics if name in file.units}
    metrics = {
        name: tuple(map(parse_unit(units.get(name, "s")).to_base, samples(given)))
        for name, given in row.metrics.items()
    }
    times = Times(seconds=samples(row.seconds), metrics=metrics, units=units, memory=samples(row.memory))
    measurement = Measurement(Ending.RAN, row.toolchain or file.toolchain, row.device, times=times)
    lane, floor = Lane.parse(row.lane), row.floor or file.floor
    return Result(row.example, lane, Status.CITED, origin, row.point, measurement, floor, date=file.date)
