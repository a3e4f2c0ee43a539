import Base

def triangle(+n: U32) -> U32:
  match n:
    case 0:
      0
    case _:
      (n + triangle((n - 1 : U32)) : U32)
