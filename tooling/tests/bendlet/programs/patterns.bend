# Rows are tried in order; patterns nest; a matched variable stands for its pattern.
import Base

type Shape is Data:
  Dot{}
  Circle{+radius: U32}
  Box{width: U32, height: U32}

def area(shape: Shape) -> U32:
  match shape:
    case Circle{radius}: (3 * radius * radius : U32)
    case Box{+side, 0}: (side * side : U32)
    case Box{width, height}: (width * height : U32)
    case _: 0
    case Dot{}: "a row that is covered goes unchecked"

def count(n: Nat) -> Nat:
  match n:
    case 0n: Nat.add(n, n)
    case 3n: 30n
    case 5n++rest: Nat.mul(rest, rest)
    case _: n

def word(text: String, letter: Char, weight: F32) -> U32:
  match text letter weight:
    case "yes" _ _: 1
    case SCon{'y', _} 'n' _: 2
    case "" _ 0.0: 3
    case _ _ 2.5: 4
    case _ _ _: 5

def ends(items: List<(U32 & Bool)>) -> U32:
  match items:
    case []: 0
    case [(only, True{})]: only
    case (+first, _) <> (second, False{}) <> _: (first * first + second : U32)
    case _: 99

def residual(order: Cmp) -> U32:
  match order:
    case LT{}: 0
    case other:
      match other:
        case EQ{}: 1
        case GT{}: 2

def crossed(a: U32 & U32, b: Nat) -> U32:
  match a, b:
    case (b, c), 1n+_: b
    case (_, a), 0n: a

def staged(both: U32 & Bool) -> U32:
  (number, keep) = both
  match keep:
    case True{}: number
    case False{}: 0

def never(nothing: Empty, flag: Bool) -> U32:
  match flag:
    case True{}: 1

def main() -> List<U32> & List<Nat> & List<U32> & List<U32> & List<U32>:
  ([area(Dot{}), area(Circle{2}), area(Box{5, 0}), area(Box{2, 7})],
   [count(0n), count(3n), count(9n), count(4n)],
   [word("yes", 'n', 0.0), word("yet", 'n', 0.0), word("", 'n', 0.0), word("", 'n', F32.neg(0.0)),
    word("y", 'y', 2.5)],
   [ends([]), ends([(4, True{})]), ends([(3, True{}), (1, False{})]), ends([(4, False{})])],
   [residual(GT{}), crossed((5, 6), 1n), crossed((5, 6), 0n), staged((8, True{}))])

#|([0, 12, 25, 14], [0n, 30n, 16n, 4n], [1, 2, 3, 5, 4], [0, 4, 10, 99], [2, 5, 6, 8])
