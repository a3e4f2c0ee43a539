"""Lining old lines up with new ones, where some have been edited, added or removed."""

import re
from collections.abc import Sequence
from functools import lru_cache

# Scores. A blank line or a lone brace is weak evidence, since any file has many.
SAME, SAME_BUT_TRIVIAL, DIFFERENT, GAP = 20, 4, -3, -4
SKIPPED = -1  # a new line between a passage and its old neighbours


@lru_cache(maxsize=2**16)
def words_of(line: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", line))


def worth(lines: Sequence[str]) -> int:
    """Their score against themselves."""
    return sum(SAME if words_of(line) else SAME_BUT_TRIVIAL for line in lines)


def likeness(old: str, new: str) -> int:
    ours, theirs = words_of(old), words_of(new)
    if ours == theirs and old.strip() == new.strip():
        return SAME if ours else SAME_BUT_TRIVIAL
    if ours.isdisjoint(theirs):
        return DIFFERENT
    share = len(ours & theirs) / len(ours | theirs)
    return int(share * (SAME - 2)) if share >= 0.3 else DIFFERENT + 1


def agreement(old: Sequence[str], new: Sequence[str]) -> int:
    """How much of `old` stands at the start of `new`, in order."""
    previous = [SKIPPED * skipped for skipped in range(len(new) + 1)]
    for line in old:
        row = [0]
        for j, other in enumerate(new):
            row.append(max(previous[j] + max(0, likeness(line, other)), previous[j + 1], row[j] + SKIPPED))
        previous = row
    return max(previous)


def fit(old: Sequence[str], part: range, new: Sequence[str]) -> tuple[int, range]:
    """The best score of `old` anywhere in `new` (Sellers' method), and where its lines `part` come to lie.

    That range is empty if they have been deleted.
    """
    scores = [[0] * (len(new) + 1)]
    for line in old:
        previous, row = scores[-1], [scores[-1][0] + GAP]
        for j, other in enumerate(new):
            row.append(max(previous[j] + likeness(line, other), previous[j + 1] + GAP, row[j] + GAP))
        scores.append(row)
    best = max(scores[-1])
    i, j = len(old), scores[-1].index(best)
    matched, gap = [], 0
    while i and j:
        if i >= part.stop:
            gap = j
        if scores[i][j] == scores[i - 1][j - 1] + likeness(old[i - 1], new[j - 1]):
            if i - 1 in part:
                matched.append(j - 1)
            i, j = i - 1, j - 1
        elif scores[i][j] == scores[i - 1][j] + GAP:
            i -= 1
        else:
            j -= 1
    return best, range(matched[-1], matched[0] + 1) if matched else range(gap, gap)
