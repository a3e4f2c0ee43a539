import Base

type Tree is Data:
  Leaf{weight: Nat}
  Fork{left: Tree, right: Tree}

def parallel(tree: Tree) -> Nat:
  match tree:
    case Leaf{weight}: weight
    case Fork{left, right}:
      a b = parallel(left) parallel(right)
      Nat.add(a, b)

def serial(tree: Tree, sum: Nat) -> Nat:
  match tree:
    case Leaf{weight}: Nat.add(weight, sum)
    case Fork{left, right}: serial(left, serial(right, sum))

def mirror(tree: Tree) -> Tree:
  match tree:
    case Leaf{weight}: Leaf{weight}
    case Fork{left, right}: Fork{mirror(right), mirror(left)}

def leaves(tree: Tree, later: +List<Nat>) -> +List<Nat>:
  match tree:
    case Leaf{weight}: weight <> later
    case Fork{left, right}: leaves(left, leaves(right, later))

def total(items: +List<Nat>) -> Nat:
  match items:
    case []: 0n
    case item <> more: Nat.add(item, total(more))

law regroup:
  for a: Nat
  for -b: Nat
  for -c: Nat
  {Nat.add(Nat.add(a, b), c) == Nat.add(a, Nat.add(b, c)) : Nat}
def regroup(a, b, c):
  match a:
    case 0n: {==}
    case 1n+less:
      %regroup(less, b, c) : {1n+Nat.add(Nat.add(less, b), c) == 1n+_ : Nat}
      {==}

law folds_agree:
  for +tree: Tree
  for -sum: Nat
  {Nat.add(parallel(tree), sum) == serial(tree, sum) : Nat}
def folds_agree(tree, sum):
  match tree:
    case Leaf{_}: {==}
    case Fork{left, right}:
      %folds_agree(right, sum) : {Nat.add(parallel(tree), sum) == serial(left, _) : Nat}
      %folds_agree(left, Nat.add(parallel(right), sum)) : {Nat.add(parallel(tree), sum) == _ : Nat}
      regroup(parallel(left), parallel(right), sum)

law mirror_twice:
  for tree: Tree
  {mirror(mirror(tree)) == tree : Tree}
def mirror_twice(tree):
  match tree:
    case Leaf{_}: {==}
    case Fork{left, right}:
      %mirror_twice(left) : {mirror(mirror(tree)) == Fork{_, right} : Tree}
      %mirror_twice(right) : {mirror(mirror(tree)) == Fork{mirror(mirror(left)), _} : Tree}
      {==}

law total_of_leaves:
  for tree: Tree
  for -later: +List<Nat>
  {total(leaves(tree, later)) == serial(tree, total(later)) : Nat}
def total_of_leaves(tree, later):
  match tree:
    case Leaf{_}: {==}
    case Fork{left, right}:
      %total_of_leaves(right, later) : {total(leaves(tree, later)) == serial(left, _) : Nat}
      total_of_leaves(left, leaves(right, later))
