"""Where a pinned passage is now, in a file that has been edited since."""

import re

from bendbook.model.stored import Passage

CONTEXT_LINES = 3
MAX_ALIGNMENT_CELLS = 4_000_000

# Alignment scores, in tenths. A blank line or a lone brace is weak evidence, since any file has many.
SAME, SAME_BUT_TRIVIAL, DIFFERENT, GAP = 20, 4, -3, -4
NEEDED_SHARE = 0.25  # of the score that the untouched passage and its neighbours would get


def passage_at(lines: list[str], numbers: range) -> Passage:
    start, end = numbers.start - 1, numbers.stop - 1
    above, below = lines[max(0, start - CONTEXT_LINES) : start], lines[end : end + CONTEXT_LINES]
    return Passage(tuple(lines[start:end]), tuple(above), tuple(below))


def locate(passage: Passage, lines: list[str], current: range | None) -> list[range]:
    """The line numbers of each equally good match: none if it is gone, several if it is ambiguous.

    `current` is what the chapter says now. It wins a tie.
    """
    text, size = list(passage.text), len(passage.text)
    exact = [range(i + 1, i + size + 1) for i in range(len(lines)) if lines[i : i + size] == text]
    if current in exact:
        return [current]
    if exact and not (current and _edited_in_place(passage, lines, current)):
        return exact
    found = _align(passage, lines)
    return [current] if current in found else found


def _edited_in_place(passage: Passage, lines: list[str], current: range) -> bool:
    """Its neighbours stand where they stood, so a copy of the old text elsewhere is not where it went."""
    here = passage_at(lines, current)
    telling = any(re.search(r"\w", line) for line in passage.above + passage.below)
    return telling and (here.above, here.below) == (passage.above, passage.below)


def _align(passage: Passage, lines: list[str]) -> list[range]:
    """Fit the passage and its neighbours into the file by edit distance over lines (Sellers' method)."""
    old = [*passage.above, *passage.text, *passage.below]
    if len(old) * len(lines) > MAX_ALIGNMENT_CELLS:
        return _align_ends(passage, lines)
    old_words, new_words = ([_words(line) for line in side] for side in (old, lines))
    scores = [[0] * (len(lines) + 1)]
    for words in old_words:
        above, row = scores[-1], [scores[-1][0] + GAP]
        for j, other in enumerate(new_words):
            row.append(max(above[j] + _likeness(words, other), above[j + 1] + GAP, row[j] + GAP))
        scores.append(row)
    best = max(scores[-1])
    if best <= NEEDED_SHARE * sum(_likeness(words, words) for words in old_words):
        return []
    quoted = range(len(passage.above), len(passage.above) + len(passage.text))
    found: list[range] = []
    for end in (j for j, score in enumerate(scores[-1]) if score == best):
        i, j, matched = len(old), end, []
        while i and j:
            if scores[i][j] == scores[i - 1][j - 1] + _likeness(old_words[i - 1], new_words[j - 1]):
                matched += [j] if i - 1 in quoted else []
                i, j = i - 1, j - 1
            elif scores[i][j] == scores[i - 1][j] + GAP:
                i -= 1
            else:
                j -= 1
        if matched and not (found and matched[-1] in found[-1]):
            found.append(range(matched[-1], matched[0] + 1))
    return found


def _align_ends(passage: Passage, lines: list[str]) -> list[range]:
    """For a passage too long to align whole: find its two ends."""
    size = MAX_ALIGNMENT_CELLS // (2 * len(lines)) - 2 * CONTEXT_LINES
    if size < 1:
        return []
    heads = _align(Passage(passage.text[:size], above=passage.above), lines)
    tails = _align(Passage(passage.text[-size:], below=passage.below), lines)
    return [range(head.start, tail.stop) for head in heads for tail in tails if head.start < tail.stop]


def _words(line: str) -> tuple[str, frozenset[str]]:
    return line.strip(), frozenset(re.findall(r"\w+", line))


def _likeness(old: tuple[str, frozenset[str]], new: tuple[str, frozenset[str]]) -> int:
    if old[0] == new[0]:
        return SAME if old[1] else SAME_BUT_TRIVIAL
    if old[1].isdisjoint(new[1]):
        return DIFFERENT
    share = len(old[1] & new[1]) / len(old[1] | new[1])
    return int(share * (SAME - 2)) if share >= 0.3 else DIFFERENT + 1
