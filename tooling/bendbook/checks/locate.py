"""Where a pinned passage is now, in a file that may have been edited since.

A passage is known by its text, by the lines around it, and by which of the file's copies of that text it
was. One that has a twin is followed only while the lines around it are intact. Ranges are of indices, from 0.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product

from msgspec import Struct

from bendbook.checks.alignment import SAME, agreement, fit, words_of, worth
from bendbook.model.stored import Passage

CONTEXT_SIZES = (3, 6, 12)  # the first that tells a passage from its copies is used
NEEDED_SHARE = 0.25  # of the score that untouched lines would get
TWIN_SHARE = 0.6  # the same, for a passage with a twin to be taken not to have moved
RIVAL_SHARE = 0.8  # the same, for other lines to have taken the place of a passage whose text is still there
CLEAR_LEAD = 0.15  # the share by which one place must beat another for that to count
REACH = 8  # so many new lines may stand between a passage and its old neighbours
TWIN_REACH = 2  # a longer insertion beside a passage looks like a deletion up to its twin
DISTINCTIVE = 3 * SAME  # the worth of a text that can be recognised without its surroundings

# These bound the work for one passage, so that the whole is linear in the file and its quotes.
MOST_CANDIDATES = 8
MOST_OCCURRENCES = 24  # of a line or word that is still a clue
END_LINES = 20  # a passage of more than twice as many is found by its two ends
MARGINS = (12, 1)  # in a wide window an exact copy hides an edited passage nearby, so a narrow one is tried

Lines = tuple[str, ...]


class Location(Struct, frozen=True):
    """No places: the passage is gone. Not `sure`: the text at these places may be another passage."""

    places: tuple[range, ...] = ()
    sure: bool = False


class File:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = tuple(line.rstrip(" \t") for line in lines)  # editors strip these on saving
        self._occurrences: dict[str, list[int]] = defaultdict(list)  # of each line, and of each word
        for at, line in enumerate(self.lines):
            for key in {line.strip(), *words_of(line)}:
                self._occurrences[key].append(at)

    def passage(self, place: range) -> Passage:
        """What a pin keeps of these lines."""
        text = self.lines[place.start : place.stop]
        copies = self._copies(text)
        copy = f"{copies.index(place) + 1} of {len(copies)}"
        for size in CONTEXT_SIZES:
            passage = Passage(text, *self._around(place, size, size), copy)
            if sum(self._is_intact(passage, other) for other in copies) == 1:
                break
        return passage

    def locate(self, passage: Passage, current: range, *, retyped: bool) -> Location:
        """`current` is what the chapter says now; `retyped`, that its author has changed that by hand."""
        if not passage.text:
            return Location()
        copies = self._copies(passage.text)
        intact = [place for place in copies if self._is_intact(passage, place)]
        has_twin = passage.count != 1 or len(copies) > 1  # or may have had, if they were not counted
        had_twin = passage.count > 1
        same_in_order = copies[passage.ordinal - 1] if copies and len(copies) >= passage.count else None
        told_apart = CONTEXT_SIZES[-1] not in (len(passage.above), len(passage.below))
        if same_in_order in intact and len(copies) == passage.count:
            return Location((same_in_order,), sure=True)
        if current in intact and (retyped or not had_twin or (told_apart and len(intact) == 1)):
            return Location((current,), sure=True)
        if current in copies and not has_twin:
            return Location((current,), sure=True)

        nearest = sorted(copies, key=lambda place: abs(place.start - current.start))[:MOST_CANDIDATES]
        edits = self._edits(passage, current, copies)
        shares = {place: self._share(passage, place) for place in nearest + edits}
        if intact:
            rivals = [place for place in shares if shares[place] >= RIVAL_SHARE and place not in intact]
            return Location(tuple(intact), told_apart and len(intact) == 1 and not rivals)

        best = max((shares[place] for place in nearest), default=0)
        remains = [self.lines[edit.start : edit.stop] for edit in edits if shares[edit] > best]
        if copies:
            edits = [edit for edit in edits if shares[edit] >= max(RIVAL_SHARE, best + CLEAR_LEAD)]
        if current in edits:
            return Location((current,), sure=True)
        if any(edits):
            sure = len(edits) == 1 and (not has_twin or self._is_intact(passage, edits[0]))
            return Location(tuple(edits), sure)
        if current in copies and shares[current] > best - CLEAR_LEAD:
            kept_its_place = current == same_in_order and shares[current] == best > TWIN_SHARE
            if retyped or (kept_its_place and not remains) or not (had_twin or edits):
                return Location((current,), sure=True)
        return Location(tuple(copies), not has_twin and _is_recognised(passage, best, remains))

    def _copies(self, text: Lines) -> list[range]:
        starts = [self._occurrences[line.strip()] for line in text]
        rarest = min(range(len(text)), key=lambda offset: len(starts[offset]))
        places = (range(at - rarest, at - rarest + len(text)) for at in starts[rarest] if at >= rarest)
        return [place for place in places if self.lines[place.start : place.stop] == text]

    def _around(self, place: range, above: int, below: int) -> tuple[Lines, Lines]:
        before = self.lines[max(0, place.start - above) : place.start]
        return before, self.lines[place.stop : place.stop + below]

    def _is_intact(self, passage: Passage, place: range) -> bool:
        return self._around(place, len(passage.above), len(passage.below)) == (passage.above, passage.below)

    def _share(self, passage: Passage, place: range) -> float:
        """How much of the passage's old surroundings stands around this place."""
        reach = REACH if passage.count < 2 else TWIN_REACH
        above, below = self._around(place, len(passage.above) + reach, len(passage.below) + reach)
        score = agreement(passage.above[::-1], above[::-1]) + agreement(passage.below, below)
        return score / (worth(passage.above + passage.below) or 1)

    def _edits(self, passage: Passage, current: range, copies: list[range]) -> list[range]:
        """The places that fit the passage and its neighbours best, apart from exact copies of it."""
        if len(passage.text) > 2 * END_LINES:
            heads = self._fits(passage.above, passage.text[:END_LINES], (), current.start)
            tails = self._fits((), passage.text[-END_LINES:], passage.below, current.stop - END_LINES)
            if not heads or not tails:
                return []
            head, tail = (max(ends, key=ends.__getitem__) for ends in (heads, tails))
            fits = {range(head.start, tail.stop): 1} if head.start < tail.stop else {}
        else:
            fits = self._fits(passage.above, passage.text, passage.below, current.start)
        scores = {place: score for place, score in fits.items() if place not in copies}
        leaders = [place for place, score in scores.items() if score == max(scores.values())]
        edits = sorted(filter(None, leaders), key=lambda place: place.start) or leaders[:1]
        return [edit for edit in edits if not any(_overlap(edit, copy) for copy in copies)]

    def _fits(self, above: Lines, text: Lines, below: Lines, start: int) -> dict[range, int]:
        """Align around `start`, and around each place to which the rarer lines and words point."""
        old = above + text + below
        votes = Counter(at - offset for offset, line in enumerate(old) for at in self._clues(line))
        tops = [at for at, number in votes.most_common(MOST_CANDIDATES) if 3 * number >= max(votes.values())]
        found = {}
        for top, margin in product(dict.fromkeys([*tops, start - len(above)]), MARGINS):
            first = max(0, top - margin)
            window = self.lines[first : max(0, top + len(old) + margin)]
            score, place = fit(old, range(len(above), len(above) + len(text)), window)
            if score > NEEDED_SHARE * worth(old):
                found[range(first + place.start, first + place.stop)] = score
        return found

    def _clues(self, line: str) -> list[int]:
        found = (self._occurrences[key] for key in (line.strip(), *sorted(words_of(line))))
        rarest = min(filter(None, found), key=len, default=[])
        return rarest if len(rarest) <= MOST_OCCURRENCES else []


def _is_recognised(passage: Passage, share: float, remains: list[Lines]) -> bool:
    """Whether the one copy of a passage's text is the passage. `remains` fit its old surroundings better."""
    if worth(passage.text) >= DISTINCTIVE:
        return not any(words_of(line) and line in passage.text for lines in remains for line in lines)
    return share >= NEEDED_SHARE and not remains


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop
