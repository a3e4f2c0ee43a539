import Base

# Each leaf fills a table row by row: the cheapest way down and across a grid of costs.

def scramble(+x: U32) -> U32:
  +y = ((x .^. x >> 15n) * 2246822519 : U32)
  (y .^. y >> 13n : U32)

type Rows is Type:
  Rows{costs: Array<U32>, above: Array<U32>, here: Array<U32>}

def draw(count: Nat, +column: U32, +seed: U32, costs: Array<U32>) -> Array<U32>:
  match count:
    case 0n:
      costs
    case 1n+rest:
      draw(rest, (column + 1 : U32), seed, Array.set(U32, costs, column, scramble((seed + column : U32))))

def store(column: U32, row: U32, cost: Array<U32> & U32, up: Array<U32> & U32, left: Array<U32> & U32) -> Rows:
  (costs, toll) = cost
  (above, from_above) = up
  (here, from_left) = left
  best = (U32.min(from_above, from_left) + ((toll .^. row) .&. 15) : U32)
  Rows{costs, above, Array.set(U32, here, column, best)}

def across(count: Nat, +column: U32, +row: U32, rows: Rows) -> Rows:
  match count rows:
    case 0n Rows{costs, above, here}:
      Rows{costs, here, above}
    case 1n+rest Rows{costs, above, here}:
      left = Array.get(U32, here, (column - 1 : U32))
      next = store(column, row, Array.get(U32, costs, column), Array.get(U32, above, column), left)
      across(rest, (column + 1 : U32), row, next)

def down(count: Nat, +row: U32, rows: Rows) -> U32:
  match count rows:
    case 0n Rows{_, above, _}:
      Pair.snd(Array<U32>, U32, Array.get(U32, above, 500))
    case 1n+rest Rows{costs, above, here}:
      down(rest, (row + 1 : U32), across(500n, 1, row, Rows{costs, above, Array.set(U32, here, 0, (8 * row : U32))}))

def grids(+depth: Nat, +first: U32) -> U32:
  match depth:
    case 0n:
      costs = draw(501n, 0, (first * 977 : U32), Array.new(U32, 9n, 0))
      scramble(down(500n, 0, Rows{costs, Array.new(U32, 9n, 5000), Array.new(U32, 9n, 0)}))
    case 1n+below:
      a b = grids(below, first) grids(below, (first + (1 << below) : U32))
      (a + b : U32)

def main() -> IO(Unit):
  IO.print(U32.show(grids(12n, 0)))
