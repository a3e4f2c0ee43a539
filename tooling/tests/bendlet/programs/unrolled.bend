# Short loops become straight code, loops that write arrays take several steps a round, and choices become arithmetic.
import Base

def weighted(count: Nat, total: Nat) -> Nat:
  match count:
    case 0n: total
    case 1n++rest: weighted(rest, (total * 10n + count : Nat))

def three() -> Nat: 3n

# It leaves early, and owns what it carries.
def skip(count: Nat, items: +List<U32>, seen: +List<U32>) -> +List<U32>:
  match count items:
    case 1n+rest item <> more: skip(rest, more, item <> seen)
    case _ _: seen

# One list comes round twice.
def echo(count: Nat, a: +List<U32>, +b: +List<U32>) -> +List<U32>:
  match count a:
    case 1n+rest _ <> _: echo(rest, b, b)
    case _ _: List.append(&2, U32, a, b)

def stored(+index: U32, read: Array<U32> & U32) -> Array<U32>:
  (cells, before) = read
  Array.set(U32, cells, index, (before * 2 + index : U32))

def fill(count: Nat, +index: U32, cells: Array<U32>) -> Array<U32>:
  match count:
    case 0n: cells
    case 1n+rest: fill(rest, (index + 1 : U32), stored(index, Array.get(U32, cells, (index - 1 : U32))))

def filled(count: Nat) -> Array<U32>: fill(count, 1, [1 : U32*4n])

def choose(b: Bool, yes: Nat) -> Nat:
  match b:
    case False{}: 7n
    case _: yes

def main() -> List<Nat> & +List<+List<U32>> & List<Array<U32>> & List<U32>:
  ([weighted(0n, 5n), weighted(three(), 0n), choose(False{}, 1n), choose(True{}, (65536n * 65536n : Nat))],
   [skip(2n, [1, 2, 3], []), skip(5n, [1], []), echo(3n, [1], [2, 3])],
   [filled(0n), filled(3n), filled(6n)],
   [U32.mul_hi(4294967295, 4294967295), U32.add_hi(4294967295, 1), U32.mac_hi(4294967295, 4294967295, 4294967295, 4294967295)])

#|([5n, 321n, 7n, 4294967296n], [[2, 1], [1], [2, 3, 2, 3]], [[1, 1, 1, 1], [1, 3, 8, 19], [42, 89, 184, 19]], [4294967294, 1, 4294967295])
