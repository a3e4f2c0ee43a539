"""One lock from the two sides of a merge, and the entries of a lock that follow a renamed file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.book import Reference, path_key
from bendbook.model.checks import State, Topic
from bendbook.model.checksums import Value
from bendbook.model.stored import Key, Lock, Pin
from bendbook.model.verdict import Verdict

Group = tuple[str, str, str]  # a chapter, a source and an argument
Identity = tuple[tuple[str, ...], int]  # a pin's text, and how many of its group had that text before it


class Merged(Struct):
    lock: Lock
    disputed: dict[Key, Value]  # their value, where the lock has ours


def merge(base: Lock, ours: Lock, theirs: Lock, references: Sequence[Reference]) -> Merged:
    values, disputed = {}, {}
    for key in ours.values | theirs.values:
        old, own, other = (side.values.get(key) for side in (base, ours, theirs))
        if kept := other if own == old else own or (other if other != old else None):
            values[key] = kept
        if own and other and len({old, own, other}) == 3:
            disputed[key] = other
    quoted: dict[Group, list[Reference]] = defaultdict(list)
    for reference in references:
        quoted[reference.use.place.file, path_key(reference.source), reference.argument].append(reference)
    names = _renamed_chapters(base, ours) | _renamed_chapters(base, theirs)
    names = {old: new for old, new in names.items() if old not in {chapter for chapter, _, _ in quoted}}
    sides, pins = [_groups(side, names) for side in (base, ours, theirs)], []
    for group in sides[1] | sides[2]:
        pins += _merge_pins(*(side.get(group, {}) for side in sides), references=quoted[group])
    return Merged(Lock(values, tuple(pins)), disputed)


def _renamed_chapters(base: Lock, side: Lock) -> dict[str, str]:
    """A chapter that has lost all its pins is the new one that has most of their texts."""
    before, after = ({pin.chapter for pin in lock.pins} for lock in (base, side))
    found = {}
    for old in before - after:
        texts = {pin.flat_text for pin in base.pins if pin.chapter == old}
        heirs = Counter(
            pin.chapter for pin in side.pins if pin.chapter not in before and pin.flat_text in texts
        )
        if heirs:
            found[old] = heirs.most_common(1)[0][0]
    return found


def _groups(lock: Lock, names: Mapping[str, str]) -> dict[Group, dict[Identity, Pin]]:
    found: dict[Group, dict[Identity, Pin]] = defaultdict(dict)
    for pin in (replace(pin, chapter=names.get(pin.chapter, pin.chapter)) for pin in lock.pins):
        own = found[pin.chapter, path_key(pin.source), pin.argument]
        own[pin.flat_text, sum(text == pin.flat_text for text, _ in own)] = pin
    return found


def _merge_pins(*sides: dict[Identity, Pin], references: list[Reference]) -> list[Pin]:
    """The chapter's numbers say how it was merged. Where they could mean two texts, its author must say."""
    typed = Counter(reference.spell() for reference in references)
    both, ours, theirs = _three_way(*sides, typed=typed), list(sides[1].values()), list(sides[2].values())
    fitting = [pins for pins in (both, ours, theirs) if Counter(pin.lines for pin in pins) == typed]
    kept = list[Pin]()
    for numbers, quotes in typed.items():
        readings = [own for pins in fitting or (both, ours, theirs) if (own := _at(numbers, pins))]
        texts = {pin.flat_text: pin for own in readings for pin in own}
        is_ordered = all(own == _at(numbers, ours) or own == _at(numbers, theirs) for own in readings)
        if len(texts) > 1 and not (
            is_ordered and all(len(own) == quotes and own == readings[0] for own in readings)
        ):
            kept += (replace(pin, disputed=True) for pin in texts.values())
        elif readings:
            kept += readings[0]
    # The others may be those of a renamed file, or of a quote that cannot be read yet.
    return kept + [pin for pin in both if pin.lines not in typed]


def _at(numbers: str, pins: list[Pin]) -> list[Pin]:
    return [pin for pin in pins if pin.lines == numbers]


def _three_way(*sides: dict[Identity, Pin], typed: Collection[str]) -> list[Pin]:
    """With the changes of both sides. Of a pin that both have changed, the one with the chapter's numbers."""
    base, ours, theirs = sides
    found = []
    for identity in ours | theirs:
        old, pins = base.get(identity), [side[identity] for side in (ours, theirs) if identity in side]
        if old is None or len(pins) == 2:
            moved = [pin for pin in pins if old is None or pin.lines != old.lines] or pins
            found.append(max(moved, key=lambda pin: (pin.lines in typed, pin != old)))
    return found


def adopted(
    pins: Sequence[Pin], references: Sequence[Reference], gone: Collection[str], chapters: Collection[str]
) -> list[Pin]:
    """A pin whose file is gone goes to another file that has its text, and a quote with no pin."""
    texts = {reference.source: reference.text or () for reference in references}
    lacking = Counter((reference.use.place.file, reference.source) for reference in references)
    lacking.subtract((pin.chapter, pin.source) for pin in pins)

    def follow(pin: Pin) -> Pin:
        if pin.source not in gone or pin.source in texts:
            return pin
        near = [each for each in references if lacking[each.use.place.file, each.source] > 0]
        near = [each for each in near if each.use.place.file == pin.chapter or pin.chapter not in chapters]
        holding = {each.source for each in near if _holds(texts[each.source], pin)}
        numbered = {each.source for each in near if each.spell() == pin.lines}
        found = next((own for own in (holding & numbered, holding, numbered) if own), set())
        return replace(pin, source=min(found)) if len(found) == 1 else pin

    return list(map(follow, pins))


def _holds(lines: Sequence[str], pin: Pin) -> bool:
    text = "\n" + "\n".join(line.rstrip() for line in lines) + "\n"
    return all("\n" + "\n".join(passage) + "\n" in text for passage in pin.texts)


def renamed_cases(verdict: Verdict) -> dict[str, str]:
    """A value that nothing uses belongs to a new example, if its pins went there or that prints the same."""
    new = {
        check.subject.case: check.found
        for check in verdict.checks
        if check.subject.topic is Topic.STDOUT and check.state is State.NEW
    }
    files = {
        check.subject.entry.source: check.subject.source
        for check in verdict.checks
        if isinstance(check.subject.entry, Pin) and check.subject.use
    }
    found: dict[str, str] = {}
    for key, value in verdict.lock.values.items():
        if key.section == "checksums" and key.name not in verdict.book.cases and not verdict.stored.set_aside:
            free = [case for case in new if case not in found.values()]
            same = [case for case in free if case == files.get(key.name)] or [
                case for case in free if new[case] == value
            ]
            found |= dict.fromkeys([key.name], same[0]) if same else {}
    return found
