import Base

# A bitonic sort of keys kept in the leaves of a perfect binary tree.
# Unlike the other programs, this one spends its time on the heap.

# The keys, from left to right.
type Tree is Data:
  Leaf{key: U32}
  Node{left: Tree, right: Tree}

# A run of keys: its two ends, whether it is in order, and a hash of it.
type Run is Data:
  Run{first: U32, last: U32, sorted: Bool, hash: U32}

# A number that looks random.
def random(seed: U32) -> U32:
  +a = (seed * 2654435761 : U32)
  +b = (a .^. a << 13n : U32)
  +c = (b .^. b >> 17n : U32)
  (c .^. c << 5n : U32)

# Two keys side by side, exchanged or as they are.
def order(exchange: Bool, a: U32, b: U32) -> Tree:
  match exchange:
    case True{}:
      Node{Leaf{b}, Leaf{a}}
    case False{}:
      Node{Leaf{a}, Leaf{b}}

# Regroups two compared pairs: both left parts, then both right parts.
def regroup(a: Tree, b: Tree) -> Tree:
  match a b:
    case Node{a_left, a_right} Node{b_left, b_right}:
      Node{Node{a_left, b_left}, Node{a_right, b_right}}
    case _ _:
      Node{a, b}

# Compares each key of `a` with the key at the same place in `b`, and
# exchanges those that go against the wanted direction.
def compare(a: Tree, b: Tree, +down: Bool) -> Tree:
  match a b:
    case Leaf{+x} Leaf{+y}:
      order(Bool.xor(down, (x > y : U32)), x, y)
    case Node{a_left, a_right} Node{b_left, b_right}:
      left right = compare(a_left, b_left, down) compare(a_right, b_right, down)
      regroup(left, right)
    case _ _:
      Node{a, b}

# Compares the two halves of a tree.
def compare_halves(tree: Tree, down: Bool) -> Tree:
  match tree:
    case Leaf{key}:
      Leaf{key}
    case Node{left, right}:
      compare(left, right, down)

# Finishes the merge of a tree whose halves have been compared.
def merge(+depth: Nat, tree: Tree, +down: Bool) -> Tree:
  match depth tree:
    case 1n+below Node{left, right}:
      a b = merge(below, compare_halves(left, down), down)
            merge(below, compare_halves(right, down), down)
      Node{a, b}
    case _ _:
      tree

# Makes 2^depth keys and sorts them: one half up, one half down, then a merge.
def sort(+depth: Nat, +first: U32, +down: Bool) -> Tree:
  match depth:
    case 0n:
      Leaf{random(first)}
    case 1n+below:
      middle = (first + (1 << below) : U32)
      a b = sort(below, middle, False{}) sort(below, first, True{})
      merge(below, compare(a, b, down), down)

# Two neighbouring runs as one.
def join(a: Run, b: Run) -> Run:
  Run{first, a_last, a_sorted, a_hash} = a
  Run{b_first, last, b_sorted, b_hash} = b
  sorted = (a_sorted && b_sorted && a_last <= b_first : U32)
  Run{first, last, sorted, (a_hash * 2654435761 + b_hash : U32)}

# Sums up a whole tree.
def inspect(tree: Tree) -> Run:
  match tree:
    case Leaf{+key}:
      Run{key, key, True{}, key}
    case Node{left, right}:
      a b = inspect(left) inspect(right)
      join(a, b)

# A run in one number.
def checksum(run: Run) -> U32:
  Run{first, last, sorted, hash} = run
  keys = (hash * 2654435761 .^. last + first * 340573321 : U32)
  (keys + Bool.to_u32(sorted) * 2246822519 : U32)

# Sorts 2^depth keys and checks the result.
def bitonic(depth: Nat) -> U32:
  checksum(inspect(sort(depth, 1, False{})))

# The ! asks for the GPU, which must then be able to build trees.
def main() -> IO(Unit):
  IO.print(U32.show(bitonic!(23n)))
