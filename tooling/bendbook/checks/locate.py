"""Where a pinned passage is now, in a file that may have been edited since.

A passage is known by its text, by the lines around it, and by which of the file's copies of that text it
was. Ranges here are of indices, from 0.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from bendbook.checks.alignment import MOST_SKIPPED, SAME, agreement, fit, words_of, worth
from bendbook.model.stored import Passage

CONTEXT_SIZES = (3, 6, 12)  # the first that tells a passage from its copies is used
NEEDED_SHARE = 0.25  # of the score that untouched lines would get
TWIN_SHARE = 0.6  # the same, where there is a rival: more than one side must agree
RIVAL_SHARE = 0.8  # the same, to cast doubt on a copy whose surroundings are intact
REPLACED_SHARE = 0.9  # the same, to pass over the one copy of a distinctive text
TWIN_MOST_SKIPPED = 2  # a longer insertion beside a passage looks like a deletion up to its twin
DISTINCTIVE = 3 * SAME  # the worth of a text that can be recognised without its surroundings

# These bound the work for one passage, so that the whole is linear in the file and its quotes.
MOST_CANDIDATES = 8
MOST_OCCURRENCES = 24  # of a line or word that is still a clue
END_LINES = 20  # a passage of more than twice as many is found by its two ends
MARGIN_LINES = 12


class Location(Struct, frozen=True):
    """No places: the passage is gone. Not `sure`: the text at these places may be another passage."""

    places: tuple[range, ...] = ()
    sure: bool = False


class File:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = tuple(line.rstrip(" \t") for line in lines)  # editors strip these on saving
        self._copies: dict[tuple[str, ...], list[range]] = {}

    def text(self, place: range) -> tuple[str, ...]:
        return self.lines[place.start : place.stop]

    def passage(self, place: range) -> Passage:
        """What a pin keeps of these lines."""
        copies = self.copies(self.text(place))
        for size in CONTEXT_SIZES:
            above, below = self._around(place, size, size)
            copy = f"{copies.index(place) + 1} of {len(copies)}"
            passage = Passage(self.text(place), above, below, copy)
            if sum(self._is_intact(passage, other) for other in copies) == 1:
                break
        if len(copies) == 1:
            return passage
        twins = [other for other in self._shortlist(passage, place) if other != place]
        nearest = max((self._context(passage, twin) for twin in twins), default=0)
        return replace(passage, twin=math.ceil(100 * nearest / (_around_worth(passage) or 1)))

    def copies(self, text: tuple[str, ...]) -> list[range]:
        if text not in self._copies:
            starts = [self._by_line.get(line.strip(), []) for line in text]
            rarest = min(range(len(text)), key=lambda offset: len(starts[offset]))
            places = (range(at - rarest, at - rarest + len(text)) for at in starts[rarest] if at >= rarest)
            self._copies[text] = [place for place in places if self.text(place) == text]
        return self._copies[text]

    def locate(self, passage: Passage, current: range, *, retyped: bool) -> Location:
        """`current` is what the chapter says now; `retyped`, that its author has changed that by hand."""
        if not passage.text:
            return Location()
        copies = self.copies(passage.text)
        if intact := [place for place in copies if self._is_intact(passage, place)]:
            return self._among_equals(passage, intact, current, retyped)
        scores = {place: self._context(passage, place) for place in self._shortlist(passage, current)}
        edits = [
            place for place in self._alignments(passage, current) if self._outdoes(passage, place, scores)
        ]
        if current in edits:
            return Location((current,), sure=True)
        if any(edits):
            return Location(tuple(edits), sure=len(edits) == 1)
        if not copies:
            return Location()
        left_a_gap = bool(edits)
        if current in scores and self._is_plausible(passage, current, scores, retyped):
            return Location((current,), sure=retyped or passage.count == 1 or not left_a_gap)
        leaders = [place for place, score in scores.items() if score == max(scores.values())]
        sure = len(leaders) == 1 and self._is_recognised(passage, leaders[0], scores, left_a_gap)
        return Location(tuple(leaders), sure)

    def _among_equals(self, passage: Passage, intact: list[range], current: range, retyped: bool) -> Location:
        """Of several copies with the very same surroundings, only their order can tell which it is."""
        own, had_twins = self._same_in_order(passage), passage.count > 1
        if own in intact:
            return Location((own,), sure=True)
        if current in intact and (retyped or not had_twins):
            return Location((current,), sure=True)
        alone = len(intact) == 1 and passage.twin < 100
        if (
            alone and passage.ordinal is None
        ):  # an older lock does not say whether a twin had such surroundings
            rivals = {*self._shortlist(passage, current), *self._alignments(passage, current)}
            apart = (place for place in rivals if not _overlap(place, intact[0]))
            alone = all(
                self._context(passage, place) < RIVAL_SHARE * _around_worth(passage) for place in apart
            )
        return Location(tuple(intact), sure=alone)

    def _same_in_order(self, passage: Passage) -> range | None:
        copies = self.copies(passage.text)
        return copies[passage.ordinal - 1] if passage.ordinal and len(copies) == passage.count else None

    def _is_plausible(
        self, passage: Passage, current: range, scores: dict[range, int], retyped: bool
    ) -> bool:
        """Whether a quote that still shows its text, in changed surroundings, still shows its passage."""
        if passage.ordinal is None:  # an older lock, whose surroundings may be long out of date
            return scores[current] + SAME // 2 > max(scores.values())
        if scores[current] < max(scores.values()):
            return False
        if retyped or passage.count == 1:
            return retyped or len(scores) == 1
        return self._same_in_order(passage) == current and _is_no_twin(passage, scores[current])

    def _is_recognised(
        self, passage: Passage, place: range, scores: dict[range, int], left_a_gap: bool
    ) -> bool:
        """Whether the copy that agrees best with the old surroundings may be taken for the passage."""
        around, score, copies = _around_worth(passage), scores[place], len(self.copies(passage.text))
        if passage.ordinal is None:  # it may have had a twin, so every old neighbour must still be there
            return score > around - MOST_SKIPPED and not left_a_gap
        if self._is_unmistakable(passage):
            return True
        if left_a_gap or copies < passage.count:
            return False
        if copies == 1:
            return score >= NEEDED_SHARE * around
        if copies == passage.count:
            return self._same_in_order(passage) == place and _is_no_twin(passage, score)
        second = max(other for rival, other in scores.items() if rival != place)
        return _is_no_twin(passage, score) and score - second >= SAME

    def _is_unmistakable(self, passage: Passage) -> bool:
        alone = passage.ordinal is not None and passage.count == len(self.copies(passage.text)) == 1
        return alone and worth(passage.text) >= DISTINCTIVE

    def _outdoes(self, passage: Passage, edit: range, scores: dict[range, int]) -> bool:
        """Whether other lines, or a gap, stand more surely among the old neighbours than any exact copy."""
        if not scores:
            return True
        if any(_overlap(edit, copy) for copy in scores):
            return False
        score = self._context(passage, edit)
        share = REPLACED_SHARE if self._is_unmistakable(passage) else TWIN_SHARE
        convincing = passage.count > 1 or score > share * _around_worth(passage)
        return convincing and score > max(scores.values()) + MOST_SKIPPED

    def _around(self, place: range, above: int, below: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
        before = self.lines[max(0, place.start - above) : place.start]
        return before, self.lines[place.stop : place.stop + below]

    def _is_intact(self, passage: Passage, place: range) -> bool:
        return self._around(place, len(passage.above), len(passage.below)) == (passage.above, passage.below)

    def _context(self, passage: Passage, place: range) -> int:
        reach = MOST_SKIPPED if passage.count == 1 else TWIN_MOST_SKIPPED
        above, below = self._around(place, len(passage.above) + reach, len(passage.below) + reach)
        return agreement(passage.above[::-1], above[::-1]) + agreement(passage.below, below)

    def _shortlist(self, passage: Passage, current: range) -> list[range]:
        copies, neighbours = self.copies(passage.text), {*passage.above, *passage.below}
        favoured = (current, self._same_in_order(passage))

        def promise(place: range) -> tuple[bool, int]:
            above, below = self._around(place, len(passage.above), len(passage.below))
            return place in favoured, len(neighbours.intersection(above + below))

        return sorted(sorted(copies, key=promise)[-MOST_CANDIDATES:], key=lambda place: place.start)

    def _alignments(self, passage: Passage, current: range) -> list[range]:
        """The places that fit the passage and its neighbours best, apart from exact copies of it."""
        if len(passage.text) > 2 * END_LINES:
            heads = self._fits(passage.above, passage.text[:END_LINES], (), current.start)
            tails = self._fits((), passage.text[-END_LINES:], passage.below, current.stop - END_LINES)
            if not heads or not tails:
                return []
            head, tail = (max(ends, key=ends.__getitem__) for ends in (heads, tails))
            return [range(head.start, tail.stop)] if head.start < tail.stop else []
        copies = self.copies(passage.text)
        fits = self._fits(passage.above, passage.text, passage.below, current.start)
        scores = {place: score for place, score in fits.items() if place not in copies}
        leaders = [place for place, score in scores.items() if score == max(scores.values())]
        return sorted(filter(None, leaders), key=lambda place: place.start) or leaders[:1]

    def _fits(
        self, above: tuple[str, ...], text: tuple[str, ...], below: tuple[str, ...], start: int
    ) -> dict[range, int]:
        """Align around `start`, and around each place to which the rarer lines and words point."""
        old = above + text + below
        votes: Counter[int] = Counter()
        for offset, line in enumerate(old):
            votes.update(at - offset for at in self._clues(line))
        tops = [at for at, number in votes.most_common(MOST_CANDIDATES) if 3 * number >= max(votes.values())]
        # In a wide window an exact copy hides an edited passage nearby, so a narrow one is tried too.
        margins = (MARGIN_LINES, 1) if self.copies(text) else (MARGIN_LINES,)
        found = {}
        for top, margin in product(dict.fromkeys([*tops, start - len(above)]), margins):
            first = max(0, top - margin)
            window = self.lines[first : max(0, top + len(old) + margin)]
            score, place = fit(old, range(len(above), len(above) + len(text)), window)
            if score > NEEDED_SHARE * worth(old):
                found[range(first + place.start, first + place.stop)] = score
        return found

    def _clues(self, line: str) -> list[int]:
        found = [
            self._by_line.get(line.strip(), []),
            *(self._by_word.get(w, []) for w in sorted(words_of(line))),
        ]
        rarest = found[0] or min(filter(None, found), key=len, default=[])
        return rarest if len(rarest) <= MOST_OCCURRENCES else []

    @cached_property
    def _by_line(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for at, line in enumerate(self.lines):
            index[line.strip()].append(at)
        return index

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for at, line in enumerate(self.lines):
            for word in words_of(line):
                index[word].append(at)
        return index


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def _around_worth(passage: Passage) -> int:
    return worth(passage.above + passage.below)


def _is_no_twin(passage: Passage, score: int) -> bool:
    """Whether surroundings agree well, and better than those of any twin did."""
    return score > max(TWIN_SHARE, passage.twin / 100) * _around_worth(passage)
