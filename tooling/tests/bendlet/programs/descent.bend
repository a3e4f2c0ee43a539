# Self-calls that upstream sees to be smaller.
import Base

law ackermann:
  for +m: Nat
  for n: Nat
  Nat

def ackermann(m, n):
  match m n:
    case 0n _: 1n+n
    case 1n+lower 0n: ackermann(lower, 1n)
    case 1n+lower 1n+fewer: ackermann(lower, ackermann(m, fewer))

def fibonacci(+n: Nat) -> U32:
  match n:
    case 2n+rest: (fibonacci(1n+rest) + fibonacci(rest) : U32)
    case _: U32.from_nat(n)

def through_aliases(-A: Type, items: List<A>) -> Nat:
  match items:
    case []: 0n
    case _ <> rest:
      alias = rest
      1n+through_aliases(A, {alias : List<A>})

def literals(n: Nat) -> Nat:
  match n:
    case 5n: literals(2n)
    case _: n

def under_a_lambda(n: Nat) -> U32 -> U32:
  match n:
    case 0n: x => x
    case 1n+rest: x => under_a_lambda(rest, (x * 2 : U32))

def main() -> Nat & U32 & Nat & Nat & U32:
  (ackermann(2n, 3n), fibonacci(20n), through_aliases(Bool, [True{}, False{}]), literals(5n),
   under_a_lambda(4n)(3))

#|(9n, 6765, 2n, 2n, 48)
