"""Files, processes and the ways a program can end. programs/tasks.bend has the channels."""

import errno
import os

from bendlet_harness import SMALL_STACKS, Outcome, build_text, emit, run, sanitized, write

HELPERS = """
def Answer(-A: Type) -> Type: Result<&1, &1, U32 & String, A>

def tell(~A: Type, ~show: A -> String, answer: Answer(A)) -> IO(Unit):
  match answer:
    case Done{value}: IO.print(show(value))
    case Fail{(errno, reason)}: IO.print(U32.show(errno) ++ " " ++ reason)

def passing(~A: Type, ~show: A -> String, both: File & Answer(A)) -> IO(File):
  (file, answer) = both
  IO.bind(Unit, File, tell(~A, ~show, answer), _ => IO.pure(File, file))

def step(~A: Type, ~show: A -> String, action: IO(File & Answer(A))) -> IO(File):
  IO.bind(File & Answer(A), File, action, passing(~A, ~show))

def done(action: IO(File & Answer(Unit))) -> IO(File): step(~Unit, ~(_ => "ok"), action)
def text(action: IO(File & Answer(String))) -> IO(File): step(~String, ~String.quote, action)
def listed(bytes: +List<U32>) -> String: List.show(~&2, ~U32, ~U32.show, bytes)
def bytes(action: IO(File & Answer(+List<U32>))) -> IO(File): step(~+List<U32>, ~listed, action)
def opens(action: IO(Answer(File))) -> IO(Unit):
  IO.bind(Answer(File), Unit, action, tell(~File, ~(_ => "opened")))

def report(ran: U32 & String & String) -> String:
  (status, out, err) = ran
  U32.show(status) ++ String.quote(out) ++ String.quote(err)

def runs(program: String, arguments: List<String>, input: String, most: U32, milliseconds: U32) -> IO(Unit):
  IO.bind(Answer(U32 & String & String), Unit, Process.run(program, arguments, input, most, milliseconds),
          tell(~(U32 & String & String), ~report))

def main() -> IO(Unit):
  do IO<Unit>:
"""


def printed(directory, steps):
    source = write(
        directory, HELPERS + "".join(f"    {line.strip()}\n" for line in steps.strip().splitlines())
    )
    outcome = run(sanitized(emit(source, directory), "address,undefined"), *SMALL_STACKS, cwd=directory)
    assert (outcome.status, outcome.stderr) == (0, "")
    return outcome.stdout.splitlines()


def test_a_file_is_written_and_read_back(tmp_path):
    steps = r"""
        f : File <- IO.try(File, File.open("né.txt", "w"))
        f : File <- done(File.write(f, "é\nsecond\n"))
        f : File <- done(File.write_bytes(f, [0, 255]))
        f : File <- done(File.write_bytes(f, [65, 256]))
        f : File <- done(File.write_at(f, 3, [83]))
        f : File <- text(File.read(f, 1))
        File.close(f)
        f : File <- IO.try(File, File.open_bytes([110, 195, 169, 46, 116, 120, 116], "r"))
        f : File <- step(~U32, ~U32.show, File.size(f))
        f : File <- text(File.read_line(f, 99))
        f : File <- bytes(File.read_at(f, 9, 99))
        f : File <- bytes(File.read_bytes(f, 2))
        f : File <- text(File.read(f, 4000000000))
        f : File <- text(File.read(f, 9))
        File.close(f)
        f : File <- IO.try(File, File.open("né.txt", "a"))
        f : File <- done(File.write_at(f, 0, [1]))
        File.close(f)
        opens(File.open("né.txt", "x"))
        opens(File.open("absent", "r+"))
        opens(File.open("né.txt", "rw"))
    """
    assert printed(tmp_path, steps) == [
        *("ok", "ok", "22 Invalid argument", "ok", "9 Bad file descriptor"),
        *("12", r'"é\n"', "[10, 0, 255]", "[83, 101]", '"cond\\n\\0\ufffd"', '""'),
        *("22 Invalid argument", "17 File exists", "2 No such file or directory", "22 Invalid argument"),
    ]
    assert (tmp_path / "né.txt").read_bytes() == "é\nSecond\n\0".encode() + b"\xff"


def test_a_process_gets_its_words_as_they_are_and_is_held_to_its_limits(tmp_path):
    steps = r"""
        runs("sh", ["-c", "cat; printf %s \"$0\" >&2; exit 3", "$HOME; é"], "in", 100, 60000)
        runs("sh", ["-c", "kill -9 $$"], "", 100, 60000)
        runs("true", [], String.repeat("unread", 50000n), 100, 60000)
        runs("yes", [], "", 100, 60000)
        runs("sleep", ["60"], "", 100, 20)
        runs("./absent", [], "", 100, 60000)
        runs("true", ["a\0"], "", 100, 60000)
    """
    timed_out = f"{errno.ETIMEDOUT} {os.strerror(errno.ETIMEDOUT)}"
    assert printed(tmp_path, steps) == [
        *('3"in""$HOME; é"', '137""""', '0""""', "27 File too large", timed_out),
        *("2 No such file or directory", "22 Invalid argument"),
    ]


def test_tasks_that_all_wait_on_channels_are_a_deadlock(tmp_path):
    text = """
        def main() -> IO(Maybe<&1, U32>):
          do IO<Maybe<&1, U32>>:
            channel : Chan(U32) <- Chan.new(U32, 1)
            IO.spawn(Unit, IO.bind(Unit, Unit, IO.sleep(5), _ => IO.print("still running")))
            Chan.recv(U32, channel)
    """
    deadlock = "bend: deadlock: every computation waits on a channel\n"
    assert run(build_text(tmp_path, text)) == Outcome(1, "still running\n", deadlock)


def test_exit_ends_every_task_and_says_nothing(tmp_path):
    text = """
        def main() -> IO(Unit):
          do IO<Unit>:
            IO.spawn(Unit, IO.print("never"))
            IO.exit(7)
    """
    assert run(build_text(tmp_path, text)) == Outcome(7, "", "")


def test_arguments_come_as_bytes_and_no_variable_has_an_equals_sign(tmp_path):
    text = """
        def main() -> IO(Unit):
          do IO<Unit>:
            words : List<+List<U32>> <- IO.args_bytes()
            own : List<+List<U32>> = List.tail(&1, +List<U32>, words)
            IO.print(List.show(~&1, ~+List<U32>, ~List.show(~&2, ~U32, ~U32.show), own))
            IO.bind(String, Unit, IO.try(String, IO.get_env("KEY=a")), IO.print)
    """
    outcome = run(build_text(tmp_path, text), os.fsdecode(b"a\xff"), env={"KEY": "a=b"})
    assert outcome == Outcome(2, "[[97, 255]]\n", "No such file or directory\n")
