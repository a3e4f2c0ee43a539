import Base

# Stirs a number `count` times. Each step needs the one before it.
def stir(count: Nat, +bits: U32) -> U32:
  match count:
    case 0n:
      bits
    case 1n+rest:
      stir(rest, ((bits .^. bits >> 15n) * 2654435761 + 1 : U32))

# One fork. Its first call gets `percent` of the steps, its second the rest.
def split(+percent: U32) -> U32:
  first = U32.to_nat((percent * 1000000 : U32))
  second = U32.to_nat(((100 - percent) * 1000000 : U32))
  a b = stir(first, 1) stir(second, 2)
  (a + b : U32)

def main() -> IO(Unit):
  IO.print(U32.show(split(50)))
