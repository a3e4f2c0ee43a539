"""What an author has accepted and kept: the lock, and measurements from elsewhere."""

from msgspec import Struct

from bendbook.model.book import Argument
from bendbook.model.checksums import Value
from bendbook.model.problems import Problem
from bendbook.model.results import Result


class Passage(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The text of one range, and the lines around it."""

    text: tuple[str, ...]
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()


class Pin(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What one quote by line number showed when it was accepted."""

    source: str
    chapter: str
    lines: str
    passages: tuple[Passage, ...]
    argument: Argument = "lines"


class Lock(Struct, frozen=True):
    values: dict[str, Value] = {}  # by the name of a case
    pins: tuple[Pin, ...] = ()


class Stored(Struct, frozen=True):
    lock: Lock | None  # None where it cannot be read
    kept: dict[str, list[Result]] = {}  # by the file that holds them
    unreadable: frozenset[str] = frozenset()  # the names of kept files that have a problem
    problems: tuple[Problem, ...] = ()
