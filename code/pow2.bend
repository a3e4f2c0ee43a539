import Base

# 2^depth the long way: a tree of forks with a 1 in every leaf.
def pow2(+depth: Nat) -> U32:
  match depth:
    case 0n:
      1
    case 1n+below:
      left right = pow2(below) pow2(below)
      (left + right : U32)

# The ! asks for the GPU. Without one, the call runs on the CPU.
def main() -> IO(Unit):
  IO.print(U32.show(pow2!(26n)))
