# A ~ argument is pasted in: a value, a type, a def or a lambda.
import Base

def iterate(~A: Type, ~step: A -> A, times: Nat, value: A) -> A:
  match times:
    case 0n: value
    case 1n+fewer: iterate(~A, ~step, fewer, step(value))

def twice(~A: Type, ~step: A -> A, value: A) -> A:
  iterate(A, x => step(step(x)), 1n, value)

def on_shared(~change: U32 -> U32, +value: U32) -> U32:
  change(value)

def scaled(~factor: U32, ~_: Nat, value: U32) -> U32:
  (value * factor + factor : U32)

# The lambda's own x is not the caller's, so the argument is closed.
def greeted(x: String) -> String:
  marked = x ++ "?"
  twice(~String, ~(x => x ++ "!"), marked)

law first_cell:
  for ~T: Data
  for array: Array<T>
  T

def first_cell(T, array):
  Pair.snd(Array<T>, T, Array.get(T, array, 0))

def main() -> List<U32> & String & Bool:
  ([iterate(~U32, ~U32.shl, 5n, 1), iterate(~U32, ~U32.add(3), 4n, 0), on_shared(~(x => (x * x : U32)), 9),
    scaled(~7, ~0n, 2), twice(~U32, ~(x => (y = U32.inc(x); U32.shl(y))), 1)],
   greeted("hi"), first_cell(~Bool, [True{} : Bool^1n]))

#|([32, 12, 81, 21, 10], "hi?!!", True{})
