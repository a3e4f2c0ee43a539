"""The cache knows what a result depended on."""

import random
import socket
import subprocess

import pytest
from book_kit import POW2, c_printing, c_program, put_on_path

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


SHELL = {"sh": {"suffixes": [".sh"], "run": ["sh", "{source}"]}}


@pytest.fixture(params=["watched", "unwatched"])
def watching(request, monkeypatch):
    monkeypatch.setenv("BENDBOOK_WATCH", "1" if request.param == "watched" else "0")
    return request.param == "watched"


def outcomes(book, *args):
    return {name: (row["status"], row.get("checksum")) for name, row in book.results(*args).items()}


def generated_examples(book, outside, rng):
    """Each uses a few of the files outside, each in its own way."""
    ways = {
        "sh": [
            'cat "{0}" 2>/dev/null',
            'if [ -e "{0}" ]; then echo there; fi',
            'ls "{0.parent}"',
            '(cd "{0.parent}" && wc -c < {0.name}) 2>/dev/null',
            "tool_{0.name} 2>/dev/null",
        ],
        "py": [
            'print(os.path.exists("{0}") and open("{0}").read())',
            'print(sorted(os.listdir("{0.parent}")))',
            'print(os.path.exists("{0}") and os.stat("{0}").st_size)',
            "try:\n    import m_{0.name}; print(m_{0.name}.N)\nexcept ImportError: pass",
        ],
        "c": [
            '{{ FILE *f = fopen("{0}", "r"); printf("%d ", f ? fgetc(f) : 0); }}',
            'printf("%d ", access("{0}", F_OK));',
            "\n#if __has_include(<h_{0.name}.h>)\n#include <h_{0.name}.h>\n#endif\n",
        ],
    }
    manifest = ""
    for suffix, own in ways.items():
        for number in range(2):
            steps = "\n".join(way.format(outside / "data" / rng.choice("ab")) for way in own[number::2])
            text = {"sh": f"{steps}\ntrue", "py": f"import os\n{steps}", "c": c_program(steps)}[suffix]
            book.write(f"code/e{number}.{suffix}", text + "\n")
            manifest += f'[{suffix}{number}]\nsource = "e{number}.{suffix}"\n'
    book.manifest(manifest)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_change_a_cached_check_and_a_fresh_one_agree(book, outside, monkeypatch, watching, seed):
    rng = random.Random(seed)
    for name in ("data", "first", "second"):
        (outside / name).mkdir()
    for variable in ("CPATH", "PYTHONPATH"):
        monkeypatch.setenv(variable, f"{outside}/first:{outside}/second")
    put_on_path(monkeypatch, f"{outside}/first:{outside}/second")
    book.configure(env=["PYTHONPATH"], languages=["python"], toolchains=SHELL)
    generated_examples(book, outside, rng)
    texts = {"data/{}": "{}"}
    for folder in ("first", "second"):
        texts[f"{folder}/tool_{{}}"] = "#!/bin/sh\necho {}"
        texts[f"{folder}/m_{{}}.py"] = "N = {}"
        texts[f"{folder}/h_{{}}.h"] = 'puts("{}");'
    history = [outcomes(book)]
    for _ in range(8):
        for pattern in rng.sample(sorted(texts), 3):
            path = outside / pattern.format(rng.choice("ab"))
            if path.exists() and rng.random() < 0.4:
                path.unlink()
            else:
                path.write_text(texts[pattern].format(rng.randrange(20)))
                path.chmod(0o755)
        history.append(outcomes(book))
        assert history[-1] == outcomes(book, "--fresh")
    assert len({str(each) for each in history}) > 4, "the changes must matter"
    assert cached(book) == watching


def test_a_script_is_followed_to_its_interpreter_and_a_link_to_its_target(book, outside):
    book.configure(toolchains=SHELL)
    plain = outside.rename(outside.with_name("plain"))
    (plain / "tool").write_text(f"#!{plain}/interpreter\n")
    (plain / "tool").chmod(0o755)
    book.write("code/a.sh", f"ln -s {plain} link; link/tool")
    book.manifest('[a]\nsource = "a.sh"')
    for value in "12":
        subprocess.run(["cc", "-xc", "-", "-o", plain / "interpreter"], input=c_printing(value).encode())
        assert checksum(book) == {value} and cached(book)


