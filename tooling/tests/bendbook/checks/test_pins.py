"""Quotes that move or change, and what `accept` and `fix` do about them."""

import random
import tomllib

import pytest
from book_kit import c_printing

WORDS = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho".split()  # noqa: SIM905
TEXT = "".join(f"{word} = make_{word}({word}_size)\n" for word in WORDS)


@pytest.fixture
def pinned(book):
    def pin(*arguments):
        book.write("code/a.txt", TEXT)
        book.chapter("\n".join(f'{{{{ quote("a.txt", {argument}) }}}}' for argument in arguments))
        book.run("check").fails("chapters/index.md:3:", "not accepted yet")
        book.run("accept").ok()
        book.run("check").ok()
        return book

    return pin


def test_lines_inserted_above_fail_until_fixed_and_cannot_be_accepted(pinned):
    book = pinned('lines="3-5"')
    book.prepend("code/a.txt", "one\ntwo\n")
    lock = book.read("bendbook.lock")
    book.build().fails("chapters/index.md:3:", "moved to 5-7", "bendbook fix")
    book.run("accept").fails("bendbook fix")
    assert book.read("bendbook.lock") == lock
    book.run("check").fails("moved to 5-7")
    book.run("fix").ok()
    assert 'lines="5-7"' in book.read("chapters/index.md")
    book.run("check").ok()


def test_a_range_corrected_by_hand_needs_no_acceptance_and_is_still_followed(pinned):
    book = pinned('lines="3-5"')
    book.prepend("code/a.txt", "one\n")
    book.edit("chapters/index.md", "3-5", "4-6")
    book.run("check").ok()
    book.prepend("code/a.txt", "two\n")
    book.run("accept").fails("moved to 5-7")
    book.run("fix").ok()
    book.run("check").ok()


def test_a_changed_quote_is_a_diff_that_accept_takes(pinned):
    book = pinned('lines="3-5"')
    book.edit("code/a.txt", "make_delta", "build_delta")
    book.run("check").fails("has changed", "| -delta = make_delta(", "| +delta = build_delta(")
    assert "accept" in book.run("fix").ok().stdout
    assert "+delta = build_delta(" in book.run("accept").ok().stdout
    book.run("check").ok()


@pytest.mark.parametrize(
    ("lines", "old", "new", "target"),
    [
        ("3-5", "make_delta", "build_delta", "5-7"),
        ("3-5", "delta =", "extra line\ndelta =", "5-8"),
        ("3-5", "delta = make_delta(delta_size)\n", "", "5-6"),
        ("4", "delta = make_delta(delta_size)", "nothing alike", "6"),
    ],
)
def test_text_that_moved_and_was_edited_needs_fix_then_accept(pinned, lines, old, new, target):
    book = pinned(f'lines="{lines}"')
    book.edit("code/a.txt", old, new)
    book.prepend("code/a.txt", "one\ntwo\n")
    book.run("accept").fails(f"moved to {target}, and was edited")
    book.run("fix").ok()
    assert f'lines="{target}"' in book.read("chapters/index.md")
    book.run("check").fails("has changed")
    book.run("accept").ok()
    book.run("check").ok()


def test_fix_refuses_to_choose_between_equal_matches(pinned):
    book = pinned('lines="3-4"')
    book.write("code/a.txt", "new\n" + TEXT + TEXT)
    chapter = book.read("chapters/index.md")
    for command in ("fix", "accept"):
        book.run(command).fails("matches 4-5 and 21-22 equally", "--here chapters/index.md:3")
    assert book.read("chapters/index.md") == chapter
    book.edit("chapters/index.md", "3-4", "21-22")
    book.run("check").ok()


def test_here_pins_a_moved_quote_as_it_stands(pinned):
    book = pinned('lines="3-5"', 'lines="9"')
    book.prepend("code/a.txt", "one\n")
    assert book.run("accept", "--here", "chapters/index.md:9").code == 2
    book.run("accept", "--here", "chapters/index.md:3").fails("index.md:4:")
    assert "index.md:3:" not in book.run("check").fails("index.md:4:").said


def test_a_quote_that_slides_onto_its_neighbours_text_is_caught(pinned):
    book = pinned('lines="3"', 'lines="4"')
    book.prepend("code/a.txt", "one\n")
    book.run("check").fails("index.md:3:", "index.md:4:")
    book.edit("chapters/index.md", '"3"', '"4"')
    assert "index.md:3:" not in book.run("check").fails("index.md:4:").said
    book.run("fix").ok()
    assert book.read("chapters/index.md").endswith('"4") }}\n{{ quote("a.txt", lines="5") }}\n')


def test_text_that_moved_up_is_followed_from_past_the_end(pinned):
    book = pinned('lines="15-17"')
    book.write("code/a.txt", TEXT.split("\n", 10)[-1])
    book.run("check").fails("past the end", "moved to 5-7")
    book.run("fix").ok()
    book.run("check").ok()


