"""Which pin belongs to which range, and where its passage is now."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bendbook.checks.locate import File
from bendbook.model.book import Reference, path_key
from bendbook.model.checks import State
from bendbook.model.problems import BookError
from bendbook.model.ranges import Range, Ranges, fits, parse_ranges
from bendbook.model.stored import Pin


class Match(Struct, frozen=True, eq=False):
    reference: Reference
    state: State  # UNCHECKED for a range past the end, which is reported where the lines are selected
    now: Pin | None  # what accepting it would record
    pin: Pin | None = None
    targets: tuple[Ranges, ...] = ()  # where the text went, or may have gone
    there: Pin | None = None  # what stands at the first target
    sure: bool = True

    @property
    def edited(self) -> bool:
        return self.there is None or self.pin is None or self.there.texts != self.pin.texts


def match_pins(references: Sequence[Reference], pins: Sequence[Pin]) -> list[Match]:
    grouped: dict[tuple[str, str], list[Reference]] = defaultdict(list)
    for reference in references:
        grouped[path_key(reference.source), reference.argument].append(reference)
    pinned: dict[tuple[str, str], list[Pin]] = defaultdict(list)
    for pin in pins:
        pinned[path_key(pin.source), pin.argument].append(pin)
    matches: dict[Reference, Match] = {}
    for key, ours in grouped.items():
        matcher = _Matcher(File(ours[0].text or ()))
        matches |= _Pairing(ours, pinned[key], matcher).matches()
        for reference in ours:  # an output that was accepted as a whole stands in for a pin of its lines
            if reference.accepted and matches[reference].pin is None:
                match = matcher.match(reference, _Matcher(File(reference.accepted)).now(reference))
                if match.state is State.MOVED:
                    matches[reference] = match
    quotes = {reference.use: match for reference, match in matches.items() if reference.argument == "lines"}
    return [_within_quote(matches[reference], quotes.get(reference.use)) for reference in references]


def _within_quote(highlight: Match, quote: Match | None) -> Match:
    """A highlighted line with copies is the one inside its own quote, if that quote is untouched."""
    reference = highlight.reference
    if reference.argument != "highlight" or highlight.sure or quote is None or not quote.sure:
        return highlight
    if quote.state is not State.PASSED and quote.edited:
        return highlight
    outer = quote.targets[0] if quote.targets else quote.reference.ranges

    def inside(part: Range) -> bool:
        return any(around.first <= part.first <= (around.last or part.first) for around in outer)

    targets = [target for target in highlight.targets if all(map(inside, target))]
    if len(targets) != 1:
        return highlight
    there = _Matcher(File(reference.text or ())).pin_of(reference, targets[0])
    state = State.PASSED if targets[0] == reference.ranges else State.MOVED
    return replace(highlight, state=state, targets=tuple(targets), there=there, sure=True)


class _Matcher:
    """Holds a quote of one file against a pin."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._matches: dict[tuple[Reference, int], Match] = {}
        self._now: dict[Reference, Pin | None] = {}

    def now(self, reference: Reference) -> Pin | None:
        if reference not in self._now:
            self._now[reference] = self.pin_of(reference, reference.ranges)
        return self._now[reference]

    def pin_of(self, reference: Reference, ranges: Ranges) -> Pin | None:
        if not fits(ranges, len(self.file.lines)):
            return None
        passages = tuple(self.file.passage(self._indices(part)) for part in ranges)
        return Pin(
            reference.source, reference.use.place.file, reference.spell(ranges), passages, reference.argument
        )

    def match(self, reference: Reference, pin: Pin | None) -> Match:
        if (reference, id(pin)) not in self._matches:
            self._matches[reference, id(pin)] = self._find(reference, pin)
        return self._matches[reference, id(pin)]

    def has_left(self, pin: Pin) -> bool:
        """Whether its passage is now somewhere other than at its own numbers."""
        try:
            pinned = parse_ranges(pin.lines)
        except BookError:
            return False
        targets, _ = self._targets(pin, pinned, retyped=False)
        return bool(targets) and pinned not in targets

    def _find(self, reference: Reference, pin: Pin | None) -> Match:
        now = self.now(reference)
        if pin is None:
            return Match(reference, State.NEW if now else State.UNCHECKED, now)
        same_text = now is not None and now.flat_text == pin.flat_text
        targets, sure = self._targets(pin, reference.ranges, retyped=pin.lines != reference.spell())
        if same_text and (
            len(pin.passages) != len(reference.ranges) or (sure and targets == [reference.ranges])
        ):
            return Match(reference, State.PASSED, now, pin)
        if not targets or (targets == [reference.ranges] and not same_text):
            return Match(reference, State.CHANGED if now else State.UNCHECKED, now, pin)
        return Match(
            reference, State.MOVED, now, pin, tuple(targets), self.pin_of(reference, targets[0]), sure
        )

    def _targets(self, pin: Pin, ranges: Ranges, *, retyped: bool) -> tuple[list[Ranges], bool]:
        """Where the pin's passages are now, written like `ranges`, and whether that is sure."""
        if len(ranges) != len(pin.passages):
            return [], False
        choices, sure, found_any = [], True, False
        for part, passage in zip(ranges, pin.passages, strict=True):
            location = self.file.locate(passage, self._indices(part), retyped=retyped)
            places = [Range(place.start + 1, part.last and place.stop) for place in location.places]
            choices.append(places or [part])
            sure &= location.sure or not places
            found_any |= bool(places)
        if not found_any:
            return [], False
        is_ordered = list(ranges) == sorted(ranges, key=lambda part: part.first)  # else they keep their order
        targets = []
        for rival in range(max(map(len, choices))):
            parts = [places[min(rival, len(places) - 1)] for places in choices]
            targets.append(tuple(sorted(parts, key=lambda part: part.first) if is_ordered else parts))
        return targets, sure

    def _indices(self, part: Range) -> range:
        return range(part.first - 1, part.last or len(self.file.lines))


