"""The command line, which is upstream's."""

import os
import sys

import pytest
from bendlet_harness import PROGRAMS, Outcome, bendlet, run, write

from bendlet import compiler
from bendlet.emit import primitives

COMMAND = [sys.executable, "-m", "bendlet"]
CHECKED = Outcome(0, "ALL PROOFS CHECK\nUse --verdict for mathematical validity.\n", "")
ONE = "def main() -> U32: 1"


@pytest.fixture(autouse=True)
def in_a_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_version():
    assert run(*COMMAND, "version") == Outcome(0, "bendlet 0.2.0\n", "")


def test_help_succeeds_only_when_asked_for():
    assert (bendlet("--help").status, bendlet().status) == (0, 1)
    assert "--check-only" in bendlet("--help").stdout


def test_a_run_passes_on_arguments_and_status_and_leaves_no_file(tmp_path):
    text = """
        def main() -> IO(Unit):
          do IO<Unit>:
            arguments : List<String> <- IO.args()
            IO.print(List.show(~&1, ~String, ~(s => s), arguments))
            IO.die(Unit, 9, "done")
    """
    write(tmp_path, text)
    outcome = run(
        *COMMAND, "main.bend", "a b", "+RTS", "--", "-o", env=os.environ | {"TMPDIR": str(tmp_path)}
    )
    assert outcome == Outcome(9, "[main.bend, a b, +RTS, -o]\n", "done\n")
    assert os.listdir() == ["main.bend"]  # noqa: PTH208


def test_one_command_may_write_both_c_and_a_binary(tmp_path):
    write(tmp_path, ONE, "a $name.bend")
    assert bendlet("a $name.bend", "-o", "it's.c", "-o", "-out; x") == Outcome(0, "", "")
    assert run(tmp_path / "-out; x") == Outcome(0, "1\n", "")
    assert "#define BANGS 0" in (tmp_path / "it's.c").read_text()


def test_the_c_is_the_same_from_any_directory_and_any_run(tmp_path):
    for seed, directory in enumerate([PROGRAMS, tmp_path]):
        source = os.path.relpath(PROGRAMS / "forks.bend", directory)
        environment = os.environ | {"PYTHONHASHSEED": str(seed)}
        assert run(*COMMAND, source, "-o", tmp_path / f"{seed}.c", cwd=directory, env=environment).status == 0
    assert (tmp_path / "0.c").read_bytes() == (tmp_path / "1.c").read_bytes()


def test_a_file_without_main_is_checked(tmp_path):
    assert bendlet(write(tmp_path, "def f() -> U32: 1")) == CHECKED
    assert bendlet(write(tmp_path, "", base=False)) == CHECKED


def test_check_only_runs_nothing(tmp_path):
    assert (
        bendlet(write(tmp_path, 'def main() -> IO(Unit): IO.die(Unit, 5, "ran")'), "--check-only") == CHECKED
    )


def test_check_only_fails_what_relies_on_unsafe():
    outcome = bendlet(PROGRAMS / "unsafe.bend", "--check-only")
    assert (outcome.status, outcome.stdout) == (1, "")
    assert outcome.stderr.splitlines() == [
        "SOME PROOFS FAIL",
        "Error: 5 defs rely on unsafe or foreign code:",
        "defs that depend on @unsafe: collatz, even, odd, thrice, main",
    ]


def test_a_file_without_base_runs_and_is_not_built(tmp_path):
    write(tmp_path, "type Nat is Data: Zero{} Succ{pred: Nat}\ndef main() -> Nat: 1n+2n", base=False)
    assert run(*COMMAND, "main.bend") == Outcome(0, "3n\n", "")
    assert bendlet("main.bend", "-o", "main") == Outcome(1, "", "Error: a build needs import Base\n")


