# @unsafe lifts descent, the order of defs, and the demand that + be on Data.
import Base

@unsafe
def collatz(+n: U32, steps: U32) -> U32:
  match n:
    case 1: steps
    case _: collatz(Bool.pick(U32, U32.is_even(n), (n / 2 : U32), (3 * n + 1 : U32)), U32.inc(steps))

def even?(n: Nat) -> Bool:
  match n:
    case 0n: True{}
    case 1n+rest: odd(rest)

def odd(n: Nat) -> Bool:
  match n:
    case 0n: False{}
    case 1n+rest: even(rest)

@unsafe
def thrice(+step: String -> String, +items: List<U32>) -> String & List<U32>:
  (step(step(step(""))), List.append(&1, U32, items, items))

def main() -> U32 & Bool & String & List<U32>:
  (collatz(27, 0), even(1001n), thrice(String.append(U32.show(12)), [1, 2]))

#|(111, False{}, "121212", [1, 2, 1, 2])
