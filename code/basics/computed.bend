import Base

def larger(+a: U32, +b: U32) -> U32:
  match U32.is_lt(a, b):
    case True{}:
      b
    case False{}:
      a
