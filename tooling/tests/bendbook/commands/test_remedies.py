"""`accept` and `fix` show what they will change, and change all of that or nothing."""

import os
import random
import re
from pathlib import Path

import pytest
from book_kit import c_printing, c_program

from bendbook.store.lock import read_lock

WORDS = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta"]


def test_a_long_change_is_shown_whole(book):
    lines = [f"line {number} " + "x" * 400 for number in range(60)]
    book.write("code/a.c", c_printing("\n".join(lines)))
    book.write("code/a.txt", "\n".join(lines))
    book.chapter('{{ output("a.c") }}\n\n{{ quote("a.txt", lines="1-60") }}')
    shown = book.run("accept").ok().stdout
    assert all(shown.count(line) == 2 for line in lines)


@pytest.fixture
def two_changes(book):
    book.write("code/a.c", c_printing(42))
    book.write("code/b.c", c_printing(100))
    book.chapter('<!-- bendbook: output("a.c") -->\n```\n42\n```\n\n{{ checksum("b.c") }}')
    book.run("accept").ok()
    book.write("code/a.c", c_printing(43))
    book.write("code/b.c", c_printing(-1))
    return book


def test_nothing_is_recorded_if_a_chapter_is_saved_meanwhile(two_changes):
    book, file = two_changes, "chapters/index.md"
    save = f'FILE *f = fopen("{book.root / file}", "a"); fputs("More.\\n", f); fclose(f);'
    once = f'if (!fopen("{book.counter}", "r") && fopen("{book.counter}", "w")) {{ {save} }}'
    book.write("code/a.c", c_program(f'{once} puts("43");'))
    book.run("accept").fails("was saved while it was being read, so nothing was changed")
    assert '"100"' in book.read("bendbook.lock") and book.read(file).endswith(
        '42\n```\n\n{{ checksum("b.c") }}\nMore.\n'
    )
    assert "b.c: 100 → -1" in book.run("accept").ok().stdout


def test_a_file_that_cannot_be_replaced_leaves_the_others_as_they_were(two_changes, monkeypatch):
    book, replace = two_changes, Path.replace

    def fake_replace(path, target):
        if Path(target).name == "bendbook.lock":
            raise PermissionError(13, os.strerror(13))
        return replace(path, target)

    before = book.read("chapters/index.md"), book.read("bendbook.lock")
    monkeypatch.setattr(Path, "replace", fake_replace)
    book.run("accept").fails("bendbook.lock: could not be written, so nothing was changed")
    assert (book.read("chapters/index.md"), book.read("bendbook.lock")) == before


def test_what_an_excluded_chapter_uses_stays_in_the_lock(book):
    book.write("code/t.c", c_printing(8))
    book.write("chapters/other.md", '{{ quote("t.c", lines="7") }}\n')
    book.run("accept").ok()
    lock = book.read("bendbook.lock")
    book.configure(site={"exclude_docs": "other.md"})
    assert "Nothing new" in book.run("accept").ok().said and book.read("bendbook.lock") == lock
    book.chapter('{{ quote("t.c", lines="7") }}')
    book.run("accept").ok()
    book.prepend("code/t.c", "\n")
    book.run("fix").ok()
    book.configure()
    assert "index.md" not in book.run("check").fails("other.md:1:", "moved to 8").said
    book.chapter("")
    (book.root / "chapters/other.md").unlink()
    assert book.run("accept").ok().stdout.count("dropped") == 3


@pytest.mark.parametrize("stated", [False, True])
def test_the_line_numbers_of_an_output_are_pinned_and_followed(book, stated):
    def prints(text):
        book.write("code/a.c", c_printing(text))
        book.manifest(f'[a]\nsource = "a.c"\nexpect = """{text}"""' if stated else '[a]\nsource = "a.c"')

    prints("header\nthe hot loop\nfooter")
    book.chapter('{{ output("a", lines="2") }}')
    book.run("accept").ok()
    prints("new\nheader\nthe hot loop\nfooter")
    book.run("accept").fails("index.md:3:", "moved to 3")
    assert "2 → 3" in book.run("fix").ok().said
    assert book.published().one("pre").text == "the hot loop"


