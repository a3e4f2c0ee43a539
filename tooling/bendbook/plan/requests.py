"""What one directive asks to have run, and timed."""

from msgspec import Struct

from bendbook.model.book import Book
from bendbook.model.directives import Availability, Directive, Output, Series, Speedup, Time, Timed, Useful
from bendbook.model.examples import Example
from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError
from bendbook.text.words import suggest


class Selection(Struct, frozen=True):
    """Some lanes of one example."""

    example: Example
    lanes: tuple[Lane, ...] | None  # None for all that it runs on
    view: Timed | None  # None where no time is shown

    def takes(self, lane: Lane) -> bool:
        return self.lanes is None or lane in self.lanes


class Request(Struct, frozen=True):
    """The baseline's selection comes first."""

    selections: tuple[Selection, ...]
    local: bool
    claim: Speedup | None = None


Wish = tuple[str, tuple[str, ...] | None, Timed | None]  # an example and its lanes as typed, and the view


def request_of(directive: Directive, book: Book) -> Request:
    """Raises where this build is asked for what an example does not have."""
    local = directive.elsewhere is None
    selections = []
    for typed, typed_lanes, view in _wishes(directive):
        named = None if typed_lanes is None else tuple(map(Lane.parse, typed_lanes))
        if (example := book.example_named(typed)) is None:
            continue
        selection = Selection(example, named and tuple(filter(example.can_use, named)), view)
        if local:
            _check(selection, named, book)
        if example.runnable and selection.lanes != ():
            selections.append(selection)
    return Request(tuple(selections), local, directive if isinstance(directive, Speedup) else None)


def _wishes(directive: Directive) -> list[Wish]:
    match directive:
        case Speedup():
            return [(side.example, (side.lane,), side) for side in (directive.baseline, directive.subject)]
        case Time():
            return [(directive.example, (directive.lane,), directive)]
        case Series():
            return [(name, directive.lanes, directive) for name in directive.examples]
        case Output() | Availability() | Useful() if directive.lane:
            return [(directive.example, (directive.lane,), None)]
    return []


def _check(selection: Selection, named: tuple[Lane, ...] | None, book: Book) -> None:
    example = selection.example
    if not example.runnable:
        raise BookError(f"`{example.name}` is only compiled, never run, so it has no lanes and no times")
    if named and not selection.lanes:
        raise BookError(f"`{example.name}` has no lane `{named[0]}`{suggest('', map(str, example.lanes))}")
    if selection.view and selection.view.net and example.name not in book.floors:
        raise BookError(f"`net=true` needs a `floor` in the table of `{example.name}`")
