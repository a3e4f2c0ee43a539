# Kinds, aliases, erased parameters and fields, and datatypes that name each other.
import Base

type Rose<-A: Data> is Data:
  Rose{value: A, children: Forest<A>}

type Forest<-A: Data> is Data:
  Bare{}
  Grove{first: Rose<A>, others: Forest<A>}

type Tag<-T: Type> is Data:
  Tag{-reason: U32, number: U32}

type Holder<a, -A: Kind(a)> is Kind(a):
  Holder{item: A}

def Count() -> Data:
  U32

def Twice(-A: Type) -> Type:
  A & A

def size(-A: Data, forest: Forest<A>) -> Count():
  match forest:
    case Bare{}: 0
    case Grove{Rose{_, children}, others}: (1 + size(A, children) + size(A, others) : U32)

def double(-A: Data, +value: A) -> Twice(A):
  (value, value)

def open(a, -A: Kind(a), holder: Holder<a, A>) -> A:
  Holder{item} = holder
  item

def number(-secret: U32, +tag: Tag<(U32 -> U32)>) -> U32:
  Tag{why, found} = tag
  -unused = (secret + why + secret : U32)
  (found + found : U32)

def wrap(-F: Type -> Type, make: U32 -> F(U32)) -> F(U32):
  make(4)

def both(+pair: Sigma<&2, &2, Count(), _ => String>) -> String:
  (_, text) = pair
  text ++ text

def main() -> U32 & Twice(String) & U32 & U32 & Twice(U32) & String:
  Cell = U32
  +tree = {Rose{1, Grove{Rose{2, Bare{}}, Bare{}}} : Rose<Cell>}
  (size(Cell, Grove{tree, Grove{tree, Bare{}}}), double(String, "x"),
   open(&1, U32 -> U32, Holder{n => U32.inc(n)})(1), number(9, Tag{0, 21}), wrap(A => Twice(A), n => double(U32, n)),
   both((1, "ab")))

#|(4, ("x", "x"), 2, 42, (4, 4), "abab")
