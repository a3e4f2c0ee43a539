"""A check: one thing expected, held against what was found.

Problems, badges, pytest's items and the summary are views of the checks, and `accept` and `fix` apply their
remedies.
"""

from collections.abc import Iterable
from enum import Enum, auto
from typing import Literal

from msgspec import Struct

from bendbook.model.chapters import Use
from bendbook.model.checksums import Value, difference
from bendbook.model.figures import Figure
from bendbook.model.jobs import Job
from bendbook.model.problems import Kind, Place, Problem, in_order
from bendbook.model.stored import Key, Pin
from bendbook.text.plain import abridge


class Topic(Enum):
    BOOK = auto()  # whether what the author wrote and stored can be read
    DIRECTIVE = auto()  # whether a directive asks for something that is there
    RUN = auto()
    STDOUT = auto()
    STDERR = auto()
    FILES = auto()
    FENCE = auto()
    PIN = auto()
    RECORDING = auto()
    FIGURE = auto()  # one with no bound
    CLAIM = auto()


class State(Enum):
    PASSED = auto()
    PENDING = auto()
    UNCHECKED = auto()  # one side is not known here
    UNSETTLED = auto()
    UNUSED = auto()  # the lock has it, and the book no longer does
    NEW = auto()
    CHANGED = auto()
    MOVED = auto()
    FAILED = auto()


_KINDS: dict[State, Kind] = {State.NEW: "unaccepted", State.CHANGED: "changed", State.MOVED: "moved"}


class Subject(Struct, frozen=True):
    topic: Topic
    use: Use | None = None
    example: str | None = None
    case: str = ""
    source: str = ""  # the file that is quoted, or written
    jobs: tuple[Job, ...] = ()  # the runs that it rests on or, where only some are wrong, those
    entry: Key | Pin | None = None  # its part of the lock


class Edit(Struct, frozen=True, order=True):
    """Its offsets are in a chapter's text, which has no byte-order mark, and line feeds for line ends."""

    start: int
    end: int
    text: str


class Remedy(Struct, frozen=True):
    command: Literal["accept", "fix", "either"]
    description: str  # of the whole change
    entry: Value | Pin | None = None  # takes the place of the subject's in the lock
    edits: tuple[Edit, ...] = ()  # to the file of the check's place
    file: str = ""  # or to this one


class Check(Struct, frozen=True, eq=False):
    place: Place
    subject: Subject
    state: State
    message: str = ""
    advice: str = ""
    expected: Value | None = None
    found: Value | None = None
    remedy: Remedy | None = None
    detail: str = ""  # shown in place of their difference, such as what a compiler said
    also: tuple[Place, ...] = ()
    required: bool = False  # it is a problem unless it passes
    figure: Figure | None = None

    @staticmethod
    def of(problem: Problem, use: Use | None = None) -> "Check":
        subject = Subject(Topic.DIRECTIVE if use else Topic.BOOK, use, problem.example)
        return Check(
            problem.place, subject, State.FAILED, problem.message, detail=problem.detail, also=problem.also
        )

    @property
    def is_problem(self) -> bool:
        if self.state in (State.UNCHECKED, State.UNSETTLED):
            return self.required
        return self.state is State.FAILED or self.state in _KINDS

    def problem(self) -> Problem:
        message = f"{self.message}; {self.advice}" if self.advice else self.message
        detail = abridge(self.detail or difference(self.expected, self.found))
        kind = _KINDS.get(self.state, "claim" if self.subject.topic is Topic.CLAIM else "error")
        return Problem(self.place, message, detail, kind, self.subject.example, self.also)


def problems_of(checks: Iterable[Check]) -> tuple[Problem, ...]:
    return in_order(check.problem() for check in checks if check.is_problem)
