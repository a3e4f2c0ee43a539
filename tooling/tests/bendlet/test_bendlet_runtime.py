"""Stack, memory, threads and options of a built program."""

import itertools
import os
import subprocess
import sys

import pytest
from bendlet_harness import (
    PROGRAMS,
    Outcome,
    build_text,
    compile_c,
    emit,
    expectation,
    own_c,
    rts,
    run,
    write,
)

from bendlet.lower.layouts import FLAT_WORDS

RECURSIONS = """
type Tree is Data:
  Tip{}
  Fork{left: Tree, right: Tree}

def count_down(n: Nat) -> List<Nat>:
  match n:
    case 0n: []
    case 1n++p: p <> count_down(p)

def total(items: List<Nat>) -> Nat:
  match items:
    case []: 0n
    case item <> more: (item + total(more) : Nat)

def leaning(n: Nat, tree: Tree) -> Tree:
  match n:
    case 0n: tree
    case 1n+p: leaning(p, Fork{tree, Tip{}})

def height(tree: Tree) -> Nat:
  match tree:
    case Tip{}: 0n
    case Fork{left, right}:
      a b = height(left) height(right)
      1n+Nat.max(a, b)

def chained(n: Nat, last: Nat -> Nat) -> Nat -> Nat:
  match n:
    case 0n: last
    case 1n+p: chained(p, x => 1n+last(x))

def again(rounds: Nat, +n: Nat, sum: Nat) -> Nat:
  match rounds:
    case 0n: sum
    case 1n+p: again(p, n, (sum + List.length(&2, Nat, List.range(n)) : Nat))

# One thread builds each list while the other frees the last.
def hand_over(rounds: Nat, +n: Nat, items: +List<Nat>, sum: Nat) -> Nat:
  match rounds:
    case 0n: sum
    case 1n+p:
      count next = List.length(&2, Nat, items) List.range(n)
      hand_over(p, n, next, (sum + count : Nat))

def say(n: Nat) -> IO(Unit):
  IO.print(Nat.show(n))

def task(name: String, +n: Nat) -> IO(Unit):
  match name:
    case "list": say(total(count_down(n)))
    case "forks": say(height(leaning(n, Tip{})))
    case "closures": say(chained(n, x => x)(0n))
    case "drop-tree": _ = leaning(n, Tip{}); say(n)
    case "drop-closures": _ = chained(n, x => x); say(n)
    case "again": say(again(100n, n, 0n))
    case "hand-over": say(hand_over(100n, n, [], 0n))
    case "square": say((n * n : Nat))
    case "successor": say(1n+n)
    case "array": _ = [0 : U32^n]; say(n)
    case "uneven": _ = {ANode{[0 : U32^n], [0 : U32^1n]} : Array<U32>}; say(n)
    case "die": IO.die(Unit, U32.from_nat(n), "stopped")
    case _: IO.try(Unit, IO.pure(Result<&1, &1, U32 & String, Unit>, Fail{(U32.from_nat(n), name)}))

def start(arguments: List<String>) -> IO(Unit):
  match arguments:
    case [_, name, size]: task(name, Maybe.default(&2, Nat, Nat.read(size), 0n))
    case _: IO.die(Unit, 2, "expected a task and a size")

def main() -> IO(Unit):
  IO.bind(List<String>, Unit, IO.args(), start)
"""

ECHO = """
def main() -> IO(Unit):
  do IO<Unit>:
    arguments : List<String> <- IO.args()
    threads : U32 <- IO.thread_count()
    name : String <- IO.try(String, IO.get_env("NAME"))
    IO.print_err(name)
    IO.print(U32.show(threads) ++ " " ++ List.show(~&1, ~String, ~(s => s), List.tail(&1, String, arguments)))
"""

MILLION = 10**6


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    return build_text(tmp_path_factory.mktemp("tasks"), RECURSIONS)


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    binary = build_text(tmp_path_factory.mktemp("echo"), ECHO)
    return lambda *arguments, **variables: run(binary, *arguments, env={"NAME": "é"} | variables)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("task", ["list", "forks", "closures", "drop-tree", "drop-closures"])
def test_recursion_a_million_deep_works(tasks, task, threads):
    expected = sum(range(MILLION)) if task == "list" else MILLION
    assert run(tasks, task, MILLION, *rts("--threads", threads)) == Outcome(0, f"{expected}\n", "")


def test_tail_calls_take_no_stack_and_no_heap_even_unoptimised(tmp_path):
    source = PROGRAMS / "tail_calls.bend"
    binary = compile_c(emit(source, tmp_path), "-O0")
    assert run(binary, *rts("--stack", "2MB", "--heap", "2MB")) == Outcome(0, expectation(source), "")


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("task", ["list", "forks"])
def test_running_out_of_stack_is_a_message(tasks, task, threads):
    outcome = run(tasks, task, MILLION, *rts("--stack", "2MB", "--threads", threads))
    assert outcome == Outcome(1, "", "bend: memory fault (machine stack overflow?)\n")


def test_a_list_built_and_dropped_a_hundred_times_fits_where_one_does(tasks):
    """The list is 16 million bytes."""
    assert run(tasks, "again", MILLION, *rts("--heap", "17MB")) == Outcome(0, f"{100 * MILLION}\n", "")
    too_small = run(tasks, "again", MILLION, *rts("--heap", "14MB"))
    assert too_small == Outcome(
        1, "", "bend: out of memory: the heap is limited to 14 MB (+RTS --heap sets this)\n"
    )


