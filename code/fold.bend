import Base

type Tree is Data:
  Leaf{value: Nat}
  Fork{left: Tree, right: Tree}

# Adds up the two halves at the same time.
def parallel(tree: Tree) -> Nat:
  match tree:
    case Leaf{value}:
      value
    case Fork{left, right}:
      a b = parallel(left) parallel(right)
      Nat.add(a, b)

# Adds one leaf after another to a running sum, from the right.
def serial(tree: Tree, sum: Nat) -> Nat:
  match tree:
    case Leaf{value}:
      Nat.add(value, sum)
    case Fork{left, right}:
      serial(left, serial(right, sum))

# The brackets in a sum do not matter.
law regroup:
  for a: Nat
  for -b: Nat
  for -c: Nat
  {(a + b + c : Nat) == (a + (b + c) : Nat) : Nat}

def regroup(a, b, c):
  match a:
    case 0n:
      {==}
    case 1n+less:
      %regroup(less, b, c) : {1n+(less + b + c : Nat) == 1n+_ : Nat}
      {==}

# For every tree, and whatever the sum starts from.
law folds_agree:
  for +tree: Tree
  for -sum: Nat
  {(parallel(tree) + sum : Nat) == serial(tree, sum) : Nat}

def folds_agree(tree, sum):
  match tree:
    case Leaf{value}:
      {==}
    case Fork{left, right}:
      -whole = (parallel(tree) + sum : Nat)
      -rest = (parallel(right) + sum : Nat)
      %folds_agree(right, sum) : {whole == serial(left, _) : Nat}
      %folds_agree(left, rest) : {whole == _ : Nat}
      regroup(parallel(left), parallel(right), sum)
