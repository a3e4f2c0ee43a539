# What upstream allows of the parts of pairs inside other types.
import Base

def middle(p: U32 & U32 & U32) -> U32:
  (+a, +b, c) = p
  +d = {c : U32}
  (a * a + b * b + d * d : U32)

def listed(pairs: List<(U32 & U32)>) -> U32:
  match pairs:
    case (a, +b) <> _: (a + b * b : U32)
    case []: 0

def spelt(p: Sigma<&2, &2, U32, _ => Sigma<&2, &2, U32, _ => U32>>) -> U32:
  (a, b, +c) = p
  (c + c : U32)

# A row that nothing reaches is only parsed.
def first(b: Bool) -> U32:
  match b:
    case _: 1
    case True{}: no_such_def(b + b)

def main() -> List<U32>: [middle((1, 2, 3)), listed([(1, 2)]), spelt((1, 2, 3)), first(True{})]

#|[14, 5, 6, 1]
