"""Programs that misbehave, books that reach too far, and commands that die half-way."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from book_kit import Book, alive, c_printing, c_program, finish, noting_pid, pids_in, wait_for


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('for (;;) puts("flood");', "was stopped at the output limit of 1 MiB"),
        ('for (;;) fputs("flood flood flood flood\\n", stderr);', "was stopped at the output limit of 1 MiB"),
        (
            "static char *volatile p; memset(p = malloc(1 << 28), 1, 1 << 28); pause();",
            "was stopped at the memory limit of 64 MiB",
        ),
        ("return getchar() == EOF ? 9 : 0;", "exited with status 9"),
        ('return open("/dev/tty", O_RDONLY) < 0 ? 9 : 0;', "exited with status 9"),
    ],
)
def test_a_program_is_stopped_at_a_stated_limit_and_gets_no_input(book, body, message):
    book.write("code/a.c", c_program(body, "#include <fcntl.h>"))
    book.chapter('{{ quote("a.c") }}')
    book.configure(max_output=1, max_memory=64)
    process = book.start("bendbook", "check", stdin=subprocess.PIPE)  # held open, as a terminal's would be
    process.wait(120)
    ran = finish(process).fails(f"chapters/index.md:3: `a.c` on cpu {message}")
    assert len(ran.said) < 5000


def test_children_left_behind_are_stopped_even_in_a_session_of_their_own(book, tmp_path):
    pids = tmp_path / "pids"
    child = f'{noting_pid(pids)} setsid(); write(ready[1], "", 1); pause();'
    body = f"int ready[2]; char byte; pipe(ready); if (!fork()) {{ {child} }} read(ready[0], &byte, 1);"
    book.write("code/a.c", c_program(body))
    book.chapter('{{ quote("a.c") }}')
    book.run("check").fails("chapters/index.md:3:", "left child processes")
    assert pids_in(pids) and not any(map(alive, pids_in(pids)))


@pytest.mark.parametrize("directive", ["quote", "timings"])
def test_output_that_differs_from_run_to_run_is_reported_with_the_lines(book, directive):
    book.write("code/a.c", c_program('printf("steady\\npid %d\\n", getpid());'))
    book.chapter(f'{{{{ {directive}("a.c") }}}}')
    for command in ("accept", "check"):
        book.run(command).fails("chapters/index.md:3:", "differs from run to run", "| -pid ", "| +pid ")


@pytest.mark.parametrize("path", ["../mkdocs.yml", "link.txt", "door/mkdocs.yml", "{root}/mkdocs.yml"])
def test_a_quote_from_outside_the_code_folder_is_refused(book, path):
    (book.root / "code/link.txt").symlink_to("../mkdocs.yml")
    (book.root / "code/door").symlink_to("..")
    book.chapter(f'{{{{ quote("{path.format(root=book.root)}") }}}}')
    book.run("check").fails("chapters/index.md:3:", "leads outside `code/`")


def test_an_import_or_an_input_from_outside_is_refused_too(book):
    book.write("private.h", "#define N 1\n")
    book.write("code/a.c", c_program("", '#include "../private.h"'))
    book.write("code/b.c", c_printing(1))
    book.manifest('[a]\nsource = "a.c"\n[b]\nsource = "b.c"\ninputs = ["../private.h"]')
    assert book.run("check").fails().said.count("leads outside") == 2


@pytest.mark.parametrize(
    "expression",
    [
        "quote.__globals__",
        "''.__class__.__mro__",
        "quote('a')|attr('__class__')",
        "'{0.__class__}'.format(quote)",
        "self",
        "lipsum.__globals__",
        "'a' * 10 ** 10",
        "9 ** (9 ** 9)",
    ],
)
def test_a_directive_cannot_reach_pythons_internals_or_stall_the_build(book, expression):
    book.chapter(f"{{{{ {expression} }}}}")
    assert "<class" not in book.run("check").fails("chapters/index.md:3:").said


def test_a_secret_reaches_no_program_unless_the_book_names_it(book, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "hunter2")
    book.write("code/a.c", c_program('puts(getenv("DEPLOY_TOKEN") ? "seen" : "unseen");'))
    book.chapter('{{ output("a.c") }}')
    assert book.results()["a.c", "cpu"]["checksum"] == "unseen"
    book.configure(env=["DEPLOY_TOKEN"])
    assert book.results()["a.c", "cpu"]["checksum"] == "seen"


def test_two_builds_at_once_both_come_out_right_and_never_time_together(book, tmp_path):
    busy = tmp_path / "busy"
    body = f'if (mkdir("{busy}", 0700)) return 1; usleep(20000); rmdir("{busy}"); puts("alone");'
    book.write("code/a.c", c_program(body, "#include <sys/stat.h>"))
    book.manifest('[a]\nsource = "a.c"\nexpect = "alone"\nruns = 40')
    book.chapter('{{ timings("a") }}')
    builds = [book.start("mkdocs", "build", "--site-dir", name) for name in ("site", "site-2")]
    for build in builds:
        finish(build).ok()
    assert book.page().one("code").text == book.page("../site-2/index.html").one("code").text == "alone"


@pytest.fixture
def edited(book):
    """A book in which `fix`, `accept` and `record` each have something to write."""
    book.write("code/a.c", c_printing(1))
    book.write("code/notes.txt", "one\ntwo\nthree\n")
    book.manifest('[a]\nsource = "a.c"\nruns = 1')
    book.chapter('{{ quote("notes.txt", lines="2-3") }}\n\n{{ time("a") }}')
    book.write("chapters/more.md", '{{ quote("notes.txt", lines="1") }}\n')
    book.run("accept").ok()
    book.run("record", "box").ok()
    book.prepend("code/notes.txt", "zero\n")
    book.write("code/a.c", c_printing(2))
    return book


STEPS = [("fix",), ("accept",), ("record", "box"), ("check", "--fresh")]
AUTHORS_FILES = ["chapters/index.md", "chapters/more.md", "bendbook.lock", "book/measurements/box.json"]


def assert_recovers(book):
    for step in STEPS[:3]:
        book.run(*step).ok()
    book.run("check").ok()
    assert '"3-4"' in book.read("chapters/index.md") and '"2"' in book.read("chapters/more.md")
    assert book.results()["a", "cpu"]["checksum"] == "2"
    assert not list(book.root.glob("[!.]*/**/*.partial")) + list(book.root.glob("*.partial"))


@pytest.mark.parametrize("step", range(len(STEPS)), ids=[step[0] for step in STEPS])
def test_a_kill_at_each_write_loses_nothing(edited, tmp_path, step):
    for earlier in STEPS[:step]:
        edited.run(*earlier).ok()
    killer = Path(__file__).parents[1] / "killed_at_write.py"
    for moment in range(1, 50):
        copy = Book(tmp_path / f"copy-{moment}")
        shutil.copytree(edited.root, copy.root, dirs_exist_ok=True)
        args = [sys.executable, killer, str(moment), *STEPS[step]]
        code = subprocess.run(args, cwd=copy.root, capture_output=True).returncode
        assert_recovers(copy)
        if code != -9:
            break
    assert code == 0 and moment > 2


@pytest.mark.parametrize("step", range(len(STEPS)), ids=[step[0] for step in STEPS])
@pytest.mark.parametrize("room", [0, 20])
def test_a_full_disk_leaves_every_file_as_it_was(edited, step, room):
    for earlier in STEPS[:step]:
        edited.run(*earlier).ok()
    for _ in range(2):  # so that the runs are cached, and the disk fills at the author's file
        edited.run("check")
    before = [edited.read(name) for name in AUTHORS_FILES]
    edited.spawn(
        "bendbook",
        *STEPS[step],
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    ).fails()
    assert [edited.read(name) for name in AUTHORS_FILES] == before
    assert_recovers(edited)


def test_a_killed_build_leaves_no_program_and_no_scratch_files(book, tmp_path):
    pids, scratch = tmp_path / "pids", tmp_path / "scratch"
    scratch.mkdir()
    book.write("code/a.c", c_program(f"fork(); {noting_pid(pids)} pause();"))
    book.chapter('{{ timings("a.c") }}')
    build = book.start("mkdocs", "build", env=os.environ | {"TMPDIR": str(scratch)})
    wait_for(lambda: len(pids_in(pids)) == 2)
    build.kill()
    finish(build)
    wait_for(lambda: not any(map(alive, pids_in(pids))) and not any(scratch.iterdir()), seconds=20)
    book.write("code/a.c", c_printing(1))
    assert book.published().one("code").text == "1"
