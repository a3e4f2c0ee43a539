"""Up to each limit a program compiles. Past it, bendlet answers "unsupported" and names the limit."""

import pytest
from bendlet_harness import Outcome, bendlet, compile_c, emit, run, write

from bendlet import limits


def nested_calls(depth):
    return f"def main() -> U32: {'U32.inc(' * depth}0{')' * depth}"


def nested_matches(depth):
    rows = "".join(
        f"{' ' * n} match n{n}:\n{' ' * n} case 0n: {n}\n{' ' * n} case 1n+n{n + 1}:\n" for n in range(depth)
    )
    return f"def f(n0: Nat) -> U32:\n{rows}  {depth}\ndef main() -> U32: f({depth}n)"


def many_lets(count):
    return "def main() -> U32:\n  x : U32 = 1\n" + "  x = U32.inc(x)\n" * (count - 1) + "  x"


def long_sum(count):
    return f"def main() -> U32: (0{' + 1' * count} : U32)"


def long_list(count):
    return f"def main() -> U32: U32.from_nat(List.length(&1, U32, [{'7, ' * count}]))"


def many_steps(count):
    return "def main() -> IO(Unit):\n do IO<Unit>:\n" + '  IO.write("")\n' * count + f'  IO.print("{count}")'


def long_pattern(size):
    return (
        f"def f(n: Nat) -> U32: match n:\n  case {size}n: {size}\n  case _: 0\ndef main() -> U32: f({size}n)"
    )


def many_parameters(count):
    names = [f"p{n}" for n in range(count)]
    call = f"f({', '.join('1' * count)})"
    parameters = ", ".join(f"{name}: U32" for name in names)
    return (
        f"def f({parameters}) -> U32: ({' + '.join(names)} : U32)\ndef main() -> U32: a b = {call} {call}; b"
    )


def doubling_type(steps):
    aliases = "".join(f"def T{n + 1}() -> Type: T{n} & T{n}\n" for n in range(steps))
    return f"def T0() -> Type: U32\n{aliases}def f(x: T{steps}) -> U32: 0"


def doubling_match(pairs):
    names = [f"b{n}" for n in range(2 * pairs)]
    rows = [["True{}" if n % pairs == row else "_" for n in range(2 * pairs)] for row in range(pairs)]
    cases = "".join(f"  case {' '.join(row)}: 1\n" for row in [*rows, ["_"] * 2 * pairs])
    return f"def f({' '.join(f'{name}: Bool' for name in names)}) -> U32: match {' '.join(names)}:\n{cases}"


GROWING_TYPE = """
def grow(-A: Data, n: Nat, +x: A) -> U32:
  match n:
    case 0n: 0
    case 1n+p: grow(Maybe<&2, A>, p, Some{x})
def main() -> U32: grow(U32, 3n, 1)
"""

PAST = {
    "source": ("#" * limits.SOURCE_BYTES, f"a source file over {limits.SOURCE_BYTES} bytes"),
    "calls": (nested_calls(limits.NESTING), f"nesting deeper than {limits.NESTING} levels"),
    "parentheses": ("def f() -> U32: " + "(" * 100_000, "nesting deeper than"),
    "matches": (nested_matches(limits.NESTING), "nesting deeper than"),
    "lets": (many_lets(limits.CHAIN + 1), f"more than {limits.CHAIN} statements"),
    "sum": (long_sum(limits.CHAIN), f"more than {limits.CHAIN} statements"),
    "list": (long_list(limits.CHAIN + 2), f"more than {limits.CHAIN} statements"),
    "pattern": (long_pattern(limits.PATTERN_SIZE + 1), f"a Nat pattern longer than {limits.PATTERN_SIZE}"),
    "type": (
        doubling_type(60) + "\ndef main() -> Maybe<T60>: None{}",
        f"a type of more than {limits.TYPE_SIZE} names",
    ),
    "branches": (doubling_match(24), f"a def that unfolds to over {limits.MATCH_BRANCHES} branches"),
    "specialisations": (GROWING_TYPE, "polymorphic recursion"),
}
WITHIN = [
    (nested_calls, limits.NESTING - 1),
    (nested_matches, limits.NESTING - 2),
    (many_lets, limits.CHAIN),
    (long_sum, limits.CHAIN - 1),
    (long_list, 2000),
    (many_steps, 200),
    (many_parameters, 200),
    (long_pattern, limits.PATTERN_SIZE),
]


@pytest.mark.parametrize("name", PAST)
def test_past_a_limit_is_unsupported(name, tmp_path):
    text, feature = PAST[name]
    outcome = bendlet(write(tmp_path, text), "-o", tmp_path / "main.c")
    assert outcome.status == 3
    assert outcome.stderr.startswith(f"bendlet: unsupported: {feature}")
    assert len(outcome.stderr) < 1500


@pytest.mark.parametrize(("program", "size"), WITHIN)
def test_a_large_program_within_the_limits_runs(program, size, tmp_path):
    binary = compile_c(emit(write(tmp_path, program(size)), tmp_path), "-O0")
    assert run(binary) == Outcome(0, f"{size}\n", "")
