"""What `accept` and `fix` have in common: show the remedies whole, then apply all of them or none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from pathlib import Path

from click import echo

from bendbook.model.book import Timing
from bendbook.model.checks import Check, Edit, Remedy, Topic
from bendbook.model.checksums import Value
from bendbook.model.problems import BookError, Place
from bendbook.model.stored import Key, Lock, Pin
from bendbook.model.verdict import Verdict
from bendbook.pipeline import planned, verify
from bendbook.store.files import decode, edited, read_bytes, save_all
from bendbook.store.lock import encode_lock, lock_data


def apply_remedies(
    verdict: Verdict, chosen: Collection[Check], *, quietly: bool = False, new_lock: bool = False
) -> None:
    """`new_lock` says that the verdict rests on another lock than the file holds."""
    settings, book = verdict.book.settings, verdict.book
    remedies = {check: check.remedy for check in chosen if check.remedy}
    edits: dict[str, list[Edit]] = defaultdict(list)
    for check, remedy in remedies.items():
        if not quietly:
            echo(remedy.description)
        if remedy.edits:
            known = edits[remedy.file or check.place.file]
            known += (edit for edit in remedy.edits if edit not in known)
    # Chapters first: after a kill, a lock with the old numbers still verifies them, as corrected by hand.
    files = []
    for name, own in edits.items():
        if any(one.end > other.start or one.start == other.start for one, other in pairwise(sorted(own))):
            raise BookError(
                "would be rewritten in two ways at one place, so nothing was changed", Place(name)
            )
        data = read_bytes(settings.root / name, name)
        if decode(data, name) != book.text_of(name):
            raise _saved_meanwhile(name)
        files.append((settings.root / name, edited(data, book.text_of(name), own), name))
    if new_lock or any(check.subject.topic is not Topic.FENCE for check in remedies):
        if lock_data(settings.lock_path) != verdict.stored.lock_data:
            raise _saved_meanwhile(settings.lock_path.name)
        files.append(
            (settings.lock_path, encode_lock(_lock_after(verdict, remedies)), settings.lock_path.name)
        )
    save_all(files)


def _saved_meanwhile(name: str) -> BookError:
    return BookError(
        "was saved while it was being read, so nothing was changed; run the command again", Place(name)
    )


def _lock_after(verdict: Verdict, remedies: Mapping[Check, Remedy]) -> Lock:
    """Every pin has a check, and the checks come in the order of their quotes."""
    values, pins = dict(verdict.lock.values), {}
    for check in verdict.checks:
        old = check.subject.entry
        new = remedies[check].entry if check in remedies else old
        if isinstance(new, Pin):
            pins[id(new)] = new  # two quotes may share one
        elif isinstance(old, Key) and isinstance(new, Value):
            values[old] = new
        elif isinstance(old, Key) and new is None:
            values.pop(old, None)
    return Lock(values, tuple(pins.values()))


def checked_again(verdict: Verdict, chapters: Iterable[Path]) -> Verdict:
    """The book as it now stands, with the same measurements."""
    return verify(planned(verdict.book.settings, chapters, Timing.NOTHING), verdict.measured, verdict.machine)
