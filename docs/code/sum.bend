import Base

# The sum, modulo 2^32, of the 2^depth numbers from first * 2^depth on.
def sum(depth: Nat, +first: U32) -> U32:
  match depth:
    case 0n:
      first
    case 1n++rest:
      +left = (first * 2 : U32)
      low high = sum(rest, left) sum(rest, (left + 1 : U32))
      (low + high : U32)

def main() -> IO(Unit):
  IO.print(U32.show(sum(23n, 0)))
