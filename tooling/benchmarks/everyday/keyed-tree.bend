import Base

# One tree with a key in each inner node is built, and then only read: summed whole, and searched.

type Tree is Data:
  Tip{}
  Node{left: Tree, key: U32, right: Tree}

def scramble(+x: U32) -> U32:
  +y = ((x .^. x >> 15n) * 2246822519 : U32)
  (y .^. y >> 13n : U32)

def grow(+depth: Nat, +least: U32) -> Tree:
  match depth:
    case 0n: Tip{}
    case 1n+below:
      +middle = (least + (4 << below) : U32)
      Node{grow(below, least), middle, grow(below, middle)}

def weigh(tree: Tree, +salt: U32) -> U32:
  match tree:
    case Tip{}: 0
    case Node{left, key, right}: (weigh(left, salt) + (key .^. salt) + weigh(right, salt) : U32)

def goes_left(tree: Tree, sought: U32) -> Bool:
  match tree:
    case Tip{}: False{}
    case Node{_, key, _}: (sought < key : U32)

# The greatest key that is not above the one sought.
def floor(tree: Tree, is_left: Bool, +sought: U32, best: U32) -> U32:
  match tree is_left:
    case Tip{} _: best
    case Node{+left, _, _} True{}: floor(left, goes_left(left, sought), sought, best)
    case Node{_, key, +right} False{}: floor(right, goes_left(right, sought), sought, key)

def searches(count: Nat, +tree: Tree, +seed: U32, total: U32) -> U32:
  match count:
    case 0n: total
    case 1n+rest:
      +sought = (scramble(seed) .&. 65535 : U32)
      searches(rest, tree, (seed + 1 : U32), (total + floor(tree, goes_left(tree, sought), sought, 0) : U32))

def readers(+depth: Nat, +tree: Tree, +first: U32) -> U32:
  match depth:
    case 0n:
      searches(200n, tree, (first * 200 : U32), weigh(tree, first))
    case 1n+below:
      a b = readers(below, tree, first) readers(below, tree, (first + (1 << below) : U32))
      (a + b : U32)

def main() -> IO(Unit):
  IO.print(U32.show(readers(14n, grow(14n, 0), 0)))
