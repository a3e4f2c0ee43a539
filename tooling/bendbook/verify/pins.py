"""Does each quote by line number still show the text that was accepted?"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from bendbook.model.book import Book, Reference, path_key
from bendbook.model.problems import BookError, Problem
from bendbook.model.ranges import Range, Ranges, fits, parse_ranges, spell
from bendbook.model.stored import Pin
from bendbook.model.text import abridge, diff
from bendbook.verify.locate import locate, passage_at

State = Literal["holds", "new", "changed", "moved", "ambiguous", "invalid"]
Texts = tuple[tuple[str, ...], ...]


class Finding(Struct, frozen=True, eq=False):
    reference: Reference
    state: State
    now: Pin | None  # what accepting it would record; None for a range past the end
    pin: Pin | None = None
    targets: tuple[Ranges, ...] = ()  # where the text went; several if it is ambiguous
    edited: bool = False

    def problem(self) -> Problem | None:
        reference = self.reference
        place, quote = (
            reference.use.place,
            f'{reference.argument}="{spell(reference.ranges)}" of `{reference.source}`',
        )
        here = f"`bendbook accept --here {place}`"
        if self.state == "new":
            return Problem(place, f"{quote} is not accepted yet; run `bendbook accept`", kind="unaccepted")
        if self.state == "changed":
            message = f"{quote} has changed; reread the prose about it, then run `bendbook accept`"
            return Problem(place, message, self.difference(), "changed")
        if self.state == "moved":
            edited = ", and was edited" if self.edited else ""
            message = (
                f"{quote} no longer shows the accepted text, which has moved to {spell(self.targets[0])}"
                f"{edited}; run `bendbook fix` (or, to keep these numbers, {here})"
            )
            return Problem(place, message, self.difference(), "moved")
        if self.state == "ambiguous":
            choices = " and ".join(map(spell, self.targets[:5]))
            message = f"{quote} has moved, and matches {choices} equally; correct it by hand, or run {here}"
            return Problem(place, message, self.difference(), "moved")
        return None

    def difference(self) -> str:
        if self.now is None:
            return ""
        found = "\n…\n".join("\n".join(text) for text in _texts(self.now))
        if self.pin is None:
            return abridge(found)
        return diff("\n…\n".join("\n".join(text) for text in _texts(self.pin)), found, "accepted", "now")


def _texts(pin: Pin) -> Texts:
    return tuple(passage.text for passage in pin.passages)


def check_pins(book: Book, pins: Sequence[Pin]) -> list[Finding]:
    references = book.references
    groups: dict[tuple[str, str], tuple[list[Reference], list[Pin]]] = defaultdict(lambda: ([], []))
    for reference in references:
        groups[path_key(reference.source), reference.argument][0].append(reference)
    for pin in pins:
        groups[path_key(pin.source), pin.argument][1].append(pin)
    findings: dict[Reference, Finding] = {}
    quoted: dict[object, Finding] = {}
    for (_, argument), (ours, theirs) in sorted(groups.items(), key=lambda group: group[0][1] != "lines"):
        for finding in (
            _Matching(ours, theirs, list(book.sources[ours[0].source].lines)).findings() if ours else ()
        ):
            if argument == "lines":
                quoted[finding.reference.use] = finding
            elif finding.state == "ambiguous" and finding.reference.use in quoted:
                finding = _within(finding, quoted[finding.reference.use])
            findings[finding.reference] = finding
    return [findings[reference] for reference in references]


def _within(highlight: Finding, quote: Finding) -> Finding:
    """Of several matches for a highlighted line, only those inside its own quote count."""
    outer = quote.targets[0] if quote.state == "moved" else quote.reference.ranges

    def inside(part: Range) -> bool:
        return any(around.first <= part.first <= (around.last or part.first) for around in outer)

    targets = tuple(target for target in highlight.targets if all(map(inside, target)))
    if len(targets) != 1:
        return highlight
    return Finding(highlight.reference, "moved", highlight.now, highlight.pin, targets, highlight.edited)


class _Matching:
    """Pairs the quotes of one file with its pins.

    Text alone would not do: after an insertion, a quote can slide onto the text of its neighbour's pin.
    """

    def __init__(self, references: list[Reference], pins: list[Pin], lines: list[str]) -> None:
        self.lines = [line.rstrip(" \t") for line in lines]  # editors strip these on saving
        self.pins = pins
        self.now = {reference: self._pin_of(reference) for reference in references}
        self.waiting = list(references)
        self.free = dict(enumerate(pins))
        self.paired: dict[Reference, Pin] = {}

    def _pin_of(self, reference: Reference) -> Pin | None:
        if not fits(reference.ranges, len(self.lines)):
            return None
        passages = tuple(passage_at(self.lines, part.numbers(len(self.lines))) for part in reference.ranges)
        argument: Literal["lines", "highlight"] = "lines" if reference.argument == "lines" else "highlight"
        return Pin(reference.source, reference.use.place.file, spell(reference.ranges), passages, argument)

    def findings(self) -> list[Finding]:
        for anywhere in (False, True):  # a chapter may have been renamed, or a quote moved to another
            self._pair(anywhere, lambda ref, pin: self._same_lines(ref, pin) and self._same_text(ref, pin))
            if not anywhere:
                self._pair_by_position()
            while self._pair(anywhere, self._corrected_by_hand):
                pass
            self._pair(anywhere, self._same_lines)
        accepted = [ref for ref in self.waiting if any(self._same_text(ref, pin) for pin in self.pins)]
        self.waiting = [reference for reference in self.waiting if reference not in accepted]
        self._pair(False, self._moved_again)
        return [self._judge(reference, reference in accepted) for reference in self.now]

    def _pair(self, anywhere: bool, suits: Callable[[Reference, Pin], bool]) -> bool:
        before = len(self.waiting)
        for reference in list(self.waiting):
            for index, pin in self.free.items():
                if (anywhere or pin.chapter == reference.use.place.file) and suits(reference, pin):
                    self._take(reference, index)
                    break
        return len(self.waiting) < before

    def _take(self, reference: Reference, index: int) -> None:
        self.paired[reference] = self.free.pop(index)
        self.waiting.remove(reference)

    def _pair_by_position(self) -> None:
        """Where a chapter has as many quotes as pins, the nth quote may show the nth pin's text."""
        for chapter in {reference.use.place.file for reference in self.waiting}:
            ours = [reference for reference in self.now if reference.use.place.file == chapter]
            theirs = [index for index, pin in enumerate(self.pins) if pin.chapter == chapter]
            for reference, index in zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ():
                if (
                    reference in self.waiting
                    and index in self.free
                    and self._same_text(reference, self.free[index])
                ):
                    self._take(reference, index)

    def _same_lines(self, reference: Reference, pin: Pin) -> bool:
        return pin.lines == spell(reference.ranges)

    def _same_text(self, reference: Reference, pin: Pin) -> bool:
        now = self.now[reference]
        return now is not None and sum(_texts(now), ()) == sum(_texts(pin), ())

    def _corrected_by_hand(self, reference: Reference, pin: Pin) -> bool:
        rivals = (other for other in self.free.values() if other.chapter == pin.chapter)
        return self._same_text(reference, pin) and not any(
            self._same_lines(reference, other) for other in rivals
        )

    def _moved_again(self, reference: Reference, pin: Pin) -> bool:
        """A range corrected by hand no longer has its pin's numbers. But if the pin's text is still at
        those numbers, nothing has moved, and the author has chosen to quote something else."""
        try:
            pinned = parse_ranges(pin.lines)
        except BookError:
            return False
        sizes = [
            [part.last and part.last - part.first for part in side] for side in (pinned, reference.ranges)
        ]
        if sizes[0] != sizes[1] or len(pinned) != len(pin.passages):
            return False
        targets = self._targets(pin, pinned)
        return bool(targets) and pinned not in targets

    def _targets(self, pin: Pin, ranges: Ranges) -> list[Ranges]:
        """Where the pin's text is now, written like `ranges`."""
        if len(ranges) != len(pin.passages):
            return []
        choices = []
        for part, passage in zip(ranges, pin.passages, strict=True):
            current = part.numbers(len(self.lines)) if fits((part,), len(self.lines)) else None
            found = locate(passage, self.lines, current)
            choices.append([Range(numbers.start, part.last and numbers.stop - 1) for numbers in found])
        if not any(choices):
            return []
        choices = [found or [part] for found, part in zip(choices, ranges, strict=True)]
        rivals = max(map(len, choices))
        return [
            tuple(sorted((found[min(i, len(found) - 1)] for found in choices), key=lambda r: r.first))
            for i in range(rivals)
        ]

    def _judge(self, reference: Reference, accepted: bool) -> Finding:
        now, pin = self.now[reference], self.paired.get(reference)
        if accepted or (pin and self._same_text(reference, pin)):
            return Finding(reference, "holds", now, pin)
        targets = self._targets(pin, reference.ranges) if pin else []
        if pin is None or not targets or reference.ranges in targets:
            return Finding(reference, "invalid" if now is None else "changed" if pin else "new", now, pin)
        there = self._pin_of(Reference(reference.use, reference.source, reference.argument, targets[0]))
        edited = there is None or _texts(there) != _texts(pin)
        return Finding(
            reference, "moved" if len(targets) == 1 else "ambiguous", now, pin, tuple(targets), edited
        )
