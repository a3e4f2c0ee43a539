# Values that are lent, parts of them that are kept, cells that are used again, and constant strings.
import Base

type Tree is Data:
  Tip{}
  Node{key: U32, left: Tree, right: Tree}

def node(is_less: Bool, key: U32, near: Tree, far: Tree) -> Tree:
  match is_less:
    case True{}: Node{key, near, far}
    case False{}: Node{key, far, near}

def grow(+depth: Nat, +key: U32) -> Tree:
  match depth:
    case 0n: Tip{}
    case 1n+below: Node{key, grow(below, U32.shl(key)), grow(below, U32.inc(U32.shl(key)))}

# It takes a cell apart, and a helper builds the next one.
def twist(tree: Tree) -> Tree:
  match tree:
    case Tip{}: Tip{}
    case Node{+key, left, right}: node(U32.is_even(key), U32.inc(key), twist(left), twist(right))

# One path fills the cell again, and the other must free it.
def prune(tree: Tree, +most: U32) -> Tree:
  match tree:
    case Node{0, left, _}: left
    case Node{+key, left, right}: Node{U32.min(key, most), prune(left, most), prune(right, most)}
    case Tip{}: Tip{}

def sum(tree: Tree) -> U32:
  match tree:
    case Tip{}: 1
    case Node{key, left, right}: (key + 2 * sum(left) + sum(right) : U32)

# A loop over a lent value, which keeps a part of it.
def descend(steps: Nat, tree: Tree) -> Tree:
  match steps tree:
    case 1n+rest Node{_, left, _}: descend(rest, left)
    case _ _: tree

# A loop that is lent a value, and goes on with one of its own.
def again(turns: Nat, +tree: Tree, total: U32) -> U32:
  match turns:
    case 0n: (total + sum(tree) : U32)
    case 1n+rest: again(rest, twist(tree), (total + sum(tree) : U32))

def both(a: Tree, b: Tree) -> U32:
  (sum(twist(a)) + sum(b) : U32)

def twice(+tree: Tree) -> U32:
  both(tree, tree)

# All threads keep parts of one tree, so its counts change on all of them at once.
def share(+depth: Nat, +tree: Tree) -> U32:
  match depth:
    case 0n: sum(twist(descend(2n, tree)))
    case 1n+below:
      a b = share(below, tree) share(below, tree)
      (a + b : U32)

def word() -> String:
  "borrowed"

def rest(text: String) -> String:
  match text:
    case SNil{}: SNil{}
    case SCon{_, tail}: tail

def main() -> U32 & U32 & U32 & U32 & U32 & Nat & String:
  +tree = grow(6n, 0)
  +pruned = prune(tree, 9)
  (sum(pruned), sum(prune(twist(pruned), 5)), again(3n, tree, 0), twice(grow(3n, 1)), share(13n, tree), String.length(word()), rest(word()))
#|(721, 651, 22768, 182, 1679360, 8n, "orrowed")