class _Pairing:
    """Says whose pin is whose, among the quotes of one file.

    The lock knows a quote by its chapter and its numbers, and an author may have changed either. Text alone
    would not do: after an insertion, a quote can slide onto the text of its neighbour's pin.
    """

    def __init__(self, references: list[Reference], pins: list[Pin], matcher: _Matcher) -> None:
        self.references, self.pins, self.matcher = references, pins, matcher
        self.free = dict(enumerate(pins))
        self.paired: dict[Reference, Pin] = {}

    def matches(self) -> dict[Reference, Match]:
        quotes: dict[str, list[Reference]] = defaultdict(list)
        for reference in self.references:
            quotes[reference.use.place.file].append(reference)
        own_pins: dict[str, list[int]] = defaultdict(list)
        for index, pin in enumerate(self.pins):
            own_pins[pin.chapter].append(index)
        for chapter, ours in quotes.items():
            self._pair_chapter(ours, own_pins[chapter])
        # A chapter with a pin to spare has had a quote changed, and may not make up for it with another's.
        spare = {pin.chapter for pin in self.free.values()}
        newcomers = [ref for ref in self._waiting(self.references) if ref.use.place.file not in spare]
        self._pair_moved_between_chapters(newcomers)
        self._share(newcomers)
        return {ref: self.matcher.match(ref, self.paired.get(ref)) for ref in self.references}

    def _pair_chapter(self, ours: list[Reference], theirs: list[int]) -> None:
        # After a merge, pins with different texts may have the same numbers. Their order tells them apart.
        for numbers, size in Counter(self.pins[index].lines for index in theirs).items():
            if size > 1 and len(alike := [each for each in ours if each.spell() == numbers]) == size:
                self._pair(alike, theirs, self._numbers)
        self._pair(ours, theirs, self._numbers, self._holds)
        retyped = sorted(map(self._numbers, ours)) != sorted(self.pins[index].lines for index in theirs)
        if retyped and len(ours) == len(theirs):  # the nth may have been corrected to show the nth pin
            for reference, index in zip(ours, theirs, strict=True):
                self._pair([reference], [index], self._text, self._holds)
        self._pair_corrected(ours, theirs)
        self._pair(ours, theirs, self._numbers)
        # Corrected by hand, and moved again. If the pin's text has not moved, the author chose other lines.
        self._pair(ours, theirs, self._shape, lambda _, pin: self.matcher.has_left(pin))

    def _pair_moved_between_chapters(self, ours: list[Reference]) -> None:
        theirs = list(self.free)
        self._pair(ours, theirs, self._numbers, self._holds)
        self._pair_corrected(ours, theirs)
        self._pair(ours, theirs, self._numbers)

    def _pair_corrected(self, ours: list[Reference], theirs: list[int]) -> None:
        """A quote whose numbers are still those of a free pin was not corrected: it has slid."""
        while True:
            numbers = {self.free[index].lines for index in theirs if index in self.free}
            retyped = [reference for reference in ours if reference.spell() not in numbers]
            if not self._pair(retyped, theirs, self._text, self._holds):
                return

    def _share(self, ours: list[Reference]) -> None:
        """A second quote of the very same lines needs no pin of its own."""
        by_numbers = {reference.spell(): pin for reference, pin in self.paired.items()}
        by_numbers |= {pin.lines: pin for pin in self.paired.values()}
        for reference in self._waiting(ours):
            if pin := by_numbers.get(reference.spell()):
                self.paired[reference] = pin

    def _pair(
        self,
        ours: list[Reference],
        theirs: list[int],
        key: Callable[[Reference | Pin], Hashable],
        suits: Callable[[Reference, Pin], bool] = lambda _, __: True,
    ) -> bool:
        """Give each waiting quote the first free pin that has the same key, and suits it."""
        candidates: dict[Hashable, list[int]] = defaultdict(list)
        for index in filter(self.free.__contains__, theirs):
            candidates[key(self.free[index])].append(index)
        before = len(self.paired)
        for reference in self._waiting(ours):
            for index in candidates.get(key(reference), []):
                if index in self.free and suits(reference, self.free[index]):
                    self.paired[reference] = self.free.pop(index)
                    break
        return len(self.paired) > before

    def _waiting(self, references: list[Reference]) -> list[Reference]:
        return [reference for reference in references if reference not in self.paired]

    def _holds(self, reference: Reference, pin: Pin) -> bool:
        same_text = self._text(reference) == self._text(pin)
        return same_text and self.matcher.match(reference, pin).state is State.PASSED

    def _numbers(self, item: Reference | Pin) -> str:
        return item.lines if isinstance(item, Pin) else item.spell()

    def _text(self, item: Reference | Pin) -> tuple[str, ...] | None:
        pin = item if isinstance(item, Pin) else self.matcher.now(item)
        return pin.flat_text if pin else None

    def _shape(self, item: Reference | Pin) -> tuple[int | None, ...]:
        """The length of each range, with None for one that runs to the end."""
        if isinstance(item, Reference):
            return tuple(part.last and part.last - part.first + 1 for part in item.ranges)
        parts = zip(item.lines.split(","), item.passages, strict=False)
        return tuple(
            None if typed.endswith(("-", ":", ":-1")) else len(passage.text) for typed, passage in parts
        )
