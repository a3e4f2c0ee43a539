# A map's shape depends only on its keys, and is upstream's: 33 bits to a character.
import Base

def small() -> Map<&2, U32>:
  Map.from_list(&2, U32, [("ab", 1), ("b", 2), ("a", 3)])

def letters() -> Set():
  Set.del(Set.add(Set.from_list(["z", "y", "z"]), ""), "y")

def main() -> Map<&2, U32> & List<&2, U32> & U32 & Maybe<&2, U32> & List<&2, String> & Nat & Bool
              & (Char & Char) & Cmp:
  (small(), Map.values(&2, U32, Map.union(&2, U32, small(), Map.set(&2, U32, Map.new(&2, U32), "b", 9))),
   Pair.snd(Map<&2, U32>, U32, Map.get(U32, 7, small(), "abc")),
   Pair.snd(Map<&2, U32>, Maybe<&2, U32>, Map.pop(&2, U32, small(), "ab")),
   Set.to_list(letters()), Set.size(Set.new()), Pair.snd(Set(), Bool, Set.has(letters(), "")), Char.cmp('a', 'B'))

#|(MNode{31n, MNode{33n, MLeaf{"a", 3}, MLeaf{"ab", 1}}, MLeaf{"b", 2}}, [3, 1, 9], 7, Some{1}, ["", "z"], 0n, True{}, ('a', 'B'), GT{})
