"""What `accept` may do to the lock, and what it must wait for."""

from msgspec.structs import replace

from bendbook.model.checks import Check, Remedy, State, Subject, Topic
from bendbook.model.checksums import Value, difference
from bendbook.model.problems import Place
from bendbook.model.stored import Key
from bendbook.model.verdict import Verdict
from bendbook.text.plain import with_detail

REREAD = "reread the prose about it, then run `bendbook accept`"
_OF_A_CASE = (Topic.RUN, Topic.STDOUT, Topic.FILES, Topic.PIN)


def lock_remedy(key: Key, old: Value | None, new: Value | None, why: str = "no longer used") -> Remedy:
    if new is None:
        return Remedy("accept", f"{key}: {why}, dropped ({old})")
    change = f"{old} → {new}" if old else f"new, {new}"
    return Remedy("accept", with_detail(f"{key}: {change}", difference(old, new)), new)


def unused_entries(verdict: Verdict) -> list[Check]:
    """Each part of the lock that no check answers for. One that may still be wanted has no remedy."""
    entries = [check.subject.entry for check in verdict.checks]
    keys, pins = {entry for entry in entries if isinstance(entry, Key)}, set(map(id, entries))
    # A directive that cannot be read or answered hides what it uses.
    unread = any(check.subject.topic in (Topic.BOOK, Topic.DIRECTIVE) for check in verdict.checks)
    place, checks = Place(verdict.book.settings.lock_path.name), []
    for key, value in verdict.lock.values.items():
        if key not in keys:
            remedy = None if unread else lock_remedy(key, value, None)
            checks.append(Check(place, Subject(Topic.BOOK, entry=key), State.UNUSED, remedy=remedy))
    for pin in verdict.lock.pins:
        if id(pin) not in pins:
            said = f'{pin.chapter}: {pin.argument}="{pin.lines}" of {pin.source}: no longer quoted, dropped'
            remedy = None if unread or pin.chapter in verdict.stored.set_aside else Remedy("accept", said)
            checks.append(Check(place, Subject(Topic.PIN, entry=pin), State.UNUSED, remedy=remedy))
    return checks


def unless_blocked(check: Check, verdict: Verdict) -> Check:
    """Nothing is accepted beside a fault of the same directive or case, nor beside a range that has moved."""
    subject = check.subject
    if check.remedy is None or check.remedy.command != "accept":
        return check
    others = verdict.about(subject.use) if subject.use else []
    if subject.case:
        others += verdict.about(subject.case, *_OF_A_CASE)
    if subject.topic is Topic.STDOUT and check.state is State.PASSED:  # it passes by way of its fence
        others += verdict.about(subject.case, Topic.FENCE)
    for other in others:
        if other.state in (State.FAILED, State.MOVED):
            return replace(check, remedy=None, advice=f"first mend the other problem, at {other.place}")
    return check
