"""The cache knows what a result depended on."""

import random
import subprocess
import sys

import pytest
from book_kit import c_program, put_on_path

PRINT_N = c_program('printf("%d", N);', '#include "n.h"')


def checksum(book, *args):
    return {row.get("checksum") for row in book.results(*args).values()}


def cached(book):
    return all(row["cached"] for row in book.results().values())


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def outside(tmp_path):
    (folder := tmp_path / "outside dir").mkdir()
    return folder


def test_flags_in_cc_are_part_of_the_key(book, monkeypatch):
    book.write("code/a.c", c_program('printf("%d", N);', "#ifndef N\n#define N 1\n#endif"))
    book.chapter('{{ checksum("a.c") }}')
    with monkeypatch.context() as patch:
        patch.setenv("CC", "cc -DN=2")
        assert checksum(book) == {"2"}
    assert checksum(book) == {"1"}


@pytest.mark.parametrize("compiler", ["cc", pytest.param("clang", marks=pytest.mark.needs("clang"))])
@pytest.mark.parametrize("way", ["CPATH", "-I", "an absolute include"])
def test_a_header_outside_the_book_is_followed(book, outside, monkeypatch, way, compiler):
    monkeypatch.setenv("CC", compiler)
    if way == "CPATH":
        monkeypatch.setenv("CPATH", str(outside))
    book.write(
        "code/a.c",
        f'#define H "{outside}/n.h"\n' + PRINT_N.replace('"n.h"', "H") if "absolute" in way else PRINT_N,
    )
    book.manifest('[a]\nsource = "a.c"\n' + f'flags = ["-I{outside}"]' * (way == "-I"))
    for value in "12":
        (outside / "n.h").write_text(f"#define N {value}\n")
        assert checksum(book) == {value} and cached(book)


def test_an_object_file_in_flags_reaches_the_linker_whole(book):
    book.write("two.c", 'const char *two = "\\r\\n\\r";')
    subprocess.run(["cc", "-c", "two.c", "-o", "code/two.o"], cwd=book.root, check=True)
    book.write("code/a.c", c_program('printf("%zu", strlen(two));', "extern const char *two;"))
    book.manifest('[a]\nsource = "a.c"\nflags = ["two.o"]\nexpect = 3')
    book.run("check").ok()


def test_flags_with_no_build_step_are_refused(book):
    book.configure(toolchains={"sh": {"suffixes": [".sh"], "run": ["sh", "{source}"]}})
    book.write("code/a.sh", "echo 1")
    book.manifest('[a]\nsource = "a.sh"\nflags = ["-x"]')
    book.run("check").fails("code/examples.toml:3:", "the toolchain `sh` has none")


def test_a_tool_that_comes_to_hide_another_on_path_is_seen(book, outside, monkeypatch):
    for name in ("late", "early"):
        (outside / name).mkdir()
        put_on_path(monkeypatch, outside / name)
    book.configure(toolchains={"own": {"suffixes": [".own"], "run": ["tool"], "version": ["echo", "1"]}})
    book.write("code/a.own", "")
    book.manifest('[a]\nsource = "a.own"')
    for name in ("late", "early"):
        script(outside / name / "tool", f"echo {name}")
        assert checksum(book) == {name}


def test_a_log_that_a_program_writes_is_no_dependency(book, outside):
    book.write("code/a.c", c_program('fputs("x", fopen(argv[1], "a"));'))
    book.manifest(f'[a]\nsource = "a.c"\nexpect = ""\nargs = ["{outside}/log"]')
    book.run("check").ok()
    (outside / "log").unlink()
    assert cached(book)


def test_the_preview_compiles_again_when_a_header_outside_changes(book, outside, serve, monkeypatch):
    monkeypatch.setenv("CPATH", str(outside))
    (outside / "n.h").write_text("#define N 111\n")
    book.write("code/a.c", PRINT_N)
    book.chapter('{{ checksum("a.c") }}')
    server = serve()
    server.shows("111")
    (outside / "n.h").write_text("#define N 222\n")
    book.chapter('Now {{ checksum("a.c") }}')
    server.shows("Now 222")


@pytest.mark.parametrize("seed", range(3))
def test_after_any_change_a_cached_check_and_a_fresh_one_agree(book, outside, monkeypatch, seed):
    for name in ("first", "second", "modules", "lib"):
        (outside / name).mkdir()
    monkeypatch.setenv("CPATH", f"{outside}/first:{outside}/second")
    monkeypatch.setenv("PYTHONPATH", str(outside / "modules"))
    python = {
        "suffixes": [".py"],
        "run": [sys.executable, "-B", "{source}"],
        "version": [sys.executable, "-V"],
    }
    own = {
        "suffixes": [".own"],
        "run": [str(outside / "tool"), str(outside / "rules")],
        "version": ["echo", "1"],
    }
    book.configure(env=["PYTHONPATH", "SIZE"], toolchains={"python": python, "own": own})
    body = 'printf("%d %d %d %d %c", N, M, W, lib(), fgetc(fopen(argv[1], "r")));'
    book.write("code/a.c", c_program(body, '#include "n.h"\nint lib(void);'))
    book.write("code/b.py", "import os, rate\nprint(rate.RATE, os.environ['SIZE'])")
    book.write("code/c.own", "")
    flags = f'flags = ["-L{outside}/lib", "-l:lib.o"]\nargs = ["{outside}/data"]'
    book.manifest(f'[a]\nsource = "a.c"\n{flags}\n[b]\nsource = "b.py"\n[c]\nsource = "c.own"')

    def library(n):
        command = ["cc", "-xc", "-c", "-", "-o", outside / "lib/lib.o"]
        subprocess.run(command, input=f"int lib(void) {{ return {n}; }}".encode(), check=True)

    changes = [
        lambda n: (outside / "second/n.h").write_text(f"#define N {n}"),
        lambda n: monkeypatch.setenv("CC", f"'{outside}/cc' -DM={n}"),
        lambda n: script(outside / "cc", f'exec cc -DW={n} "$@"'),
        library,
        lambda n: (outside / "data").write_text(str(n)),
        lambda n: (outside / "modules/rate.py").write_text(f"RATE = {n}"),
        lambda n: monkeypatch.setenv("SIZE", str(n)),
        lambda n: script(outside / "tool", f'echo {n} $(cat "$1")'),
        lambda n: (outside / "rules").write_text(str(n)),
    ]
    for change in changes:
        change(0)
    changes.append(lambda n: (outside / "first/n.h").write_text(f"#define N -{n}"))  # it hides the other
    random.Random(seed).shuffle(changes)
    assert checksum(book) == {"0 0 0 0 0", "0 0"} and cached(book)
    for number, change in enumerate(changes, 1):
        change(number % 9 + 1)
        assert checksum(book) == checksum(book, "--fresh"), number
