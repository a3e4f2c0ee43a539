# All that a ! call can do without the heap. The tests run this one on the device too.
import Base

type Reading is Data:
  Missing{}
  Whole{value: Nat}
  Measured{valid: Bool, value: F32}

type Span is Data:
  Span{low: U32, high: U32}

def days(month: Nat) -> U32:
  match month:
    case 1n: 28
    case 3n: 30
    case 5n: 30
    case 8n: 30
    case 10n: 30
    case 12n+_: 0
    case _: 31

def combined(a: Reading, b: Reading) -> Reading:
  match a b:
    case Whole{x} Whole{y}: Whole{(x + y : Nat)}
    case Measured{p, x} Measured{q, y}: Measured{p && q, (x * 0.1 + F32.sqrt(y) : F32)}
    case Missing{} _: b
    case _ _: a

# A fork three wide whose branches differ in depth.
def readings(+depth: Nat, +leaf: Reading) -> Reading:
  match depth:
    case 2n+rest:
      a b c = readings(1n+rest, leaf) readings(rest, leaf) readings(rest, Missing{})
      combined(combined(a, c), b)
    case _: leaf

# Every fork but the last leans to one side.
def year(month: Nat) -> U32:
  match month:
    case 0n: 0
    case 1n++earlier:
      this others = days(earlier) year(earlier)
      (this + others : U32)

# Recursion that is no tail call, with a call in the argument of another.
def ackermann(+m: Nat, n: Nat) -> Nat:
  match m n:
    case 0n _: 1n+n
    case 1n+lower 0n: ackermann(lower, 1n)
    case 1n+lower 1n+fewer: ackermann(lower, ackermann(m, fewer))

def widened(a: Span, b: Span) -> Span:
  Span{a_low, a_high} = a
  Span{b_low, b_high} = b
  Span{U32.min(a_low, b_low), U32.max(a_high, b_high)}

def scatter(+depth: Nat, +seed: U32) -> Span:
  match depth:
    case 0n: Span{seed, seed}
    case 1n+below:
      a b = scatter(below, (seed + 1 : U32)) scatter(below, (seed * 2 : U32))
      widened(a, b)

def width(span: Span) -> U32:
  Span{low, high} = span
  (high - low : U32)

# A loop around a fork, each round starting from the last.
def rounds(count: Nat, seed: U32) -> U32:
  match count:
    case 0n: seed
    case 1n+fewer: rounds(fewer, width(scatter(3n, seed)))

# Two defs that call each other, one of them around a fork.
def climb?(+n: Nat, total: U32) -> U32:
  match n:
    case 0n: total
    case 1n+fewer: descend(fewer, U32.inc(total))

def descend(n: Nat, total: U32) -> U32:
  a b = days(1n) year(2n)
  climb(n, (total + a + b : U32))

def twice(~step: U32 -> U32, value: U32) -> U32:
  step(step(value))

def main() -> Reading & Reading & U32 & Nat & U32 & U32 & U32 & F32:
  (readings!(20n, Whole{4294967295n}), readings!(2n, Measured{True{}, 4.0}), year!(100n), ackermann!(2n, 9n),
   rounds!(3n, 2), climb!(3n, 0), twice!(~U32.shl, U32.inc!(4)), F32.exp!(1.0))

#|(Whole{47012712011070n}, Measured{True{}, 2.4}, 365, 21n, 515, 264, 20, 2.7182817)
