"""What went wrong, and where."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from bendbook.text.plain import with_detail

# `unaccepted` and `changed` are mended by `bendbook accept`, `moved` by `bendbook fix`.
Kind = Literal["error", "unaccepted", "changed", "moved", "claim"]


class Place(Struct, frozen=True, order=True):
    """A file, relative to the book's root, and a line in it (0 for the file as a whole)."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Problem(Struct, frozen=True):
    place: Place
    message: str
    detail: str = ""
    kind: Kind = "error"
    example: str | None = None
    also: tuple[Place, ...] = ()

    def __str__(self) -> str:
        text = with_detail(f"{self.place}: {self.message}", self.detail)
        return f"{text}\n  also used at {', '.join(map(str, self.also))}" if self.also else text


class BookError(Exception):
    """Bad input. It becomes a `Problem` where the chapter that led to it is known."""

    def __init__(self, message: str, place: Place | None = None, detail: str = "") -> None:
        super().__init__(f"{place}: {message}" if place else message)
        self.message = message
        self.place = place
        self.detail = detail

    def at(self, place: Place, example: str | None = None) -> Problem:
        message = self.message if self.place == place else str(self)
        return Problem(place, message, self.detail, example=example)

    def problem(self) -> Problem:
        return Problem(self.place or Place("bendbook"), self.message, self.detail)


def in_order(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    return tuple(sorted(dict.fromkeys(problems), key=lambda problem: problem.place))
