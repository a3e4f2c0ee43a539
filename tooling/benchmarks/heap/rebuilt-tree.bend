import Base

# One large tree. Each round builds it anew, with its halves swapped and every number changed.

type Tree is Data:
  Tip{number: U32}
  Branch{mark: U32, left: Tree, right: Tree}

def scramble(+x: U32) -> U32:
  +y = ((x .^. x >> 15n) * 2246822519 : U32)
  (y .^. y >> 13n : U32)

def grow(+depth: Nat, +seed: U32) -> Tree:
  match depth:
    case 0n:
      Tip{seed}
    case 1n+below:
      left right = grow(below, (2 * seed : U32)) grow(below, (2 * seed + 1 : U32))
      Branch{seed, left, right}

def stir(tree: Tree, +salt: U32) -> Tree:
  match tree:
    case Tip{number}:
      Tip{scramble((number + salt : U32))}
    case Branch{+mark, left, right}:
      a b = stir(left, (salt + mark : U32)) stir(right, (salt .^. mark : U32))
      Branch{(mark + salt : U32), b, a}

def rounds(count: Nat, +salt: U32, tree: Tree) -> Tree:
  match count:
    case 0n:
      tree
    case 1n+rest:
      rounds(rest, scramble((salt + 1 : U32)), stir(tree, salt))

def total(tree: Tree) -> U32:
  match tree:
    case Tip{number}:
      number
    case Branch{mark, left, right}:
      a b = total(left) total(right)
      (a * 3 + b + mark : U32)

def main() -> IO(Unit):
  IO.print(U32.show(total(rounds(200n, 1, grow(20n, 1)))))