def test_choosing_other_lines_is_new_and_not_a_move(pinned):
    book = pinned('lines="3-5"')
    book.edit("chapters/index.md", "3-5", "9-11")
    assert "dropped" in book.run("accept").ok().stdout
    assert [pin["lines"] for pin in tomllib.loads(book.read("bendbook.lock"))["pins"]] == ["9-11"]


def test_a_renamed_chapter_keeps_its_pins(pinned):
    book = pinned('lines="3-5"')
    (book.root / "chapters/index.md").rename(book.root / "chapters/other.md")
    book.run("check").ok()
    book.prepend("code/a.txt", "one\n")
    book.run("accept").fails("other.md:3:", "moved to 4-6")


def test_fix_changes_the_numbers_and_no_other_byte(book):
    def chapter(a, b, c, d):
        lines = [
            "\ufeff# Título 3-5  ",
            f"é {{{{quote( 'a.txt' ,'{a} – {b}',highlight = {c} )}}}} and `3-5`\r",
            f'\t{{{{ quote("a.txt",\r\n  lines="{a}:{b}, {d}-") }}}}',
        ]
        return "\r\n".join(lines).replace("\r\r\n", "\n").encode()

    book.write("code/a.txt", TEXT)
    path = book.write("chapters/index.md", chapter(3, 5, 4, 9))
    path.chmod(0o600)
    book.run("accept").ok()
    book.prepend("code/a.txt", "x\n" * 7)
    book.run("fix").ok()
    assert path.read_bytes() == chapter(10, 12, 11, 16)
    assert path.stat().st_mode & 0o777 == 0o600
    book.run("check").ok()


def test_accept_goes_item_by_item_and_loses_nothing_to_a_broken_chapter(book):
    book.write("code/a.c", c_printing(1))
    book.write("code/b.c", c_printing(2))
    book.chapter('{{ quote("a.c", lines="1") }}\n{{ quote("b.c", lines="1") }}')
    book.run("accept", "a.c").ok()
    assert "index.md:3:" not in book.run("check").fails("index.md:4:").said
    book.run("accept").ok()
    lock = book.read("bendbook.lock")
    assert str(book.root) not in lock
    book.edit("chapters/index.md", 'quote("a.c"', 'qoute("a.c"')
    book.run("accept").fails("unknown directive")
    assert tomllib.loads(book.read("bendbook.lock")) == tomllib.loads(lock)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format = 1\n<<<<<<< HEAD\n=======\n", "bendbook.lock:2: "),
        ("format = 2\n", "newer than this bendbook reads"),
        ("format = 1\npins = 3\n", "is damaged"),
        ("", "has no format number"),
    ],
)
def test_a_lock_that_cannot_be_read_is_named_and_never_overwritten(pinned, content, message):
    book = pinned('lines="3"')
    book.write("bendbook.lock", content)
    for command in ("check", "accept", "fix"):
        assert "not accepted" not in book.run(command).fails(message).said
    assert book.read("bendbook.lock") == content


@pytest.mark.parametrize("seed", range(25))
def test_after_any_edit_fix_and_accept_never_point_at_each_other(pinned, seed):
    rng = random.Random(seed)
    starts = [rng.randint(1, 14) for _ in range(3)]
    book = pinned(*(f'lines="{start}-{start + rng.randint(0, 3)}"' for start in starts))
    lines = TEXT.splitlines()
    for _ in range(rng.randint(1, 5)):
        at, kind = rng.randrange(len(lines)), rng.choice(["insert", "delete", "edit", "copy"])
        lines[at : at + (kind in ("delete", "edit"))] = {
            "insert": [f"new {rng.random()}"],
            "delete": [],
            "edit": [lines[at] + " # changed"],
            "copy": [rng.choice(lines)],
        }[kind]
    book.write("code/a.txt", "\n".join(lines) + "\n")
    book.run("fix")
    accepted = book.run("accept")
    assert "bendbook fix" not in accepted.said
    assert accepted.code == book.run("check").code
    assert all(
        "equally" in line or "past the end" in line
        for line in accepted.stderr.split("\n")
        if "index.md" in line
    )


@pytest.mark.parametrize("seed", range(10))
def test_insertions_between_quotes_are_always_followed_exactly(pinned, seed):
    rng = random.Random(seed)
    chosen = sorted(rng.sample(range(1, len(WORDS) + 1), 5))
    book = pinned(*(f"lines={number}" for number in chosen))
    lines = TEXT.splitlines()
    for _ in range(4):
        lines.insert(rng.randrange(chosen[-1]), rng.choice(["", "}", "note"]))
    book.write("code/a.txt", "\n".join(lines))
    book.run("check").fails()
    book.run("fix").ok()
    wanted = [f"lines={lines.index(TEXT.splitlines()[number - 1]) + 1})" for number in chosen]
    assert [word for word in book.read("chapters/index.md").split() if "lines" in word] == wanted
    book.run("check").ok()
