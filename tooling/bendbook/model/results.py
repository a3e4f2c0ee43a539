"""A result: a measurement with its place in the book, its origin, and what was made of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum

from msgspec import Struct

from bendbook.model import lanes
from bendbook.model.chapters import At
from bendbook.model.checksums import Value
from bendbook.model.examples import Point, case_name, is_at, point_label
from bendbook.model.lanes import Lane
from bendbook.model.measurements import Ending, Measurement, Times
from bendbook.model.problems import BookError
from bendbook.text.words import suggest


class Status(StrEnum):
    MEASURED = "measured"
    VERIFIED = "verified"
    RECORDED = "recorded"
    CITED = "cited"
    UNAVAILABLE = "unavailable"
    SKIPPED = "skipped"
    FAILED = "failed"
    PENDING = "pending"


class Mark(StrEnum):
    """What qualifies a result, in the words of a page."""

    OLD = "old"  # shown under `serve` while its successor is measured
    STALE = "stale"
    UNKNOWN_ENV = "may be stale"  # recorded without the values of the variables that `env` names
    DRAFT = "draft"
    UNACCEPTED = "not accepted yet"


class Origin(Struct, frozen=True):
    """Where results come from: a file in `book/measurements/` or, with no name, this build."""

    machine: str
    cores: int | None = None
    name: str | None = None
    citation: str | None = None
    url: str | None = None
    note: str | None = None


class Result(Struct, frozen=True):
    example: str
    lane: Lane
    status: Status
    origin: Origin
    point: Point = {}
    measurement: Measurement = Measurement(Ending.OMITTED)
    floor: str | None = None
    fingerprint: str = ""
    date: str = ""
    marks: frozenset[Mark] = frozenset()

    @property
    def case(self) -> str:
        return case_name(self.example, self.point)

    def has_other_floor(self, name: str | None, fingerprint: str | None) -> bool:
        """Whether its entry cost is of another program than this floor."""
        is_other = self.floor != name or self.measurement.floor not in ("", fingerprint)
        return bool(self.times.seconds and self.floor) and is_other

    @property
    def passed(self) -> bool:
        return self.status in (Status.MEASURED, Status.VERIFIED)

    @property
    def value(self) -> Value | None:
        return next(iter(self.measurement.values), None)

    @property
    def times(self) -> Times:
        return self.measurement.times

    @property
    def reason(self) -> str:
        return self.measurement.reason


class Results:
    """All results, looked up as directives ask for them. Asking for what is not there raises."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self.all: list[Result] = []
        self.origins: dict[str | None, Origin] = {}
        self._by_origin: dict[str | None, dict[str, list[Result]]] = defaultdict(dict)
        self._builds: dict[str | None, dict[str, list[Result]]] = defaultdict(dict)

    def add(self, results: Iterable[Result]) -> None:
        for result in results:
            self.all.append(result)
            self.origins[result.origin.name] = result.origin
            index = self._builds if result.lane == lanes.COMPILE else self._by_origin
            index[result.origin.name].setdefault(result.example, []).append(result)

    def named(self, name: str, machine: str | None = None) -> list[Result]:
        """By an example's own name. There may be none."""
        return self._by_origin[machine].get(name, [])

    def builds(self, typed: str, machine: str | None = None) -> list[Result]:
        """Those on the lane `compile`, which nothing else here gives. There may be none."""
        return self._builds[machine].get(self._names.get(typed, typed), [])

    def of(self, typed: str, machine: str | None = None, at: At = None) -> list[Result]:
        if machine is not None and machine not in self.origins:
            known = suggest(machine, filter(None, self.origins)) or f"; run `bendbook record {machine}` there"
            raise BookError(f"there are no recorded or cited figures named `{machine}`{known}")
        results = self.named(self._names.get(typed, typed), machine) or self.named(typed, machine)
        if not results:
            raise BookError(
                f"`{machine}` has no results for `{typed}`{suggest(typed, self._by_origin[machine])}"
            )
        return those_at(results, at)

    def at_one_point(self, typed: str, machine: str | None, at: At, lane: str | None = None) -> list[Result]:
        return of_one_case(self.of(typed, machine, at), lane)


def those_at(results: list[Result], at: At) -> list[Result]:
    """Of one example's results."""
    if chosen := [result for result in results if is_at(result.point, at)]:
        return chosen
    points = [point_label(result.point) for result in results if result.point]
    raise BookError(f"`{results[0].example}` has no point {at!r}{suggest('', points) or '; it has no sweep'}")


def of_one_case(results: list[Result], lane: str | None = None) -> list[Result]:
    chosen, first = [result for result in results if lane in (None, str(result.lane))], results[0]
    if len({result.case for result in chosen}) > 1:
        raise BookError(f"`{first.example}` has a sweep; choose one point, as in `at={chosen[0].point!r}`")
    if not chosen:
        known = suggest("", (str(result.lane) for result in results))
        raise BookError(
            f"`{first.origin.name or 'this build'}` has no lane `{lane}` for `{first.example}`{known}"
        )
    return chosen


class Printed(Struct, frozen=True):
    """What a case printed. `text` is None where nothing has run and nothing is expected."""

    result: Result
    text: str | None
    stderr: tuple[str, ...] = ()  # each different one that its runs gave
    only_expected: bool = False
