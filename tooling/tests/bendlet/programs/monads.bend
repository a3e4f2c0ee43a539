# A do block works for any M with M.bind and M.pure.
import Base

def Counter(-A: Type) -> Type:
  U32 -> U32 & A

def Counter.pure(-A: Type, value: A) -> Counter(A):
  count => (count, value)

def resume(-A: Type, -B: Type, state: U32 & A, next: A -> Counter(B)) -> U32 & B:
  (count, value) = state
  next(value, count)

def Counter.bind(-A: Type, -B: Type, first: Counter(A), next: A -> Counter(B)) -> Counter(B):
  count => resume(A, B, first(count), next)

def tick() -> Counter(U32):
  +count => (U32.inc(count), count)

def ticks() -> Counter(U32):
  do Counter<U32>:
    +a : U32 <- tick()
    U32 <- tick()
    b : U32 <- tick()
    square : U32 = (a * a : U32)
    return (square + b : U32)

def add_texts(a: String, b: String) -> Maybe<&2, U32>:
  do Maybe<&2, U32>:
    left : U32 <- U32.read(a)
    right : U32 <- U32.read(b)
    Some{(left + right : U32)}

def checked(result: Result<String, U32>) -> Result<String, Nat>:
  do Result<String, Nat>:
    value : U32 <- result
    return U32.to_nat(value)

def main() -> (U32 & U32) & List<Maybe<&2, U32>> & List<Result<String, Nat>>:
  (ticks()(10), [add_texts("2", "3"), add_texts("2", "x")], [checked(Done{1}), checked(Fail{"no"})])

#|((13, 112), [Some{5}, None{}], [Done{1n}, Fail{"no"}])
