"""Branches, merges and renames, with real Git."""

import itertools
import os
import random
import re
from pathlib import Path

import pytest
from book_kit import c_printing, c_program

pytestmark = pytest.mark.needs("git")

QUOTE = re.compile(r'Passage (\w+): \{\{ quote\("([^"]+)", lines="(\d+)-(\d+)"\)')


def passage(name):
    return f"start of {name}\nend of {name}\n"


def quote_of(book, name):
    path = next(path for path in (book.root / "code").iterdir() if passage(name) in path.read_text())
    first = path.read_text().split("\n").index(f"start of {name}") + 1
    return f'Passage {name}: {{{{ quote("{path.name}", lines="{first}-{first + 1}") }}}}\n\n'


def wrong_quotes(book):
    found = []
    for chapter in (book.root / "chapters").iterdir():
        for name, source, first, last in QUOTE.findall(chapter.read_text()):
            path = book.root / "code" / source
            lines = path.read_text().splitlines(keepends=True) if path.exists() else []
            if "".join(lines[int(first) - 1 : int(last)]) != passage(name):
                found.append((chapter.name, name))
    return found


class Writer:
    """One who makes edits on a branch, and leaves the book passing."""

    def __init__(self, book, branch, chance):
        self.book, self.branch, self.chance, self.made = book, branch, chance, 0

    def work(self):
        self.book.git("checkout", "-b", self.branch, "main").ok()
        edits = [
            self.add_chapter,
            self.add_quote,
            self.shift,
            self.shift,
            self.rename,
            self.rename_chapter,
            self.delete,
        ]
        for edit in self.chance.choices(edits, k=self.chance.randint(1, 4)):
            self.made += 1
            edit()
            if self.book.run("fix").code:
                pytest.skip("these edits need an author's answer before any merge")
            self.book.run("accept").ok()
        assert not wrong_quotes(self.book)
        self.book.commit()

    def any_of(self, folder):
        return self.chance.choice(sorted((self.book.root / folder).iterdir()))

    def any_quote(self):
        return quote_of(self.book, self.chance.choice("ab") + str(self.chance.randrange(6)))

    def add_chapter(self):
        self.book.write(f"chapters/{self.branch}{self.made}.md", self.any_quote() + self.any_quote())

    def add_quote(self):
        chapter = self.any_of("chapters")
        parts = chapter.read_text().split("\n\n")
        parts.insert(self.chance.randrange(len(parts)), self.any_quote().strip())
        chapter.write_text("\n\n".join(parts))

    def shift(self):
        source = self.any_of("code")
        lines = source.read_text().splitlines(keepends=True)
        at = self.chance.choice([n for n, line in enumerate(lines) if line.startswith("start")])
        lines[at:at] = [f"{self.branch} {self.made} {n}\n" for n in range(self.chance.choice([1, 2, 3, 6]))]
        source.write_text("".join(lines))

    def rename(self):
        source = self.any_of("code")
        if source.name[0] == {"x": "a", "y": "b"}[self.branch]:
            new = source.rename(source.with_stem(f"{source.stem}{self.made}"))
            for chapter in (self.book.root / "chapters").iterdir():
                chapter.write_text(chapter.read_text().replace(f'"{source.name}"', f'"{new.name}"'))

    def rename_chapter(self):
        if self.branch == "x":
            chapter = self.any_of("chapters")
            chapter.rename(chapter.with_stem(f"{chapter.stem}-{self.made}"))

    def delete(self):
        chapter = self.any_of("chapters")
        chapter.write_text(re.sub(r"Passage .*\n", "", chapter.read_text(), count=1))


def resolve(path: Path, keep):
    path.write_text(re.sub(r"(?ms)^<{7}[^\n]*\n(.*?)^={7}\n(.*?)^>{7}[^\n]*\n", keep, path.read_text()))


