"""The heap on a device, and launches that end on time."""

import re

import pytest
from bendlet_harness import PROGRAMS, REPORT, Outcome, build, build_text, expectation, launches, rts

SIZED = """
type Tree is Data:
  Leaf{value: U32}
  Node{left: Tree, right: Tree}

def grow(+depth: Nat, +value: U32) -> Tree:
  match depth:
    case 0n: Leaf{value}
    case 1n+below:
      a b = grow(below, value) grow(below, (value + 1 : U32))
      Node{a, b}

def doubled(depth: Nat, +tree: Tree) -> Tree:
  match depth:
    case 0n: tree
    case 1n+below: doubled(below, Node{tree, tree})

def total(tree: Tree) -> U32:
  match tree:
    case Leaf{value}: value
    case Node{left, right}:
      a b = total(left) total(right)
      (a + b : U32)

def height(tree: Tree) -> U32:
  match tree:
    case Leaf{_}: 0
    case Node{left, _}: U32.inc(height(left))

def left_of(tree: Tree) -> Tree:
  match tree:
    case Node{left, _}: left
    case other: other

def churn(turns: Nat, sum: U32) -> U32:
  match turns:
    case 0n: sum
    case 1n+rest:
      +tree = grow(5n, 0)
      _ = [0 : U32^6n]
      churn(rest, (sum + total(tree) + height(tree) : U32))

def hoard(n: Nat) -> U32:
  U32.from_nat(List.length(&2, Nat, List.range(n)))

def spin(turns: Nat, state: U32) -> U32:
  match turns:
    case 0n: state
    case 1n+rest: spin(rest, (state * 1664525 + 1013904223 : U32))

def spins(turns: Nat, +each: Nat, state: U32) -> U32:
  match turns:
    case 0n: state
    case 1n+rest: spins(rest, each, spin(each, state))

def task(name: String, +n: Nat) -> U32:
  match name:
    case "churn": churn!(n, 0)
    case "hoard": hoard!(n)
    case "shared": height(left_of!(doubled!(n, Leaf{1})))
    case "spin": spin!(n, 0)
    case "spins": spins!((n / 1000n : Nat), 1000n, 0)
    case "mixed": U32.add(spin!(n, 0), U32.from_nat(String.length(F32.show!(0.5))))
    case _: 0

def start(arguments: List<String>) -> IO(Unit):
  match arguments:
    case [_, name, size]: IO.print(U32.show(task(name, Maybe.default(&2, Nat, Nat.read(size), 0n))))
    case _: IO.die(Unit, 2, "expected a task and a size")

def main() -> IO(Unit):
  IO.bind(List<String>, Unit, IO.args(), start)
"""


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    return build_text(tmp_path_factory.mktemp("sized"), SIZED)


def spun(turns):
    a = 1664525
    return 1013904223 * ((pow(a, turns, (a - 1) * 2**32) - 1) // (a - 1)) % 2**32


def test_trees_arrays_strings_and_closures_go_there_and_back(device, tmp_path):
    source = PROGRAMS / "offloaded.bend"
    outcome = device.run(build(source, tmp_path), *REPORT)
    assert (outcome.status, outcome.stdout) == (0, expectation(source))
    assert launches(outcome) >= source.read_text().count("!(")


def test_memory_is_reused_so_a_long_loop_does_not_fill_the_heap(device, sized):
    turns = 30_000  # each makes over 1 KB
    outcome = device.run(sized, "churn", turns, *rts("--heap", "4MB"), *REPORT)
    assert outcome.stdout == f"{turns * (5 * 2**4 + 5)}\n"
    assert launches(outcome) < turns  # its forks are too small to be worth a launch each


def test_a_full_heap_is_an_error_and_never_a_wrong_value(device, sized):
    statuses = []
    for n in (1000, 40_000, 80_000, 160_000, 10_000_000):
        outcome = device.run(sized, "hoard", n, *rts("--heap", "4MB"))
        if outcome != Outcome(0, f"{n}\n", ""):
            assert (outcome.status, outcome.stdout) == (1, "")
            assert outcome.stderr.startswith("bend: out of memory: the heap on the device is full")
        statuses.append(outcome.status)
    assert statuses == sorted(statuses) and set(statuses) == {0, 1}


def test_what_is_shared_is_copied_once_each_way(device, sized):
    assert device.run(sized, "shared", 60) == Outcome(0, "59\n", "")


@pytest.mark.parametrize("task", ["spin", "spins"])
def test_a_long_loop_is_cut_into_launches(device, sized, task):
    turns = 50_000_000
    outcome = device.run(sized, task, turns, *rts("--gpu-trace"))
    assert outcome.stdout == f"{spun(turns)}\n"
    trace = re.findall(r"paused=(\d+) budget=(\d+)", outcome.stderr)
    assert [paused for paused, _ in trace] == ["1"] * (len(trace) - 1) + ["0"]
    assert sum(int(budget) for _, budget in trace) >= 2 * turns > int(trace[0][1])


def test_a_bang_that_cannot_run_there_does_not_keep_the_others_off(device, sized):
    outcome = device.run(sized, "mixed", 10, *REPORT)
    assert (outcome.stdout, launches(outcome)) == (f"{spun(10) + 3}\n", 1)
    assert "gpu-report on the threads: F32.show!(..) needs the host's run time" in outcome.stderr
