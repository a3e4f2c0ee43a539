"""What has become of one quote by line number."""

from enum import Enum, auto

from msgspec import Struct

from bendbook.model.book import Reference
from bendbook.model.problems import Problem
from bendbook.model.ranges import Ranges
from bendbook.model.stored import Pin
from bendbook.text.plain import abridge, diff


class State(Enum):
    HOLDS = auto()
    NEW = auto()
    CHANGED = auto()
    MOVED = auto()
    AMBIGUOUS = auto()
    INVALID = auto()  # past the end of the file, which the scan reports


class Finding(Struct, frozen=True, eq=False):
    reference: Reference
    state: State
    now: Pin | None  # what accepting it would record; None for a range past the end
    pin: Pin | None = None
    targets: tuple[Ranges, ...] = ()  # where the text went, or may have gone
    there: Pin | None = None  # what stands at the first target

    @property
    def edited(self) -> bool:
        return self.there is None or self.pin is None or self.there.texts != self.pin.texts

    @property
    def is_astray(self) -> bool:
        return self.state in (State.MOVED, State.AMBIGUOUS)

    def problem(self) -> Problem | None:
        reference, place = self.reference, self.reference.use.place
        quote = f'{reference.argument}="{reference.spell()}" of `{reference.source}`'
        here = f"`bendbook accept --here {place}`"
        match self.state:
            case State.NEW:
                return Problem(
                    place, f"{quote} is not accepted yet; run `bendbook accept`", kind="unaccepted"
                )
            case State.CHANGED:
                message = f"{quote} has changed; reread the prose about it, then run `bendbook accept`"
                return Problem(place, message, self.difference(), "changed")
            case State.MOVED:
                what = "a copy of" if self.now and self.pin and self.now.texts == self.pin.texts else ""
                shows = f"shows {what} the accepted text" if what else "no longer shows the accepted text"
                edited = ", and was edited" if self.edited else ""
                moved = f"which has moved to {reference.spell(self.targets[0])}{edited}"
                message = f"{quote} {shows}, {moved}; run `bendbook fix` (or, to keep these numbers, {here})"
                return Problem(place, message, self.difference(), "moved")
            case State.AMBIGUOUS:
                message = f"{quote} {self._doubt()}; correct it by hand, or run {here}"
                return Problem(place, message, self.difference(), "moved")
        return None

    def _doubt(self) -> str:
        choices = " and ".join(map(self.reference.spell, self.targets[:5]))
        if len(self.targets) > 1:
            return f"has moved, and matches {choices} equally"
        return f"has lost its place: its text stands at {choices}, but that could equally be a copy of it"

    def difference(self) -> str:
        if self.now is None:
            return ""
        if self.pin is None:
            return abridge(_joined(self.now))
        return diff(_joined(self.pin), _joined(self.now), "accepted", "now")


def _joined(pin: Pin) -> str:
    return "\n…\n".join("\n".join(text) for text in pin.texts)
