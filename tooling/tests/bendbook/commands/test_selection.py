"""Working on one chapter, and learning why something runs."""

import os
import sys
import threading

import pytest
from book_kit import c_program, finish, wait_for

from bendbook.run.machine_lock import machine_lock


@pytest.fixture
def two(book):
    for name in "ab":
        book.counting(name)
        book.write(f"chapters/{name}.md", f'{{{{ quote("{name}.c", lines="6-7") }}}}')
    book.run("accept").ok()
    book.runs()
    return book


@pytest.mark.parametrize("name", ["chapters/a.md", "a.md", "a.c", "code/a.c"])
def test_only_what_is_named_is_run_reported_and_rewritten(two, name):
    for each in "ab":
        two.counting(each, 'puts("2");')
        two.prepend(f"code/{each}.c", "// new\n")
    other = (
        two.read("chapters/b.md"),
        [part for part in two.read("bendbook.lock").split("\n# ") if "b.c" in part],
    )
    assert "b.md" not in two.run("check", name).fails("a.md:1").said
    two.run("fix", name).ok()
    two.run("accept", name).ok()
    assert "1 example" in two.run("check", name).ok().said and set(two.runs()) == {"a"}
    assert two.read("chapters/b.md") == other[0] and all(
        part in two.read("bendbook.lock") for part in other[1]
    )
    two.run("check").fails("b.md:1")


def test_a_wrong_name_is_a_wrong_command_line(two):
    for command in ("check", "accept", "fix"):
        ran = two.run(command, "chapters/aa.md")
        assert ran.code == 2 and "did you mean `chapters/a.md`" in ran.said


def test_why_names_what_has_changed(book, tmp_path, monkeypatch):
    outside = tmp_path / "data"
    outside.write_text("1")
    book.write("code/a.c", c_program(f'fopen("{outside}", "r");'))
    book.manifest('[a]\nsource = "a.c"\nexpect = ""')
    book.configure(env=["MODE"])

    def why(*more):
        return [
            line
            for line in book.run("check", "--why", *more).ok().stderr.split("\n")
            if line.startswith("a on cpu: ")
        ]

    assert why() == ["a on cpu: it has not run here before"] and why() == []
    book.prepend("code/a.c", "\n")
    assert why() == ["a on cpu: `a.c` has changed"]
    outside.write_text("2")
    assert why() == [f"a on cpu: {outside} has changed"]
    monkeypatch.setenv("MODE", "x")
    assert why() == ["a on cpu: the variable MODE has changed"]
    book.chapter('{{ time("a") }}')
    assert why() == ["a on cpu: it has not been timed before"]
    assert why("--fresh") == ["a on cpu: `--fresh` was given"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says who holds a lock")
def test_a_build_that_waits_says_for_which_process(two, tmp_path):
    with machine_lock(threading.Event(), alone=True), (tmp_path / "log").open("w") as log:
        process = two.start("bendbook", "check", "--fresh", stderr=log)
        wait_for(lambda: f"process {os.getpid()} (" in (tmp_path / "log").read_text())
    finish(process).ok()
