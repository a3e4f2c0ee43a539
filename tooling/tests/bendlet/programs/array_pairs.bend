# The pair that an array read gives is boxed when a cell's type holds such a pair itself.
import Base

type Tree is Type:
  Leaf{value: U32}
  Node{both: Array<Tree> & Tree}

def total(both: Array<Tree> & Tree) -> U32:
  match both:
    case (_, Leaf{value}): value
    case (_, Node{inner}): U32.inc(total(inner))

def main() -> U32:
  total(Array.swap(Tree, ALeaf{Node{Array.swap(Tree, ALeaf{Leaf{7}}, 0, Leaf{1})}}, 0, Leaf{2}))

#|8
