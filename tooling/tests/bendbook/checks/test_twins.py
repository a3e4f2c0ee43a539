"""A pin belongs to its quote and its place, also where the same text stands elsewhere."""

import random
import re

import pytest
from book_kit import c_printing
from msgspec.structs import replace

from bendbook.checks.pairing import match_pins
from bendbook.directives.quote import Quote
from bendbook.model.book import Reference
from bendbook.model.chapters import Use
from bendbook.model.checks import State
from bendbook.model.problems import Place
from bendbook.model.ranges import Range, spell
from bendbook.model.stored import Lock, Passage, Pin
from bendbook.store.lock import encode_lock

LOOP = "  for (int i = 0; i < n; i++)\n    s += i;\n"
SERIAL, TUNED = (
    f"int {name}(int n) {{\n  int s = 0;\n{LOOP}  return s;\n}}\n" for name in ("serial", "tuned")
)
TEXT = f"// sums\n{SERIAL}{TUNED}int total = serial(1) + tuned(2);\n"


@pytest.fixture(params=["this lock", "a lock that does not count copies"])
def twins(book, request):
    """A quote of the loop of `tuned`, which `serial` has too."""
    book.write("code/a.txt", TEXT)
    book.chapter('{{ quote("a.txt", lines="10-11") }}')
    book.run("accept").ok()
    if request.param != "this lock":
        book.write("bendbook.lock", re.sub(r"(?m)^(copy|twin) = .*\n", "", book.read("bendbook.lock")))
    book.run("check").ok()
    return book


def test_an_edited_and_moved_quote_is_followed_and_not_its_twin(twins):
    twins.write("code/a.txt", "\n" + TEXT.replace(TUNED, TUNED.replace("i = 0; i < n; i++", "i = n; i--;")))
    assert "11-12 (also edited" in twins.run("fix").ok().said
    twins.run("check").fails("index.md:3:", "has changed")


@pytest.mark.parametrize("gone", [TUNED, LOOP + "  return s;\n}\nint total"])
def test_a_deleted_quote_is_not_moved_onto_its_twin(twins, gone):
    twins.edit("code/a.txt", gone, "")
    twins.run("fix")
    assert 'lines="4-5"' not in twins.read("chapters/index.md")
    twins.run("check").fails("index.md:3:")


def test_a_range_that_slides_onto_a_twin_is_caught(twins):
    twins.prepend("code/a.txt", "//\n" * 6)
    twins.run("check").fails("index.md:3:", "shows a copy", "moved to 16-17")
    twins.run("fix").ok()
    twins.run("check").ok()


def test_a_passage_with_a_twin_is_not_followed_into_changed_surroundings(twins):
    twins.write("code/a.txt", "\n" + TEXT.replace("int total", "long sum"))
    twins.run("fix").fails("index.md:3:", "correct it by hand")
    twins.edit("chapters/index.md", "10-11", "11-12")
    twins.run("check").ok()


def test_a_passage_whose_every_copy_is_edited_has_changed(twins):
    twins.write("code/a.txt", TEXT.replace("s += i", "s -= i"))
    twins.run("check").fails("index.md:3:", "has changed")


def test_a_lock_that_says_how_like_a_twin_was_still_opens(book):
    book.write("code/a.txt", TEXT)
    book.chapter('{{ quote("a.txt", lines="10-11") }}')
    book.run("accept").ok()
    book.edit("bendbook.lock", 'copy = "2 of 2"', 'copy = "2 of 2"\ntwin = 64')
    book.run("check").ok()


def test_an_edit_beside_a_quote_with_a_twin_needs_nothing(twins):
    twins.edit("code/a.txt", "int total", "long sum")
    twins.run("check").ok()


@pytest.mark.parametrize("counted", [True, False])
def test_a_twin_with_the_same_neighbours_is_not_taken_for_an_edited_quote(book, counted):
    block = "".join(f"{word}();\n" for word in ("open", "lock", "read", "work", "write", "unlock", "close"))
    book.write("code/a.txt", f"first:\n{block}second:\n{block}")
    book.chapter('{{ quote("a.txt", lines="13") }}')
    book.run("accept").ok()
    if not counted:
        passage = Passage(
            ("work();",), ("open();", "lock();", "read();"), ("write();", "unlock();", "close();")
        )
        lock = Lock(pins=(Pin("a.txt", "chapters/index.md", "13", (passage,)),))
        (book.root / "bendbook.lock").write_bytes(encode_lock(lock))
    book.run("check").ok()
    book.write("code/a.txt", f"first:\n{block}second:\n{block.replace('work', 'rest')}")
    book.run("fix")
    assert 'lines="13"' in book.read("chapters/index.md") and book.run("check").code == 1


def test_a_definition_that_is_moved_whole_is_followed(book):
    parts = ["".join(f"{name} step {word}\n" for word in "abcd") for name in ("one", "two", "three", "four")]
    book.write("code/a.txt", "".join(parts))
    book.chapter('{{ quote("a.txt", lines="5-8") }}')
    book.run("accept").ok()
    book.write("code/a.txt", "".join([parts[0], *parts[2:], "\n" * 9, parts[1]]))
    assert "5-8 → 22-25" in book.run("fix").ok().said
    book.run("check").ok()


