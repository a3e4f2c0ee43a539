"""`book/measurements/`: results recorded on other machines (JSON) and figures cited from others (TOML)."""

import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from bendbook import lanes
from bendbook.checksums import Value
from bendbook.measure.host import Machine
from bendbook.plan.examples import Point
from bendbook.plan.manifest import Filled
from bendbook.plan.planner import Plan
from bendbook.problems import BookError, Place
from bendbook.schema import FieldError, check_format, convert, parse_toml, read_merged
from bendbook.storage import save
from bendbook.verify.results import Origin, Result

FORMAT = 1

_START_OF_ROW = re.compile(r"^[ \t]*(?:\[\[results\]\]|\{)", re.M)

Samples = tuple[Annotated[float, Meta(ge=0, le=10**9)], ...]


class Row(Struct, frozen=True, omit_defaults=True):
    example: str
    lane: str
    status: Literal["measured", "verified", "unavailable"]
    fingerprint: str
    date: str
    point: Point = {}
    checksum: str | None = None
    output: str | None = None
    seconds: Samples = ()
    cold: float | None = None
    spoiled: Samples = ()
    metrics: dict[str, Samples] = {}
    toolchain: str = ""
    device: str = ""
    launches: int | None = None
    reason: str = ""
    stderr: str = ""
    floor: str | None = None


class Recording(Struct, frozen=True):
    format: int
    machine: Machine
    results: tuple[Row, ...]


class _CitedRow(Struct, frozen=True):
    example: str
    lane: str
    seconds: Annotated[Samples, Meta(min_length=1)] | Annotated[float, Meta(ge=0, le=10**9)]
    point: Point = {}
    metrics: dict[str, Samples | Annotated[float, Meta(ge=0, le=10**9)]] = {}
    toolchain: str = ""
    device: str = ""
    floor: str | None = None


class _Citation(Struct, frozen=True):
    source: Filled
    results: list[dict[str, object]]
    machine: str = "a machine that the source does not name"
    url: Annotated[str, Meta(pattern=r"^https?://")] | None = None
    toolchain: str = ""
    cores: int | None = None
    date: str = ""
    note: str | None = None
    floor: str | None = None
    format: int = FORMAT


def read_recording(path: Path, name: str) -> Recording:
    text = read_merged(path, name)
    try:
        document = msgspec.json.decode(text)
        check_format(document, FORMAT, name)
        return msgspec.convert(document, Recording)
    except msgspec.MsgspecError as error:
        message = f"is damaged ({error}); restore it from version control, or delete it and record again"
        raise BookError(message, Place(name, 1)) from error


def write_recording(path: Path, name: str, recording: Recording) -> None:
    text = msgspec.json.format(msgspec.json.encode(recording).decode(), indent=2)
    # Samples go on one line. A string never holds a raw line end, so none is touched.
    compact = re.sub(r"\[\n[-+\d\s.,e]+\]", lambda match: "[" + " ".join(match[0][1:-1].split()) + "]", text)
    save(path, compact.encode() + b"\n", name)


def kept_files(plan: Plan) -> list[Path]:
    folder = plan.settings.measurements_dir
    return sorted(path for path in folder.glob("[!.]*") if path.suffix in (".json", ".toml"))


def read_kept(path: Path, plan: Plan) -> list[Result]:
    name = plan.settings.name_of(path)
    if path.suffix == ".toml" and path.with_suffix(".json").exists():
        raise BookError(f"has the same name as {path.stem}.json; rename one of them", Place(name))
    return (
        _cited(path, name)
        if path.suffix == ".toml"
        else _recorded(read_recording(path, name), path.stem, plan)
    )


def _recorded(recording: Recording, name: str, plan: Plan) -> list[Result]:
    origin = Origin(str(recording.machine), recording.machine.cores, name)
    cases = {task.case.name: task.job for task in plan.tasks}
    results = []
    for row in recording.results:
        shared = {
            field: getattr(row, field) for field in Row.__struct_fields__ if field in Result.__struct_fields__
        }
        shared["status"] = "unavailable" if row.status == "unavailable" else "recorded"
        result = Result(
            **shared, origin=origin, value=None if row.checksum is None else Value(row.checksum, row.output)
        )
        job = cases.get(result.case)
        results.append(
            msgspec.structs.replace(result, stale=job is None or job.fingerprint != row.fingerprint)
        )
    return results


def _cited(path: Path, name: str) -> list[Result]:
    text = read_merged(path, name)
    document = parse_toml(text, name)
    check_format({"format": FORMAT} | document, FORMAT, name)
    if "source" not in document:
        raise BookError(
            'cited figures must name where they were published: add `source = "…"`', Place(name, 1)
        )
    if "date" in document:
        document["date"] = str(document["date"])  # TOML has dates of its own
    starts = [match.start() for match in _START_OF_ROW.finditer(text)]
    start, results = 0, []
    try:
        citation = convert(document, _Citation)
        origin = Origin(
            citation.machine, citation.cores, path.stem, citation.source, citation.url, citation.note
        )
        for index, values in enumerate(citation.results):
            start = starts[index] if index < len(starts) else 0
            results.append(_cited_result(convert(values, _CitedRow), citation, origin))
    except BookError as error:
        key = re.escape(error.key if isinstance(error, FieldError) else "lane")
        found = re.compile(rf"\b{key}\s*=").search(text, start)
        line = text.count("\n", 0, found.start() if found else start) + 1
        raise BookError(error.message, Place(name, line)) from error
    return results


def _cited_result(row: _CitedRow, citation: _Citation, origin: Origin) -> Result:
    def samples(given: Samples | float) -> Samples:
        return given if isinstance(given, tuple) else (given,)

    return Result(
        row.example,
        lanes.validate(row.lane),
        "cited",
        origin,
        row.point,
        seconds=samples(row.seconds),
        metrics={name: samples(given) for name, given in row.metrics.items()},
        toolchain=row.toolchain or citation.toolchain,
        device=row.device,
        floor=row.floor or citation.floor,
        date=citation.date,
    )