def test_cells_freed_by_one_thread_are_used_again_by_another(tasks):
    outcome = run(tasks, "hand-over", 100_000, *rts("--heap", "5MB", "--threads", 2))
    assert outcome == Outcome(0, "9900000\n", "")


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="needs Linux's limit on address space")
def test_memory_that_the_system_refuses_is_a_message(tasks):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28))

    outcome = run(tasks, "array", 27, *rts("--stack", "8MB"), preexec_fn=limit)
    assert outcome.status == 1
    assert outcome.stderr.startswith("bend: out of memory")


@pytest.mark.parametrize(
    ("task", "size", "status", "message"),
    [
        ("square", 2**24, 1, "bend: a Nat past the largest immediate 2^48-1"),
        ("square", 2**32, 1, "bend: a Nat past the largest immediate 2^48-1"),
        ("successor", 2**48 - 1, 1, "bend: a Nat past the largest immediate 2^48-1"),
        ("array", 32, 1, "bend: an array past the deepest block class 31"),
        ("uneven", 2, 1, "bend: runtime fail-stop"),
        ("die", 7, 7, "stopped"),
        ("die", 256, 1, "stopped"),
        ("a failed effect", 13, 13, "a failed effect"),
    ],
)
def test_a_fatal_error_has_its_message_and_status(tasks, task, size, status, message):
    assert run(tasks, task, size) == Outcome(status, "", message + "\n")


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_a_message(tasks):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([tasks, "square", "2"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "bend: cannot write the output: No space left on device\n")


@pytest.mark.parametrize(
    ("arguments", "setting", "printed"),
    [
        ("a +RTS --threads 3 -RTS b", "", "3 [a, b]"),
        ("--threads 5 -- --gpu on", "--threads 2", "2 [--threads, 5, --, --gpu, on]"),
        ("+RTS --threads 4", "--gpu off --threads 2", "4 []"),
        ("+RTS --threads 1 --RTS +RTS é -RTS", "", "1 [+RTS, é, -RTS]"),
        ("+RTS --threads 1000 --gpu on", "", "128 []"),
    ],
)
def test_options_go_to_the_run_time_and_the_rest_to_the_program(echo, arguments, setting, printed):
    assert echo(*arguments.split(), BENDRTS=setting) == Outcome(0, printed + "\n", "é\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *((f"--threads {count}", "expected a thread count of 1 or more") for count in ("0", "-1", "2x", "")),
        ("--gpu maybe", "expected on, off, cuda, opencl, cpu-device, simd or a size"),
        ("--gpu-stack 0", "expected a number of words"),
        ("--heap 12", "expected a size like 512MB"),
        ("--fast", "unknown runtime option --fast"),
    ],
)
def test_a_wrong_option_is_refused(echo, options, message):
    outcome = echo("+RTS", *options.split())
    assert (outcome.status, outcome.stdout) == (1, "")
    assert outcome.stderr.startswith(f"bend: {message}")


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs processor affinity")
def test_the_default_is_a_thread_for_each_processor_allowed(tmp_path):
    one = set(itertools.islice(os.sched_getaffinity(0), 1))
    binary = build_text(tmp_path, ECHO)
    assert run(binary, env={"NAME": ""}, preexec_fn=lambda: os.sched_setaffinity(0, one)).stdout == "1 []\n"


def test_only_types_that_are_copied_have_counts(tmp_path):
    owned = "def main() -> Nat: List.length(&2, Nat, List.range(3n))"
    shared = "def main() -> +List<Nat>: +xs = List.range(3n); List.append(&2, Nat, xs, xs)"
    programs = [own_c(write(tmp_path, text), tmp_path) for text in (owned, shared)]
    assert ["add_owner" in text for text in programs] == [False, True]


def test_flat_records_stay_off_the_heap(tmp_path):
    text = """
        type Point is Data:
          Point{x: F32, tag: Maybe<&2, Nat>}
        def main() -> Point & Bool: (Point{1.0, Some{2n}}, True{})
    """
    assert "allocate(" not in own_c(write(tmp_path, text), tmp_path)


@pytest.mark.parametrize("width", [FLAT_WORDS - 2, FLAT_WORDS - 1, FLAT_WORDS + 1])
def test_array_reads_on_each_side_of_the_widest_flat_record(width, tmp_path):
    text = f"""
        type Wide is Data:
          Wide{{{", ".join(f"f{place}: U32" for place in range(width))}}}
        def filled(+last: U32) -> Wide: Wide{{{"0, " * (width - 1)}last}}
        def last(read: Array<Wide> & Wide) -> U32:
          match read:
            case (_, Wide{{{"_, " * (width - 1)}value}}): value
        def main() -> U32 & U32:
          (last(Array.get(Wide, Array.set(Wide, [filled(1) : Wide*2n], 1, filled(2)), 1)),
           last(Array.swap(Wide, [filled(3) : Wide*2n], 0, filled(4))))
    """
    assert run(build_text(tmp_path, text)) == Outcome(0, "(2, 3)\n", "")


@pytest.mark.needs("two-cores")
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has cgroups")
def test_a_cgroups_quota_limits_the_threads(tmp_path):
    main = "def main() -> IO(Unit): IO.bind(U32, Unit, IO.thread_count(), n => IO.print(U32.show(n)))"
    c_file = emit(write(tmp_path, main), tmp_path)
    c_file.write_text(c_file.read_text().replace("/sys/fs/cgroup", str(tmp_path)))
    binary = compile_c(c_file, "-O0")
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert int(run(binary).stdout) >= 2
    (tmp_path / "cpu.max").write_text("70000 100000\n")
    assert run(binary).stdout == "1\n"
