"""What an author has stored: the lock, and measurements from elsewhere."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from bendbook.model.book import Argument
from bendbook.model.checksums import Value
from bendbook.model.problems import Problem
from bendbook.model.results import Result


class Passage(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The text of one range, and the lines around it."""

    text: tuple[str, ...]
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    # "2 of 3": which it was of the file's copies of this text. "0 of 0": they were not counted.
    copy: Annotated[str, Meta(pattern=r"^[0-9]+ of [0-9]+$")] = "0 of 0"

    @property
    def ordinal(self) -> int:
        return min(int(self.copy.split()[0]), self.count)

    @property
    def count(self) -> int:
        return int(self.copy.split()[2])


class Pin(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What one quote by line number showed when it was accepted."""

    source: str
    chapter: str
    lines: str
    passages: tuple[Passage, ...]
    argument: Argument = "lines"
    disputed: bool = False  # two branches accepted different passages under these numbers

    @property
    def texts(self) -> tuple[tuple[str, ...], ...]:
        return tuple(passage.text for passage in self.passages)

    def uncounted(self) -> "Pin":
        return replace(self, passages=tuple(Passage(p.text, p.above, p.below) for p in self.passages))

    @property
    def flat_text(self) -> tuple[str, ...]:
        return tuple(line for text in self.texts for line in text)


class Key(Struct, frozen=True, order=True):
    """Names a value in the lock."""

    section: Literal["checksums", "stderr", "outputs"]
    name: str  # of a case
    file: str = ""  # one of its `outputs`

    def __str__(self) -> str:
        return self.name if self.section == "checksums" else f"{self.name}, {self.file or self.section}"


class Lock(Struct, frozen=True):
    values: dict[Key, Value] = {}
    pins: tuple[Pin, ...] = ()


class Stored(Struct, frozen=True):
    lock: Lock | None  # None where it cannot be read
    recordings: dict[str, list[Result]] = {}  # recorded and cited results, by the file that holds them
    unreadable: frozenset[str] = frozenset()  # the names of such files that have a problem
    problems: tuple[Problem, ...] = ()
    set_aside: frozenset[str] = frozenset()  # chapters that have pins and still exist, but were not read
    gone: frozenset[str] = frozenset()  # the sources of pins that are no files
    lock_data: bytes | None = None  # as the file was when it was read