@pytest.mark.parametrize(
    "step", ['echo x >> "$F"; wc -l < "$F"', 'n=$(wc -l < "$F"); echo x >> "$F"; echo $n']
)
def test_a_program_that_changes_what_it_reads_runs_every_time(book, outside, step):
    book.configure(toolchains=SHELL)
    (outside / "count").touch()
    book.write("code/a.sh", f'F="{outside}/count"; {step}')
    book.manifest('[a]\nsource = "a.sh"')
    assert checksum(book) != checksum(book)


def test_a_file_with_new_times_and_the_same_contents_runs_nothing(book, outside):
    book.configure(toolchains=SHELL)
    book.write("code/a.sh", f'cat "{outside}/n"')
    book.manifest('[a]\nsource = "a.sh"\nexpect = 1')
    (outside / "n").write_text("1")
    book.run("check").ok()
    (outside / "n").unlink()
    (outside / "n").write_text("1")
    assert cached(book)


def test_a_program_that_uses_the_network_runs_every_time(book):
    book.configure(languages=["python"])
    with socket.create_server(("127.0.0.1", 0)) as server:
        book.write("code/a.py", f"import socket\nsocket.create_connection({server.getsockname()})")
        book.manifest('[a]\nsource = "a.py"\nexpect = ""')
        book.run("check").ok()
        assert not cached(book)


def test_unwatched_a_program_runs_once_more_and_keeps_its_times(book, monkeypatch):
    monkeypatch.setenv("BENDBOOK_WATCH", "0")
    book.counting("a")
    book.write("code/b.bend", POW2)
    book.manifest(
        '[a]\nsource = "a.c"\nexpect = 1\nruns = 2\n[b]\nsource = "b.bend"\nexpect = 1024\nthreads = [1]'
    )
    book.chapter('{{ time("a") }}')
    first = book.results()
    if first["a", "cpu"].get("busy"):
        pytest.skip("times from a busy machine are never used again")
    book.runs()
    later = book.results()
    assert book.runs() == ["a"] and later["a", "cpu"]["seconds"] == first["a", "cpu"]["seconds"]
    assert later["b", "cpu:1"]["cached"] and not later["a", "cpu"]["cached"]


def test_timed_runs_are_not_watched(book):
    log = f'if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)) fputs("watched\\n", fopen("{book.counter}", "a"));'
    book.write("code/a.c", c_program(log, "#include <sys/prctl.h>"))
    book.manifest('[a]\nsource = "a.c"\nexpect = ""\nruns = 3')
    book.chapter('{{ time("a") }}')
    book.run("check").ok()
    assert book.runs() == ["watched"]


def test_a_wrong_value_is_not_taken_from_the_cache(book, monkeypatch):
    """Its cause is one that no watcher sees."""
    book.write("code/a.c", c_program('printf("%o", umask(0));', "#include <sys/stat.h>"))
    book.manifest('[a]\nsource = "a.c"\nexpect = 22')
    book.spawn("bendbook", "check", umask=0o77).fails("expected 22, found 77")
    book.spawn("bendbook", "check", umask=0o22).ok()


def test_the_cache_stops_growing_and_keeps_what_is_in_use(book):
    book.configure(toolchains=SHELL)
    book.write("code/steady.sh", "echo 0")
    sizes = []
    for number in range(24):
        book.write("code/a.sh", f"echo 0 # {number}")
        book.manifest('[a]\nsource = "a.sh"\nexpect = 0\n[steady]\nsource = "steady.sh"\nexpect = 0')
        assert book.results()["steady", "cpu"]["cached"] == (number > 0)
        sizes.append(len(list((book.root / ".cache").rglob("*"))))
    assert sizes[-1] == sizes[-8] < 24
