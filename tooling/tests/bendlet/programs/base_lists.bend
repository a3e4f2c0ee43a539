# List, Maybe, Result and Pair.
import Base

def digits() -> +List<U32>:
  [3, 1, 4, 1, 5]

def shown(items: +List<U32>) -> IO(Unit):
  IO.print(List.show(~&2, ~U32, ~U32.show, items))

def found(items: List<Maybe<&2, U32>>) -> IO(Unit):
  IO.print(List.show(~&1, ~Maybe<&2, U32>, ~(item => Maybe.show(~&2, ~U32, ~U32.show, item)), items))

def truths(items: List<Bool>) -> IO(Unit):
  IO.print(List.show(~&1, ~Bool, ~Bool.show, items))

def pair(both: U32 & String) -> String:
  (number, text) = both
  U32.show(number) ++ text

def main() -> IO(Unit):
  do IO<Unit>:
    shown(List.concat(&2, U32, [List.take(&2, U32, digits(), 2n), [], List.drop(&2, U32, digits(), 4n)]))
    shown(List.append(&2, U32, List.tail(&2, U32, digits()), List.replicate(U32, 2n, 0)))
    shown(List.set(&2, U32, List.set(&2, U32, digits(), 1n, 9), 5n, 7))
    shown(List.reverse(&2, U32, List.filter(~U32, ~(n => (n * n > 1 : U32)), digits())))
    shown([List.foldl(~&2, ~U32, ~U32, ~U32.sub, digits(), 20), List.foldr(~&2, ~U32, ~U32, ~U32.sub, digits(), 0)])
    found([List.head(&2, U32, []), List.last(&2, U32, digits()), List.get(&2, U32, digits(), 2n),
           List.get(&2, U32, digits(), 5n), List.find(~U32, ~(n => (n > 3 : U32)), digits())])
    found([Maybe.or(&2, U32, None{}, Some{1}), Maybe.map(&2, U32, U32, U32.inc, Some{1})])
    truths([List.is_empty(&2, U32, []), List.contains(~U32, ~U32.is_eq, digits(), 4),
            List.any(~&2, ~U32, ~U32.is_zero, digits()), List.all(~&2, ~U32, ~U32.is_lt(0), digits())])
    truths([Maybe.is_some(&1, U32, None{}), Result.is_done(&1, &1, U32, U32, Done{1}),
            Result.is_fail(&1, &1, U32, U32, Done{1})])
    shown([Maybe.default(&1, U32, None{}, 6), Pair.fst(U32, Nat, (1, 2n)),
           Result.default(&1, &1, Nat, U32, Result.map(&1, &1, Nat, U32, U32, U32.shl, Done{4}), 0)])
    IO.print(List.show(~&1, ~U32 & String, ~pair, List.zip(&2, U32, &1, String, digits(), ["a", "b"])))

#|[3, 1, 5]
#|[1, 4, 1, 5, 0, 0]
#|[3, 9, 4, 1, 5]
#|[5, 4, 3]
#|[6, 10]
#|[None, Some(5), Some(4), None, Some(4)]
#|[Some(1), Some(2)]
#|[True, True, False, True]
#|[False, True, False]
#|[6, 1, 8]
#|[3a, 1b]
