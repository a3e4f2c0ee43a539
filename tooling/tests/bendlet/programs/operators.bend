# Precedence, spacing, and how far `( : T)` reaches.
import Base

type Clock is Data:
  Clock{hour: U32}

def Clock.add(clock: Clock, hours: U32) -> Clock:
  Clock{hour} = clock
  Clock{((hour + hours) % 12 : U32)}

def lengths(rows: List<List<U32>>) -> Nat:
  List.length(&1, List<U32>, rows)

def main() -> List<U32> & List<Bool> & List<Nat> & Clock & String:
  +two = {2 : U32}
  numbers = {[(1 + 2 * 3 << 1n .|. 1 .^. 6 .&. 3 : U32), (20 - 3 - 4 : U32), (two+1 : U32),
              (half = (two / 2 : U32); half * 9 : U32), (0 - 1 >> 28n : U32)] : List<U32>}
  truths = {[(1 < two && two <= 2 || two > 5 : U32), (0 - 1 < 1 : U32), (1.5 >= 2.5 : F32)] : List<Bool>}
  (numbers, truths, [2n+lengths([[], []]), 300n+lengths([]), (7n - 9n : Nat)], (Clock{11} + 3 : Clock),
   "a" ++ "b" ++ "c")

#|([15, 13, 3, 9, 15], [True{}, False{}, False{}], [4n, 300n, 0n], Clock{2}, "abc")
