import Base
import ./main.bend as M

# Every eighth pixel of every eighth row, as a PGM picture of 512 by 512.

def time_at(row: U32, column: U32) -> U32:
  M.escape_time((row * 8 * 4096 + column * 8 : U32), 51n)

# White for a pixel that escapes at once, and black for one that never does.
def the_set(row: U32, column: U32) -> U32:
  darkness = F32.sqrt(U32.to_f32((time_at(row, column) * 1275 : U32)))
  (255 - F32.to_u32(darkness) : U32)

# The longest escape time among `count` pixels in a row.
def longest(count: Nat, +row: U32, +column: U32, so_far: U32) -> U32:
  match count:
    case 0n:
      so_far
    case 1n+rest:
      latest = U32.max(so_far, time_at(row, column))
      longest(rest, row, (column + 1 : U32), latest)

# Darker, the more rounds a pixel waits for the slowest of its group of 32.
def waiting(+row: U32, +column: U32) -> U32:
  slowest = longest(32n, row, (column / 32 * 32 : U32), 0)
  (255 - (slowest - time_at(row, column)) * 5 : U32)

def line(count: Nat, +row: U32, later: String) -> String:
  match count:
    case 0n:
      later
    case 1n++column:
      grey = the_set(row, U32.from_nat(column))
      line(column, row, U32.show(grey) ++ " " ++ later)

def lines(count: Nat, +row: U32) -> IO(Unit):
  match count:
    case 0n:
      IO.pure(Unit, Unit{})
    case 1n+rest:
      do IO<Unit>:
        IO.print(line(512n, row, ""))
        lines(rest, (row + 1 : U32))

def main() -> IO(Unit):
  do IO<Unit>:
    IO.print("P2 512 512 255")
    lines(512n, 0)
