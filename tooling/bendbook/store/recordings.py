"""`book/measurements/NAME.json`: results that `bendbook record` kept."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from bendbook.model import lanes
from bendbook.model.checksums import Value
from bendbook.model.examples import Point
from bendbook.model.lanes import LANE_NAME, Lane
from bendbook.model.measurements import Ending, Lockstep, Machine, Measurement, Product, Times
from bendbook.model.problems import BookError, Place
from bendbook.model.results import Origin, Result, Status
from bendbook.store.files import read_merged, save
from bendbook.store.migrations import migrate_recording
from bendbook.store.schema import check_format

FORMAT = 1
_AS_MEASURED = ("toolchain", "device", "reason", "stderr", "launches", "lockstep", "env")
MOST = 10**18  # of any base unit


class _Row(Times, frozen=True, omit_defaults=True):
    """A result as the file spells it."""

    example: str
    lane: Annotated[str, Meta(pattern=f"^(?:{LANE_NAME}|check|compile)$")]
    status: Literal["measured", "verified", "unavailable"]
    fingerprint: str
    date: str
    point: Point = msgspec.field(default_factory=dict)
    checksum: str | None = None
    output: str | None = None
    stdout: str | None = None  # where it is not just the text behind the checksum
    outputs: dict[str, str] = msgspec.field(default_factory=dict)
    toolchain: str = ""
    device: str = ""
    launches: int | None = None
    lockstep: Lockstep | None = None
    reason: str = ""
    stderr: str = ""
    floor: str | None = None
    floor_fingerprint: str = ""
    env: str = ""
    products: dict[str, Product] = msgspec.field(default_factory=dict)  # their sizes alone

    def __post_init__(self) -> None:
        columns = [self.seconds, self.user, self.memory, self.lost, self.entry, *self.metrics.values()]
        if not all(0 <= amount <= MOST for column in columns for amount in column):
            raise ValueError("a sample is out of range")
        lengths = {len(self.seconds), len(self.rounds), len(self.lost), *map(len, filter(None, columns))}
        if self.sitting and len(lengths) > 1:
            raise ValueError("its lists of samples differ in length")


class _File(Struct, frozen=True):
    format: int
    machine: Machine
    results: tuple[_Row, ...]


def read_recording(path: Path, name: str) -> tuple[Machine, list[Result]]:
    text = read_merged(path, name)
    try:
        document = msgspec.json.decode(text)
        check_format(document, FORMAT, name)
        migrate_recording(document)
        file = msgspec.convert(document, _File)
    except msgspec.MsgspecError as error:
        advice = "restore it from version control, or delete it and record again"
        raise BookError(f"is damaged ({error}); {advice}", Place(name, 1)) from error
    origin = Origin(str(file.machine), file.machine.cores, path.stem)
    return file.machine, [_result(row, origin) for row in file.results]


class _Rows(Struct):
    results: list[msgspec.Raw]


def write_recording(path: Path, name: str, machine: Machine, results: Iterable[Result]) -> None:
    """A row is one line, which starts with what a reviewer looks for. An unchanged one keeps its bytes."""
    written = {}
    if path.exists():
        texts = msgspec.json.decode(read_merged(path, name), type=_Rows).results
        old = read_recording(path, name)[1]
        written = {_line(result): bytes(text) for result, text in zip(old, texts, strict=True)}
    rows = b",\n    ".join(written.get(line, line) for line in map(_line, results))
    head = msgspec.json.format(msgspec.json.encode({"format": FORMAT, "machine": machine}), indent=2)
    save(path, head.removesuffix(b"\n}") + b',\n  "results": [\n    ' + rows + b"\n  ]\n}\n", name)


def _line(result: Result) -> bytes:
    row = msgspec.to_builtins(_row(result))
    first = {key: row[key] for key in ("example", "point", "lane") if key in row}
    if seconds := sorted(result.times.seconds):
        first["about"] = f"{seconds[len(seconds) // 2]:.3g} s"
    return msgspec.json.format(msgspec.json.encode(first | row), indent=0)


def _result(row: _Row, origin: Origin) -> Result:
    ran = row.status != "unavailable"
    value = None if row.checksum is None else Value(row.checksum, row.output)
    measurement = Measurement(
        Ending.RAN if ran else Ending.UNAVAILABLE,
        values=(value,) if value else (),
        stdout=row.stdout or (value and value.text) or "",
        digests=(tuple(sorted(row.outputs.items())),) if row.outputs else (),
        products=row.products,
        floor=row.floor_fingerprint,
        times=Times(**_fields(row, Times.__struct_fields__)),
        **_fields(row, _AS_MEASURED),
    )
    status = Status.RECORDED if ran else Status.UNAVAILABLE
    lane = {str(lane): lane for lane in (lanes.CHECK, lanes.COMPILE)}.get(row.lane) or Lane.parse(row.lane)
    return Result(
        row.example, lane, status, origin, row.point, measurement, row.floor, row.fingerprint, row.date
    )


def _row(result: Result) -> _Row:
    measurement, value = result.measurement, result.value
    status: Literal["measured", "verified"] = "measured" if result.times.seconds else "verified"
    return _Row(
        result.example,
        str(result.lane),
        "unavailable" if result.status is Status.UNAVAILABLE else status,
        result.fingerprint,
        result.date,
        point=result.point,
        checksum=value.checksum if value else None,
        output=value.output if value else None,
        stdout=measurement.stdout if value and measurement.stdout != value.text else None,
        outputs=dict(*measurement.digests[:1]),
        floor=result.floor,
        floor_fingerprint=measurement.floor if result.times.entry else "",
        products={name: Product(each.size, each.lines) for name, each in measurement.products.items()},
        **_fields(measurement, _AS_MEASURED),
        **_fields(result.times, Times.__struct_fields__),
    )


def _fields(record: Struct, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