@pytest.mark.parametrize("seed", range(int(os.environ.get("BENDBOOK_SEEDS", "16"))))
def test_after_a_merge_every_quote_shows_its_passage_or_the_build_fails(book, seed):
    chance = random.Random(seed)
    for file in "ab":
        book.write(f"code/{file}.txt", "".join(passage(f"{file}{n}") + "\n" for n in range(6)))
    book.chapter(
        "".join(quote_of(book, name) + f"Prose after {name}.\n\n" for name in ("a1", "b2", "a2", "a4", "b5"))
    )
    book.run("accept").ok()
    book.commit()
    first, second = chance.sample("xy", 2)
    for branch in (first, second):
        Writer(book, branch, chance).work()
    book.git(chance.choice(["merge", "rebase"]), first)
    in_conflict = set(book.git("diff", "--name-only", "--diff-filter=U").stdout.split()) - {"bendbook.lock"}
    for name in sorted(filter(lambda name: (book.root / name).exists(), in_conflict)):
        resolve(
            book.root / name, r"\1\2" if name.startswith("code") else chance.choice([r"\1", r"\2", r"\1\2"])
        )
    fixed = book.run("fix")
    assert "<<<<<<<" not in book.read("bendbook.lock"), fixed.said
    for chapter, source in itertools.product(
        (book.root / "chapters").iterdir(), (book.root / "code").iterdir()
    ):
        chapter.write_text(re.sub(rf'"{source.name[0]}\d*\.txt"', f'"{source.name}"', chapter.read_text()))
    asked = "…or…" in fixed.said
    fixed = book.run("fix")
    checked = book.run("check")
    assert checked.code == 1 or not wrong_quotes(book), fixed.said
    is_plain = not in_conflict and not list(book.root.glob("chapters/*-*"))
    if is_plain and not asked and "…or…" not in fixed.said:
        assert (fixed.code, checked.code) == (0, 0), fixed.said + checked.said
    if fixed.code == 0 and not in_conflict and not asked:
        book.run("accept")
        assert not wrong_quotes(book)


def test_two_branches_that_add_chapters_seldom_conflict(book):
    book.write("code/a.txt", "".join(passage(f"a{n}") for n in range(9)))
    book.chapter(quote_of(book, "a0"))
    book.run("accept").ok()
    book.commit()
    for number in range(1, 9):
        book.git("checkout", "-b", f"b{number}", "main").ok()
        book.write(f"chapters/{number}.md", quote_of(book, f"a{number}"))
        book.run("accept").ok()
        book.commit()
    book.git("checkout", "main").ok()
    for number in range(1, 9):
        book.git("merge", f"b{number}").ok()
    book.run("check").ok()


@pytest.fixture
def disputed(book):
    """Each branch has changed another line of one program, and accepted its output."""
    book.write("code/a.c", c_program('int a = 1;\n\n\n\n  int b = 10;\n  printf("%d", a + b);'))
    book.chapter('{{ output("a.c") }}')
    book.run("accept").ok()
    book.commit()
    for branch, old, new in (("x", "a = 1", "a = 2"), ("y", "b = 10", "b = 20")):
        book.git("checkout", "-b", branch, "main").ok()
        book.edit("code/a.c", old, new)
        book.run("accept").ok()
        book.commit()
    assert book.git("merge", "x").code
    return book


def test_a_value_that_neither_side_accepted_is_asked_about(disputed):
    disputed.run("check").fails("bendbook.lock:", "run `bendbook fix`")
    disputed.run("fix").fails("expected 21, found 22")
    disputed.run("check").fails("found 22")
    disputed.run("accept").ok()
    disputed.run("check").ok()


def test_of_two_values_the_one_that_the_program_gives_is_kept(disputed):
    disputed.git("checkout", "x", "--", "code/a.c").ok()
    assert "12, as the other side accepted" in disputed.run("fix").ok().said
    disputed.run("check").ok()


@pytest.mark.parametrize("added", [False, True])
def test_taking_one_side_of_the_lock_loses_nothing(disputed, added):
    disputed.git("checkout", "x", "--", "code/a.c").ok()
    disputed.git("checkout", "--ours", "bendbook.lock").ok()
    if added:
        disputed.git("add", "-A").ok()
    assert "12, as the other side accepted" in disputed.run("fix").ok().said


def test_a_conflict_that_was_committed_is_merged_from_its_marks(disputed):
    disputed.git("checkout", "x", "--", "code/a.c").ok()
    disputed.commit()
    disputed.run("fix").ok()
    disputed.run("check").ok()


def test_pins_and_checksums_follow_a_renamed_file(book):
    book.write("code/a.c", c_printing(1))
    book.chapter('{{ quote("a.c", lines="7") }}')
    book.run("accept").ok()
    (book.root / "code/a.c").unlink()
    book.write("code/b.c", "// new\n" + c_printing(1))
    book.edit("chapters/index.md", "a.c", "b.c")
    book.run("check").fails("has moved")
    book.run("fix").ok()
    assert 'lines="8"' in book.read("chapters/index.md") and "a.c" not in book.read("bendbook.lock")
    book.run("check").ok()


def test_a_renamed_program_that_prints_something_else_has_drifted(book):
    book.write("code/a.c", c_printing(1))
    book.chapter('{{ quote("a.c", lines="6") }}')
    book.run("accept").ok()
    (book.root / "code/a.c").unlink()
    book.write("code/b.c", c_printing(2))
    book.edit("chapters/index.md", "a.c", "b.c")
    book.run("fix").ok()
    book.run("check").fails("expected 1, found 2")
