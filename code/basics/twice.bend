import Base

def square(x: U32) -> U32:
  (x * x : U32)
