import Base

# Counts ways to put n queens on an n by n board so that none attacks another.
# A row is a bit mask, with one bit for each column.

# What a search found: full boards, and queens placed along the way.
type Count is Data:
  Count{solutions: U32, nodes: U32}

# The squares of the next row that are attacked: down a column, and along
# each of the two diagonals.
type Attacks is Data:
  Attacks{columns: U32, rising: U32, falling: U32}

# Adds the counts of two searches.
def Count.add(a: Count, b: Count) -> Count:
  Count{solutions_a, nodes_a} = a
  Count{solutions_b, nodes_b} = b
  Count{(solutions_a + solutions_b : U32), (nodes_a + nodes_b : U32)}

# The attacks on the row below, once a queen stands in this one.
def place(+queen: U32, attacks: Attacks) -> Attacks:
  Attacks{columns, rising, falling} = attacks
  Attacks{(columns .|. queen : U32),
          ((rising .|. queen) << 1n : U32),
          ((falling .|. queen) >> 1n : U32)}

# Those of the given squares that no queen attacks.
def safe(squares: U32, attacks: Attacks) -> U32:
  Attacks{columns, rising, falling} = attacks
  (squares .&. U32.not((columns .|. rising .|. falling : U32)) : U32)

# Backtracking: put a queen on the first open square, search the rows below
# it, then go on with the other squares. Bend wants to see every recursion
# end, so `rows` and `tries` count down: no row has more than 32 squares.
def search(+rows: Nat, tries: Nat, +open: U32, +row: U32, +attacks: Attacks,
           count: Count) -> Count:
  match rows tries open:
    case 0n _ _:
      (count + Count{1, 0} : Count)
    case 1n+below 0n _:
      count
    case 1n+below 1n+left 0:
      count
    case 1n+below 1n+left _:
      +queen = (open .&. (0 - open) : U32)
      +next = place(queen, attacks)
      placed = (count + Count{0, 1} : Count)
      deeper = search(below, 32n, safe(row, next), row, next, placed)
      search(rows, left, (open - queen : U32), row, attacks, deeper)

# The square in the column that one base-n digit of `code` names.
def square(code: U32, unit: U32, n: U32) -> U32:
  (1 << U32.to_nat((code / unit % n : U32)) : U32)

# Places the first queens as the digits of `code` say, then searches the rest
# of the board. `legal` turns false when one of them lands under attack.
def start(given: Nat, legal: Bool, +code: U32, +unit: U32, +n: U32,
          +attacks: Attacks) -> Count:
  match given legal:
    case _ False{}:
      Count{0, 0}
    case 0n True{}:
      +row = ((1 << U32.to_nat(n)) - 1 : U32)
      rows = U32.to_nat((n - 4 : U32))
      search(rows, 32n, safe(row, attacks), row, attacks, Count{0, 0})
    case 1n+rest True{}:
      +queen = square(code, unit, n)
      fits = U32.is_ne(safe(queen, attacks), 0)
      start(rest, fits, code, (unit / n : U32), n, place(queen, attacks))

# A fork with one opening of four queens in each leaf. Multiplying by an odd
# number shuffles the codes, which spreads the long searches over the tree.
def explore(+depth: Nat, +leaf: U32, +mask: U32, +n: U32, +limit: U32) -> Count:
  match depth:
    case 0n:
      +code = (leaf * 2654435761 .&. mask : U32)
      wanted = (code < limit : U32)
      start(4n, wanted, code, (n * n * n : U32), n, Attacks{0, 0, 0})
    case 1n+below:
      middle = (leaf + (1 << below) : U32)
      a b = explore(below, leaf, mask, n, limit)
            explore(below, middle, mask, n, limit)
      (a + b : Count)

# Both counts in one number.
def checksum(count: Count) -> U32:
  Count{solutions, nodes} = count
  (solutions * 2654435761 .^. nodes : U32)

# Searches the first `limit` openings of an n by n board, on 2^depth leaves.
def queens(+depth: Nat, +n: U32, limit: U32) -> U32:
  mask = ((1 << depth) - 1 : U32)
  checksum(explore(depth, 0, mask, n, U32.min(limit, U32.pow(n, 4n))))

# The ! sends the whole search to the GPU, where there is one.
def main() -> IO(Unit):
  IO.print(U32.show(queens!(17n, 17, 11730)))
