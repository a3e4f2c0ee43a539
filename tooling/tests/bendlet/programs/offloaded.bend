import Base

# Each kind of heap value, as the argument of a `!` call, as its result, and inside it.

type Shape is Data:
  Dot{}
  Pair2{left: Shape, size: F32, right: Shape}

def mirror(shape: Shape) -> Shape:
  match shape:
    case Dot{}: Dot{}
    case Pair2{left, size, right}:
      a b = mirror(right) mirror(left)
      Pair2{a, (size * 2.0 : F32), b}

def shout(+text: String) -> String:
  String.append(text, String.append("! ", U32.show(U32.from_nat(String.length(text)))))

def squares(count: Nat, +at: U32, cells: Array<U32>) -> Array<U32>:
  match count:
    case 0n: cells
    case 1n+rest: squares(rest, U32.inc(at), Array.set(U32, cells, at, (at * at : U32)))

def adder(names: List<&2, String>) -> Nat -> Nat:
  n => Nat.add(n, List.length(&2, String, names))

def apply(f: Nat -> Nat, n: Nat) -> Nat:
  f(n)

def inside(n: Nat) -> Nat:
  apply(adder(["a", "b"]), List.length(&2, Nat, List.range(n)))

def main() -> Shape & String & Array<U32> & Nat & Nat & Nat:
  (mirror!(Pair2{Pair2{Dot{}, 1.5, Dot{}}, 2.0, Dot{}}), shout!("héllo"), squares!(4n, 0, [9 : U32^2n]),
   apply!(adder(["x"]), 4n), apply(adder!(["x", "y", "z"]), 4n), inside!(1000n))

#|(Pair2{Dot{}, 4.0, Pair2{Dot{}, 3.0, Dot{}}}, "héllo! 5", [0, 1, 4, 9], 5n, 7n, 1002n)