@pytest.mark.parametrize(
    ("text", "arguments", "status", "message"),
    [
        (ONE, "--threads 2", 1, "bend: unknown option --threads"),
        (ONE, "-o", 1, "bend: -o needs an output file"),
        (ONE, "--check-only -o x", 1, "bend: --check-only takes no other option"),
        (ONE, "extra -o x", 1, "bend: arguments go to a run"),
        (ONE, "-o main.bend", 1, "bend: -o main.bend is a file the program reads"),
        (ONE, "-o .", 1, "bend: -o . is a file the program reads, or a directory"),
        (ONE, "-o no/such.c", 1, "bend: -o no/such.c is in a directory that does not exist"),
        (ONE, "-o x.js", 3, "bendlet: unsupported: the JavaScript target"),
        (ONE, "--verdict", 3, "bendlet: unsupported: the second kernel (--verdict)"),
        ("", "-o x", 1, "Error: no main to run"),
        ("def main(x: U32) -> U32: x", "-o x", 1, "Error: main's type @x:U32 -> U32 cannot be printed"),
        (
            "def main() -> Word(1n): WCon{True{}, WNil{}}",
            "-o x",
            1,
            "Error: main's type Word.Con<0n> cannot be printed",
        ),
        ("def main() -> Maybe<(U32 -> U32)>: None{}", "-o x", 1, "Error: main's type Maybe<"),
        (
            "def f(-T: Data, x: T) -> Array<T>: [x : T^0n]\ndef main() -> Array<U32>: f(U32, 1)",
            "-o x",
            1,
            "Error: an open Array element type",
        ),
    ],
)
def test_refuses_and_writes_nothing(text, arguments, status, message, tmp_path):
    source = write(tmp_path, text)
    outcome = bendlet("main.bend", *arguments.split())
    assert (outcome.status, outcome.stdout) == (status, "")
    assert outcome.stderr.startswith(message)
    assert list(tmp_path.iterdir()) == [source]
    assert source.read_text().endswith(text)


@pytest.mark.parametrize(("name", "message"), [("none.bend", "no such file"), (".", "cannot read")])
def test_a_source_that_cannot_be_read(name, message):
    outcome = bendlet(name)
    assert outcome.status == 1
    assert message in outcome.stderr


@pytest.mark.parametrize(
    ("data", "status", "text"),
    [
        (b"import Base\r\n\r\ndef f() -> U32:\r\n  1\r\n", 0, ""),
        (b"import Base\n# caf\xe9\ndef f() -> U32: 1", 0, ""),
        (b"import Base\ndef caf\xe9() -> U32: 1", 1, "Save the file as UTF-8."),
        (b"\xef\xbb\xbfdef f() -> U32: 1", 1, "byte order mark"),
        ("import Base\n".encode("utf-16"), 1, "Save the file as UTF-8."),
    ],
)
def test_line_ends_and_encodings(data, status, text, tmp_path):
    (tmp_path / "main.bend").write_bytes(data)
    outcome = bendlet("main.bend")
    assert outcome.status == status
    assert text in outcome.stderr


@pytest.mark.parametrize(
    ("cc", "message"),
    [
        ("./no-such-compiler", "cannot run the C compiler ./no-such-compiler"),
        ("cc --no-such-flag", "cc failed to build main"),
        ("cc '", "cannot read $CC"),
    ],
)
def test_a_failure_of_the_c_compiler_is_not_the_programs_fault(cc, message, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", cc)
    outcome = bendlet(write(tmp_path, ONE), "-o", "main")
    assert outcome.status == 4
    assert outcome.stderr.startswith(f"bendlet: {message}")


def test_a_bug_in_bendlet_exits_4_without_a_traceback(tmp_path, monkeypatch):
    monkeypatch.setattr(compiler, "check_file", lambda path: 1 / 0)
    message = "bendlet: internal error, please report it: ZeroDivisionError: division by zero\n"
    assert bendlet(write(tmp_path, ONE)) == Outcome(4, "", message)


def test_mistyped_c_is_never_built(tmp_path, monkeypatch):
    monkeypatch.setitem(primitives.TEMPLATES, "U32.inc", "&{0}")
    outcome = bendlet(write(tmp_path, "def main() -> U32: U32.inc(1)"), "-o", tmp_path / "main")
    assert outcome.status == 4
    assert "int-conversion" in outcome.stderr