def test_an_accepted_output_stands_in_for_a_pin_that_is_not_there_yet(book):
    book.write("code/a.c", c_printing("header\nthe hot loop\nfooter"))
    book.chapter('{{ output("a.c") }}')
    book.run("accept").ok()
    book.chapter('{{ output("a.c", lines="2") }}')
    book.build().ok()
    assert "line numbers not checked" in book.page().words
    book.write("code/a.c", c_printing("new\nheader\nthe hot loop\nfooter"))
    book.run("accept").fails("moved to 3", "first mend the other problem")
    book.run("accept", "--here", "chapters/index.md:3").fails("1 change", "bendbook accept a.c")
    assert book.published().one("pre").text == "header" and "not checked" not in book.page().words


def test_times_in_a_pinned_output_may_vary(book):
    book.write("code/a.c", c_program('printf("sum=7\\ntook %d\\nend\\n", getpid());'))
    book.manifest("[a]\nsource = 'a.c'\nmetrics = { t = { pattern = 'took (\\d+)', unit = 'ms' } }")
    book.chapter('{{ output("a", lines="1-2") }}')
    book.run("accept").ok()
    book.run("check", "--fresh").ok()


def generated_chapter(rng):
    """Every line of prose, and of code that is not tied, holds `keep`."""
    blocks = []
    for number in range(rng.randint(3, 9)):
        first = rng.randint(1, 6)
        marks, indent = rng.choice(["```", "```", "````", "~~~"]), rng.choice(["", "", "", "> "])
        tie = rng.choice(['output("a.c")', f'quote("a.txt", lines="{first}-{first + 1}")', None, None])
        if rng.random() < 0.3:
            blocks.append([f'keep {number} {{{{ quote("a.txt", lines="{first}") }}}}'])
            continue
        lines = [f"<!-- bendbook: {tie} -->"] if tie else []
        body = rng.choice([[], ["old"], ["old", "..."]]) if tie else [f"keep code {number}"]
        closing = rng.choice([marks[:2], "", "'" * 3]) if tie and rng.random() < 0.3 else marks
        lines += [marks + rng.choice(["", "text"]), *body, closing]
        blocks += [[indent + line for line in lines], [f"keep prose {number}"]]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


@pytest.mark.parametrize("seed", range(40))
def test_accept_and_fix_change_only_what_they_showed(book, seed):
    rng = random.Random(seed)
    book.write("code/a.c", c_printing("one\ntwo"))
    book.write("code/a.txt", "".join(f"{word}\n" for word in WORDS))
    book.write("chapters/index.md", generated_chapter(rng))
    for command in ("accept", "fix", "accept"):
        old, old_lock = book.read("chapters/index.md"), read_lock(book.root / "bendbook.lock")
        shown = book.run(command).stdout
        new, new_lock = book.read("chapters/index.md"), read_lock(book.root / "bendbook.lock")
        assert re.findall(r"keep [a-z ]*\d", new) == re.findall(r"keep [a-z ]*\d", old)
        assert new.count("<!--") == old.count("<!--")
        old_lines, new_lines = ([line.removeprefix("> ") for line in text.split("\n")] for text in (old, new))
        if command == "fix":
            assert re.sub(r"\d", "", new) == re.sub(r"\d", "", old)
            for number, (before, after) in enumerate(zip(old_lines, new_lines, strict=True), 1):
                assert (before != after) == (f"index.md:{number}: a.txt" in shown)
        else:
            diffs = "".join(re.findall(r"(?m)rewritten\n((?:  \|.*\n)*)", shown))
            for line in {*old_lines, *new_lines} - {""}:
                net = diffs.count(f"| +{line}\n") - diffs.count(f"| -{line}\n")
                assert new_lines.count(line) - old_lines.count(line) == net, line
        for key, value in set(old_lock.values.items()) ^ set(new_lock.values.items()):
            assert f"{key}: " in shown and str(value) in shown
        for pin in set(new_lock.pins) - set(old_lock.pins):
            assert f'lines="{pin.lines}"' in shown or f"→ {pin.lines}" in shown
        if command == "accept":
            book.prepend("code/a.txt", "a new line\n" if rng.random() < 0.7 else "")
            book.edit("code/a.txt", word := rng.choice(WORDS), word + "s")
            book.write("code/a.c", c_printing(f"one\n{rng.choice(WORDS)}"))
