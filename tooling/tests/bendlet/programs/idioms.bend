# What lower/idioms.py rewrites: signed shifts, with near misses that mean something else, and comparisons.
import Base

def spellings(+x: U32) -> List<U32>:
  [(((x + 2147483648) >> 4n) - 134217728 : U32), (((2147483648 .^. x) >> 4n) - (2147483648 >> 4n) : U32),
   (((x - 2147483648) >> 4n) - 134217728 : U32), (((x >> 4n) .^. 134217728) - 134217728 : U32)]

def by(+count: Nat) -> U32:
  (((4294967000 + 2147483648) >> count) - (2147483648 >> count) : U32)

def near_misses(+x: U32, +count: Nat, other: Nat) -> List<U32>:
  [(((x + 2147483648) >> 4n) - 67108864 : U32), (((x + 1073741824) >> 4n) - 134217728 : U32),
   (134217728 - ((x + 2147483648) >> 4n) : U32), (((2147483648 - x) >> 4n) - 134217728 : U32),
   (((x + 2147483648) >> count) - (2147483648 >> other) : U32), (((x >> 4n) .^. 134217728) - 1 : U32)]

def compared(+a: U32, +b: U32) -> List<U32>:
  [Bool.to_u32((a < b : U32)), Bool.to_u32((a <= b : U32)), Bool.to_u32((a > b : U32)),
   Bool.to_u32((a >= b : U32))]

def shown(rows: List<List<U32>>) -> IO(Unit):
  IO.print(List.show(~&1, ~List<U32>, ~(row => List.show(~&1, ~U32, ~U32.show, row)), rows))

def main() -> IO(Unit):
  do IO<Unit>:
    shown([spellings(100), spellings(4294967196)])
    shown([[by(0n), by(3n), by(31n), by(32n)]])
    shown([near_misses(100, 4n, 5n)])
    shown([compared(0, 0), compared(0, 4294967295), compared(4294967295, 0), compared(4294967295, 4294967295),
           compared(2147483647, 2147483648)])

#|[[6, 6, 6, 6], [4294967289, 4294967289, 4294967289, 4294967289]]
#|[[4294967000, 4294967259, 4294967295, 0]]
#|[[67108870, 4227858438, 4294967290, 4294967289, 67108870, 134217733]]
#|[[0, 1, 0, 1], [1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1], [1, 1, 0, 0]]
