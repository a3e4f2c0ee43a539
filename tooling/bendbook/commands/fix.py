"""`bendbook fix`: follow moved text, rewriting line numbers and nothing else."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.directives import Numbers
from bendbook.model.problems import Problem, in_order
from bendbook.model.ranges import Range, Ranges, spell
from bendbook.model.settings import Settings
from bendbook.model.stored import Pin
from bendbook.pipeline import pins_of
from bendbook.store.chapters import Edit, rewrite
from bendbook.store.files import editing
from bendbook.store.lock import read_lock, write_lock
from bendbook.text.words import count
from bendbook.verify.findings import Finding, State


def fix(settings: Settings, chapters: Sequence[Path], say: Callable[[str], None]) -> tuple[Problem, ...]:
    with editing(settings.root):
        lock = read_lock(settings.lock_path)
        book, findings = pins_of(settings, chapters, lock)
        edits: dict[str, list[Edit]] = defaultdict(list)
        moved: dict[Finding, Pin] = {}
        texts = {chapter.name: chapter.text for chapter in book.chapters}
        moves, unwritable = [], []
        for finding in findings:
            reference, place = finding.reference, finding.reference.use.place
            numbers = next((n for n in reference.use.numbers if n.argument == reference.argument), None)
            if finding.state is not State.MOVED or finding.pin is None:
                continue
            target = finding.targets[0]
            if numbers is None:
                message = (
                    f"these line numbers are computed, so they cannot be rewritten; make them {spell(target)}"
                )
                unwritable.append(Problem(place, message))
                continue
            typed = texts[place.file][numbers.start : numbers.end]
            new = reference.spell(target)[1:] if reference.from_end else _respell(typed, numbers, target)
            edits[place.file].append(Edit(numbers.start, numbers.end, new))
            if finding.there and not finding.edited:
                moved[finding] = finding.there
            else:
                moved[finding] = replace(finding.pin, lines=reference.spell(target), chapter=place.file)
            edited = " (also edited: reread it, then run `bendbook accept`)" if finding.edited else ""
            moves.append(
                f"{place}: {reference.source} {reference.spell()} → {reference.spell(target)}{edited}"
            )
        # Chapters first: a lock with the old numbers still verifies them, as ranges corrected by hand.
        for chapter in book.chapters:
            if chapter.name in edits:
                rewrite(settings.root / chapter.name, chapter, edits[chapter.name])
        if edits:
            lock = replace(lock, pins=_with_moved(lock.pins, findings, moved))
            write_lock(settings.lock_path, lock)
            book, findings = pins_of(settings, chapters, lock)

    for move in moves:
        say(move)
    say(f"{count(len(moves), 'range')} rewritten" if moves else "No quote needs new line numbers.")
    for finding in findings:
        if finding.state is State.CHANGED and not moves:
            say(f"{finding.reference.use.place}: changed in place; reread it, then run `bendbook accept`")
    ambiguous = (finding.problem() for finding in findings if finding.state is State.AMBIGUOUS)
    return in_order([*book.problems, *unwritable, *filter(None, ambiguous)])


def _with_moved(pins: Sequence[Pin], findings: list[Finding], moved: dict[Finding, Pin]) -> tuple[Pin, ...]:
    claimed = {id(finding.pin) for finding in findings}
    kept = [moved.get(finding, finding.pin) for finding in findings if finding.pin]
    return (*filter(None, kept), *(pin for pin in pins if id(pin) not in claimed))


def _respell(typed: str, numbers: Numbers, target: Ranges) -> str:
    """New numbers in the author's own spacing and punctuation."""
    quote = typed[0] if typed[0] in "\"'" else ""
    separator = "-" if numbers.spelling == "directive" else ":"
    parts = zip(typed.strip(quote).split(","), target, strict=True)
    text = ",".join(_respell_part(part, new, separator) for part, new in parts)
    bare_number_became_range = numbers.spelling == "directive" and not quote and not text.isdigit()
    quote = '"' if bare_number_became_range else quote
    return quote + text + quote


def _respell_part(typed: str, new: Range, separator: str) -> str:
    pieces = re.split(r"([0-9]+)", typed)
    if len(pieces) == 5:
        pieces[1], pieces[3] = str(new.first), str(new.last)
    elif pieces[0].strip(" L"):  # open at the start, as in ":9"
        pieces[0], pieces[1] = (str(new.first) if new.first > 1 else "") + pieces[0], str(new.last)
    else:
        pieces[1] = str(new.first) + ("" if new.last in (None, new.first) else f"{separator}{new.last}")
    return "".join(pieces)
