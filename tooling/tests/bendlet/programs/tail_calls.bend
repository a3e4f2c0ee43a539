# Cycles of tail calls, through closures and between defs, with results too wide for registers.
import Base

type Wide is Data:
  Wide{a: Nat, b: Nat, c: Nat, d: Nat}

def steps(count: Nat, +text: String) -> IO(Wide):
  match count:
    case 0n: IO.pure(Wide, Wide{String.length(text), 0n, 0n, 0n})
    case 1n+fewer:
      do IO<Wide>:
        same : String <- IO.pure(String, text)
        steps(fewer, same)

def attempts(count: Nat, total: Nat) -> Maybe<&2, Nat>:
  match count:
    case 0n: Some{total}
    case 1n+fewer:
      do Maybe<&2, Nat>:
        more : Nat <- Some{2n+total}
        attempts(fewer, more)

def first?(+count: Nat, wide: Wide) -> Wide:
  match count:
    case 0n: wide
    case 1n+fewer: choose(U32.is_even(U32.from_nat(fewer)), fewer, wide)

def choose?(is_even: Bool, count: Nat, +wide: Wide) -> Wide:
  match is_even:
    case True{}: turn(3n, count, wide, wide, "ab")
    case False{}: first(count, wide)

# This one loops by itself too.
def turn(times: Nat, count: Nat, wide: Wide, spare: Wide, text: String) -> Wide:
  match times wide:
    case 1n+fewer Wide{a, b, c, d}: turn(fewer, count, Wide{b, c, d, 1n+a}, spare, text)
    case _ _: first(count, wide)

# A closure that has two owners when it is called.
@unsafe
def both(+next: Nat -> Nat, count: Nat) -> Nat:
  match count:
    case 0n: next(next(0n))
    case 1n+fewer: both(next, fewer)

def shown(wide: Wide) -> String:
  Wide{a, b, c, d} = wide
  Nat.show((a + b + c + d : Nat))

def main() -> IO(Unit):
  +name = String.reverse("abc")
  do IO<Unit>:
    stepped : Wide <- steps(500000n, name)
    IO.print(shown(stepped))
    IO.print(Maybe.show(~&2, ~Nat, ~Nat.show, attempts(500000n, 0n)))
    IO.print(shown(first(500000n, Wide{0n, 0n, 0n, 0n})))
    IO.print(Nat.show(both(x => both(y => (x + y + String.length(name) : Nat), 1n), 1n)))

#|3
#|Some(1000000)
#|750000
#|18
