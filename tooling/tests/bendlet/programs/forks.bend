# Parallel lets of any width, over values that are shared, owned, or no work at all.
import Base

type Term is Data:
  Hole{}
  Number{value: U32}
  Plus{left: Term, right: Term}
  Times{left: Term, right: Term}

type Quad is Data:
  Cell{value: U32}
  Quad{a: Quad, b: Quad, c: Quad, d: Quad}

def grow(+depth: Nat, +seed: U32) -> Term:
  match depth:
    case 0n: Bool.pick(Term, U32.is_even(seed), Hole{}, Number{seed})
    case 1n+below:
      +left right = grow(below, U32.shl(seed)) grow(below, U32.inc(seed))
      Plus{left, Times{right, left}}

def value(term: Term, +x: U32) -> U32:
  match term:
    case Hole{}: x
    case Number{n}: n
    case Plus{left, right}:
      a b = value(left, x) value(right, x)
      (a + b : U32)
    case Times{left, right}: (value(left, x) * value(right, x) : U32)

# Every leaf walks the same tree, so its counts are changed from all threads at once.
def sample(+depth: Nat, +term: Term) -> U32:
  match depth:
    case 0n: U32.min(1, U32.inc((value(term, 3) - value(term, 3) : U32)))
    case 1n+below:
      a b = sample(below, term) sample(below, term)
      (a + b : U32)

def quad(+depth: Nat) -> Quad:
  match depth:
    case 0n: Cell{1}
    case 1n+below:
      a b c d = quad(below) quad(below) quad(below) quad(below)
      Quad{a, b, c, d}

def cells(tree: Quad) -> U32:
  match tree:
    case Cell{n}: n
    case Quad{+a, +b, +c, +d}:
      p q r s t u v w = cells(a) cells(b) cells(c) cells(d) cells(a) cells(b) cells(c) cells(d)
      ((p + q + r + s + t + u + v + w) / 2 : U32)

def chain(count: Nat) -> +List<String>:
  match count:
    case 0n: []
    case 1n++rest:
      head tail = Nat.show(rest) chain(rest)
      head <> tail

def mixed(array: Array<U32>, step: U32 -> U32, x: U32, y: U32) -> List<U32> & (Array<U32> & U32):
  x y unused read stepped = y x chain(5n) array[1] step(4)
  ([x, y, stepped], read)

def main() -> U32 & U32 & Nat & List<U32> & (Array<U32> & U32):
  (sample(8n, grow(6n, 1)), cells(quad(5n)), String.length(String.concat(chain(2000n))),
   mixed([9 : U32*2n], U32.mul(5), 1, 2))

#|(256, 1024, 6890n, [2, 1, 20], [9, 9], 9)
