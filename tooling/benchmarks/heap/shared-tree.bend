import Base

# One decision tree, built once and then read by every leaf of the fork tree.

type Tree is Data:
  Verdict{score: U32}
  Question{salt: U32, no: Tree, yes: Tree}

def scramble(+x: U32) -> U32:
  +y = ((x .^. x >> 15n) * 2246822519 : U32)
  (y .^. y >> 13n : U32)

def grow(+depth: Nat, +seed: U32) -> Tree:
  match depth:
    case 0n:
      Verdict{(scramble(seed) % 1000 : U32)}
    case 1n+below:
      Question{scramble(seed), grow(below, (2 * seed : U32)), grow(below, (2 * seed + 1 : U32))}

# Every answer counts, weighted by how the sample hashes on the way down.
def weigh(tree: Tree, +sample: U32) -> U32:
  match tree:
    case Verdict{score}:
      (score * sample : U32)
    case Question{+salt, no, yes}:
      (weigh(no, (sample + salt : U32)) .^. weigh(yes, (sample .^. salt : U32)) : U32)

def survey(+depth: Nat, +first: U32, +tree: Tree) -> U32:
  match depth:
    case 0n:
      weigh(tree, scramble(first))
    case 1n+below:
      a b = survey(below, first, tree) survey(below, (first + (1 << below) : U32), tree)
      (a + b : U32)

def main() -> IO(Unit):
  IO.print(U32.show(survey(15n, 0, grow(14n, 1))))
