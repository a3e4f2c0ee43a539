import Base

def hash(n: U32) -> U32:
  +a = (n * 2654435761 : U32)
  +b = ((a .^. a >> 15n) * 2246822519 : U32)
  (b .^. b >> 13n : U32)

# Two calls, and an addition after them. They are not a parallel let.
def halves(+depth: Nat, +first: U32) -> U32:
  match depth:
    case 0n:
      hash(first)
    case 1n+below:
      (halves(below, first) + halves(below, (first + (1 << below) : U32)) : U32)

# One call, and nothing after it.
def onwards(count: Nat, +next: U32, total: U32) -> U32:
  match count:
    case 0n:
      total
    case 1n+rest:
      onwards(rest, (next + 1 : U32), (total + hash(next) : U32))

def recursive(from: U32) -> U32:
  halves(9n, from)

def tail(from: U32) -> U32:
  onwards(512n, from, 0)

# A fork with 512 numbers in each of its 2^depth leaves.
def shares(+depth: Nat, +first: U32) -> U32:
  match depth:
    case 0n:
      recursive(first)
    case 1n+below:
      a b = shares(below, first) shares(below, (first + (512 << below) : U32))
      (a + b : U32)

def main() -> IO(Unit):
  IO.print(U32.show(shares!(16n, 0)))
