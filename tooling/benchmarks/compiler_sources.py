"""The programs that compiler.py measures."""

from dataclasses import dataclass

from compiler_measure import ROOT, BenchmarkError


@dataclass(frozen=True)
class Workload:
    """One of the book's programs, with the `!` call that it makes and its published checksum."""

    path: str
    call: str
    checksum: str

    def text(self, call: str = "") -> str:
        """The source, with another call in place of its own if one is given."""
        text = (ROOT / "code" / self.path).read_text(encoding="utf-8")
        if text.count(self.call) != 1:
            raise BenchmarkError(f"code/{self.path} no longer calls {self.call} exactly once")
        return text.replace(self.call, call or self.call)


WORKLOADS = {
    "mandelbrot": Workload("mandelbrot/main.bend", "render!(18n, 51n)", "3101455856"),
    "queens": Workload("queens/main.bend", "queens!(17n, 17, 11730)", "2063750025"),
    "nbody": Workload("nbody/main.bend", "nbody!(17n, 300n)", "3516450380"),
    "tree-bitonic": Workload("tree-bitonic/main.bend", "bitonic!(23n)", "3787129428"),
    "pow2": Workload("pow2.bend", "pow2!(26n)", "67108864"),
    "floor": Workload("floor.bend", "nothing!(0)", "0"),
}
SMALL_SIZES = {"nbody": ("nbody!(7n, 300n)", "2215450620"), "tree-bitonic": ("bitonic!(8n)", "971629740")}

HELLO = 'import Base\n\ndef main() -> IO(Unit):\n  IO.print("Hello, world!")\n'

LIST_LENGTH = 1_000_000


def list_rounds(rounds: int) -> str:
    """Builds a list, counts it and drops it, so many times. Prints the sum of the counts."""
    return f"""import Base

def again(rounds: Nat, total: Nat) -> Nat:
  match rounds:
    case 0n: total
    case 1n+fewer: again(fewer, (total + List.length(&2, Nat, List.range({LIST_LENGTH}n)) : Nat))

def main() -> IO(Unit):
  IO.print(Nat.show(again({rounds}n, 0n)))
"""


def many_defs(lines: int) -> str:
    parts = ["import Base\ndef sum0(n: Nat, x: U32) -> U32: x\n"]
    parts += [
        f"""type Shape{n} is Data:
  Dot{n}{{}}
  Line{n}{{length: U32, rest: Shape{n}}}
def size{n}(shape: Shape{n}) -> U32:
  match shape:
    case Dot{n}{{}}: {n}
    case Line{n}{{length, rest}}: (length + size{n}(rest) : U32)
def sum{n}(n: Nat, +x: U32) -> U32:
  a b = sum{n - 1}(n, x) size{n}(Line{n}{{x, Dot{n}{{}}}})
  (a * 31 + b : U32)
"""
        for n in range(1, lines // 10 + 1)
    ]
    return "".join(parts)


def one_long_body(lines: int) -> str:
    lets = [f"  +x{n} = (x{n - 1} * 31 + x{n // 2} : U32)\n" for n in range(1, lines + 1)]
    return f"import Base\ndef long(+x0: U32) -> U32:\n{''.join(lets)}  x{lines}\n"


def one_wide_match(lines: int) -> str:
    numbers = range(lines // 2)
    constructors = "".join(f"  Code{n}{{value: U32}}\n" for n in numbers)
    rows = "".join(f"    case Code{n}{{value}}: (value + {n} : U32)\n" for n in numbers)
    return (
        f"import Base\ntype Code is Data:\n{constructors}def wide(code: Code) -> U32:\n  match code:\n{rows}"
    )


LONG_SOURCES = {"many defs": many_defs, "one long body": one_long_body, "one wide match": one_wide_match}
