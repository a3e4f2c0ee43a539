# Arrays are flat and updated in place; an index wraps; cells may be of any type.
import Base

type Particle is Data:
  Particle{mass: F32, name: String}

type Desk is Type:
  Desk{cells: Array<U32>, +next: U32}

def written() -> Array<U32> & U32:
  cells = [1 + 1 : U32*4n]
  cells[1] <- 7
  cells[2 + 4] <- 8; moved = cells
  moved[5]

def push(desk: Desk, value: U32) -> Desk:
  Desk{cells, next} = desk
  Desk{cells[next] <- value, U32.inc(next)}

def mirrored(~T: Type, array: Array<T>) -> Array<T>:
  match array:
    case ALeaf{cell}: array
    case ANode{front, back}: ANode{mirrored(~T, back), mirrored(~T, front)}

def diverge(copies: Array<String> & Array<String>) -> Array<String> & Array<String>:
  (one, other) = copies
  (Array.set(String, one, 0, "new"), other)

def call_first(swapped: Array<(U32 -> U32)> & (U32 -> U32)) -> U32:
  (_, function) = swapped
  function(1)

def rows() -> Array<Array<U32>>:
  ANode{ALeaf{[1 : U32^0n]}, ALeaf{[2 : U32^1n]}}

def main() -> (Array<U32> & U32) & Desk & Array<Nat> & (Array<String> & Array<String>)
              & (Array<Particle> & Particle) & U32 & (Array<Array<U32>> & U32) & List<String>:
  (written(), push(push(Desk{[0 : U32*2n], 1}, 5), 6),
   mirrored(~Nat, Array.map(~U32, ~Nat, ~U32.to_nat, ([0 : U32*4n][1] <- 1)[2] <- 2)),
   diverge(Array.clone(String, ["old" : String^1n])),
   Array.get(Particle, [Particle{1.5, "p"} : Particle*1n], 9),
   call_first(Array.swap(U32 -> U32, ANode{ALeaf{U32.add(9)}, ALeaf{U32.inc}}, 0, x => x)),
   Array.size(Array<U32>, rows()), Array.to_list(~String, ANode{ALeaf{"a"}, ALeaf{"b"}}))

#|(([2, 7, 8, 2], 7), Desk{[6, 5], 3}, [0n, 2n, 1n, 0n], (["new", "old"], ["old", "old"]), ([Particle{1.5, "p"}], Particle{1.5, "p"}), 10, ([[1], [2, 2]], 2), ["a", "b"])