def test_a_quote_may_share_another_chapters_pin_only_for_the_same_numbers(book):
    book.write("code/a.txt", TEXT)
    book.chapter('{{ quote("a.txt", lines="2") }}')
    book.write("chapters/two.md", '{{ quote("a.txt", lines="8") }}')
    book.run("accept").ok()
    book.write("chapters/three.md", '{{ quote("a.txt", lines="8") }}')
    book.run("check").ok()
    book.edit("chapters/index.md", '"2"', '"8"')
    assert "two.md" not in book.run("check").fails("index.md:3:", "not accepted").said
    book.edit("chapters/index.md", '"8"', '"2"')
    book.prepend("code/a.txt", "//\n" * 6)
    assert "3 ranges rewritten" in book.run("fix").ok().said
    assert '"14"' in book.read("chapters/three.md")
    book.run("check").ok()


def test_here_accepts_that_quote_and_nothing_else(book):
    book.write("code/a.txt", TEXT)
    book.write("code/b.c", c_printing(1))
    book.chapter('{{ quote("a.txt", lines="2") }}\n{{ quote("b.c", lines="7") }}')
    book.run("accept").ok()
    book.prepend("code/a.txt", "\n")
    book.write("code/b.c", c_printing(2))
    assert "1 change" in book.run("accept", "--here", "chapters/index.md:3").said
    assert "index.md:3" not in book.run("check").fails("expected 1, found 2", "has changed").said


def matches(lines, ranges, pins):
    """What `check` would find, without the files."""
    uses = [Use(Quote("a"), Place(f"{line}.md", 1)) for line, _ in enumerate(ranges, 1)]
    text = tuple(text for _, text in lines)
    references = [Reference(use, "a", "lines", (part,), text) for use, part in zip(uses, ranges, strict=True)]
    return list(match_pins(references, pins))


def source_with_twins(rng):
    """Each line has an identity, which its twins do not share. Lines that an edit adds have none."""
    common = [
        ["int s = 0;"],
        ["for (i = 0; i < n; i++)", "s += i;"],
        ["if (!p)", "return 0;"],
        ["free(p);"],
        [""],
    ]
    lines = []
    for number in range(rng.randint(3, 7)):
        lines.append(f"int f{number}(int n) {{")
        for step in range(rng.randint(1, 4)):
            lines += rng.choice([*common, [f"x{number}_{step} = g{step}(n);"]])
        lines += ["return s;", "}", ""]
    return list(enumerate(lines))


def edit(lines, rng):
    at, size = rng.randrange(len(lines)), rng.choice([1, 1, 2, 3, 6])
    match rng.choice(["insert", "delete", "change", "copy"]):
        case "insert":
            lines[at:at] = [(None, f"new_{rng.randrange(10**6)}();") for _ in range(size)]
        case "delete" if len(lines) > size:
            del lines[at : at + size]
        case "change":
            lines[at] = (lines[at][0], lines[at][1] + " // changed")
        case "copy":
            start = rng.randrange(len(lines))
            lines[at:at] = [(None, text) for _, text in lines[start : start + size]]


def after_edits_and_fix(seed):
    """For each quote that passes, the lines that it was pinned to and those that it shows."""
    rng = random.Random(seed)
    lines = source_with_twins(rng)
    starts = rng.sample([at + 1 for at, text in lines[:-3] if re.search(r"\w", text)], 3)
    ranges = [Range(start, start + rng.randint(0, 2)) for start in starts]
    pinned = [lines[part.first - 1 : part.last] for part in ranges]
    pins = [match.now for match in matches(lines, ranges, [])]
    for _ in range(rng.randint(1, 4)):
        edit(lines, rng)
    for index, match in enumerate(matches(lines, ranges, pins)):
        if match.state is State.MOVED and match.sure:
            (ranges[index],) = match.targets[0]
            pins[index] = replace(match.pin, lines=spell(match.targets[0])) if match.edited else match.there
    passing = [match.state is State.PASSED for match in matches(lines, ranges, pins)]
    return [(pinned[i], lines[part.first - 1 : part.last]) for i, part in enumerate(ranges) if passing[i]]


def is_same_passage(pinned, shown):
    """Equal lines that an edit has just put in its place cannot be told from the passage. A twin can."""
    identities = {identity for identity, _ in shown} - {None}
    own = not identities or not identities.isdisjoint(identity for identity, _ in pinned)
    return own and [text for _, text in shown] == [text for _, text in pinned]


def test_after_any_edits_and_fix_a_quote_shows_its_own_passage_or_fails():
    passing = 0
    misleading = (3095, 4796, 8367, 11934, 19361, 38215, 39183)
    for seed in (*range(1500), *misleading):
        for pinned, shown in after_edits_and_fix(seed):
            assert is_same_passage(pinned, shown), seed
            passing += 1
    assert passing > 3000, "failing every quote would be safe, and of no use"


def test_a_rename_in_a_long_source_takes_work_in_proportion(monkeypatch):
    """Work is counted in comparisons of two lines, so that the test does not depend on a clock."""
    from bendbook.checks import alignment

    def comparisons(size):
        lines = [
            (at, f"total_{at} = step(total_{at - 1}, old_name);" if at % 5 else "}") for at in range(size)
        ]
        ranges = [Range(first, first + 4) for first in range(2, size - 4, 10)]
        pins = [match.now for match in matches(lines, ranges, [])]
        renamed = [(None, "// one more"), *((at, text.replace("old_name", "new_name")) for at, text in lines)]
        calls, likeness = [], alignment.likeness
        with monkeypatch.context() as patch:
            patch.setattr(alignment, "likeness", lambda old, new: calls.append(1) or likeness(old, new))
            found = matches(renamed, ranges, pins)
        assert [f.targets for f in found] == [((Range(r.first + 1, r.last + 1),),) for r in ranges]
        return len(calls)

    assert comparisons(2000) < 12 * comparisons(200)
