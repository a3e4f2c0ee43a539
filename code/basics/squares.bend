import Base

def square(+x: U32) -> U32:
  (x * x : U32)

# Adds the squares of `count` numbers, from `next` on, to `total`.
def squares(count: Nat, +next: U32, total: U32) -> U32:
  match count:
    case 0n:
      total
    case 1n+rest:
      squares(rest, (next + 1 : U32), (total + square(next) : U32))

def main() -> IO(Unit):
  IO.print(U32.show(squares(24n, 1, 0)))

#|4900
