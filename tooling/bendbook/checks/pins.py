"""Does each range of line numbers still show the passage that was accepted for it?"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from bendbook.checks.edits import respell
from bendbook.checks.merging import adopted
from bendbook.checks.pairing import Match, match_pins
from bendbook.checks.remedies import REREAD
from bendbook.model.book import Book, Reference
from bendbook.model.checks import Check, Edit, Remedy, State, Subject, Topic
from bendbook.model.checksums import Value, difference, value_of_lines
from bendbook.model.problems import Place
from bendbook.model.ranges import spell
from bendbook.model.stored import Pin
from bendbook.model.verdict import Verdict
from bendbook.text.plain import with_detail


def check_pins(verdict: Verdict, references: Sequence[Reference], here: Collection[Place]) -> Iterator[Check]:
    """At the places in `here`, the author wants the lines that stand at the numbers, though they moved."""
    pins = [pin for pin in verdict.lock.pins if pin.chapter not in verdict.stored.set_aside]
    unknown = {reference.source for reference in references if reference.text is None}
    for pin in pins:
        if pin.source in unknown:
            yield Check(Place(pin.chapter), Subject(Topic.PIN, entry=pin), State.UNCHECKED)
    known = [reference for reference in references if reference.source not in unknown]
    followed = adopted(pins, known, verdict.stored.gone - unknown, verdict.book.texts)
    stored = {id(new): old for new, old in zip(followed, pins, strict=True)}
    used, matches = set(), match_pins(known, followed)
    confusable = _confusable(matches, followed, stored)
    for match in matches:
        if match in confusable:
            yield _ask(match, confusable[match], stored[id(match.pin)], here)
            continue
        if match.state is State.MOVED and match.now and match.reference.use.place in here:
            match = replace(match, state=State.CHANGED)
        check = _check(match, verdict)
        if (old := stored.get(id(match.pin))) is not match.pin and old:
            said = f"{check.place}: its pin follows {old.source} to {match.reference.source}"
            remedy = Remedy("either", said, match.now) if match.state is State.PASSED else check.remedy
            check = replace(check, subject=replace(check.subject, entry=old), remedy=remedy)
        if match.pin and id(match.pin) in used and check.state is State.PASSED and not check.remedy:
            # A merge may keep this quote, and move or drop the other.
            remedy = Remedy(
                "either",
                f"{check.place}: another quote shows the same lines, and the lock now keeps each apart",
                match.now,
            )
            check = replace(check, remedy=remedy)
        used.add(id(match.pin))
        yield check


def _confusable(
    matches: Sequence[Match], followed: Sequence[Pin], stored: Mapping[int, Pin]
) -> dict[Match, list[Pin]]:
    """Quotes whose numbers could mean either of two pins, after a merge or a rename."""
    alike: dict[tuple[str, ...], list[Match]] = defaultdict(list)
    for match in (match for match in matches if id(match.pin) in stored):
        reference = match.reference
        alike[reference.use.place.file, reference.source, reference.argument, reference.spell()].append(match)
    found: dict[Match, list[Pin]] = {}
    disputed = [pin for pin in followed if pin.disputed]
    for (_, *key), own in alike.items():
        pins = [stored[id(match.pin)] for match in own]
        rivals = [pin for pin in disputed if [pin.source, pin.argument, pin.lines] == key]
        is_unordered = len({(pin.chapter, pin.source) for pin in pins}) > 1
        if any(pin.disputed and pin.lines == key[2] for pin in pins) or (
            is_unordered and len({pin.flat_text for pin in pins}) > 1
        ):
            found |= dict.fromkeys(own, pins + rivals)
    return found


def _ask(match: Match, pins: list[Pin], entry: Pin, here: Collection[Place]) -> Check:
    reference, place = match.reference, match.reference.use.place
    subject = Subject(Topic.PIN, reference.use, None, reference.case, reference.source, entry=entry)
    message = (
        f'different passages were accepted as lines "{reference.spell()}", and this quote could mean either'
    )
    advice = f"correct the range or, if it is right, run `bendbook accept --here {place}`"
    texts = "\n…or…\n".join(dict.fromkeys("\n".join(pin.flat_text) for pin in pins))
    remedy = Remedy("accept", f"{place}: pinned as it stands", match.now) if place in here else None
    return Check(place, subject, State.MOVED, message, advice, remedy=remedy, detail=texts)


def _check(match: Match, verdict: Verdict) -> Check:
    reference, place = match.reference, match.reference.use.place
    example = verdict.book.users[reference.use][0] if reference.case else None
    subject = Subject(Topic.PIN, reference.use, example, reference.case, reference.source, entry=match.pin)
    check = Check(place, subject, match.state, expected=_text(match.pin), found=_text(match.now))
    numbers = f'{reference.argument}="{reference.spell()}"'
    name = f"{numbers} of `{reference.source}`"

    def pinning(what: str) -> Remedy:
        headline = f"{place}: {numbers} of {reference.source}: {what}"
        return Remedy("accept", with_detail(headline, difference(check.expected, check.found)), match.now)

    match match.state:
        case State.NEW if reference.case:  # its page says that it is not pinned
            return replace(check, state=State.UNCHECKED, remedy=pinning("new"))
        case State.NEW:
            message = f"{name} is not accepted yet"
            return replace(check, message=message, advice="run `bendbook accept`", remedy=pinning("new"))
        case State.CHANGED if reference.may_vary:
            return replace(check, state=State.PASSED, remedy=pinning("changed"))
        case State.CHANGED:
            return replace(check, message=f"{name} has changed", advice=REREAD, remedy=pinning("changed"))
        case State.MOVED if match.sure:
            return _moved(check, match, name, verdict.book)
        case State.MOVED:
            advice = f"correct it by hand, or run `bendbook accept --here {place}`"
            return replace(check, message=f"{name} {_doubt(match)}", advice=advice)
        case State.PASSED if match.now and match.pin not in (match.now, match.now.uncounted()):
            return replace(check, remedy=pinning("the same text, pinned where it now stands"))
    return check


def _moved(check: Check, match: Match, name: str, book: Book) -> Check:
    reference, place, target = match.reference, check.place, match.targets[0]
    assert match.pin
    shows = "shows a copy of" if check.expected == check.found else "no longer shows"
    message = f"{name} {shows} the accepted text, which has moved to {reference.spell(target)}"
    said, pin = f"{place}: {reference.source} {reference.spell()} → {reference.spell(target)}", match.there
    if match.edited:
        message += ", and was edited"
        said += " (also edited: reread it, then run `bendbook accept`)"
        pin = replace(match.pin, lines=reference.spell(target), chapter=place.file)
    numbers = next((each for each in reference.use.numbers if each.argument == reference.argument), None)
    if numbers is None:
        advice = f"`fix` cannot rewrite numbers that are computed or included, so make them {spell(target)}"
        return replace(check, message=message, advice=advice)
    typed = book.texts[place.file][numbers.start : numbers.end]
    new = reference.spell(target)[1:] if reference.from_end else respell(typed, numbers, target)
    remedy = Remedy("fix", said, pin, (Edit(numbers.start, numbers.end, new),))
    advice = f"run `bendbook fix` (or, to keep these numbers, `bendbook accept --here {place}`)"
    return replace(check, message=message, advice=advice, remedy=remedy)


def _doubt(match: Match) -> str:
    choices = " and ".join(map(match.reference.spell, match.targets[:5]))
    if len(match.targets) > 1:
        return f"has moved, and matches {choices} equally"
    return f"has lost its place: its text stands at {choices}, but that could equally be a copy of it"


def _text(pin: Pin | None) -> Value | None:
    return value_of_lines(["\n…\n".join("\n".join(text) for text in pin.texts)]) if pin else None
