# Values whose types are computed from other values.
import Base

def Full(height: Nat) -> Data:
  match height:
    case 0n: U32
    case 1n+lower: Sigma<&2, &2, Full(lower), _ => Full(lower)>

def grow(height: Nat, +seed: U32) -> Full(height):
  match height:
    case 0n: seed
    case 1n++lower:
      left right = grow(lower, (seed * 2 : U32)) grow(lower, (seed * 2 + 1 : U32))
      (left, right)

def total(height: Nat, tree: Full(height)) -> U32:
  match height:
    case 0n: tree
    case 1n++lower:
      (left, right) = tree
      (total(lower, left) * 3 + total(lower, right) : U32)

def twice(+tree: Full(10n)) -> U32:
  (total(10n, tree) - total(10n, tree) : U32)

# A function of any number of arguments.
def Takes(count: Nat) -> Type:
  match count:
    case 0n: String
    case 1n+fewer: String -> Takes(fewer)

def gather(count: Nat, so_far: String) -> Takes(count):
  match count:
    case 0n: so_far
    case 1n+fewer: word => gather(fewer, so_far ++ word)

def Content(is_text: Bool) -> Data:
  match is_text:
    case True{}: +List<String>
    case False{}: F32

type Tagged is Data:
  Tagged{is_text: Bool, content: Content(is_text)}

def describe(tagged: Tagged) -> String:
  match tagged:
    case Tagged{True{}, words}: String.concat(words)
    case Tagged{False{}, number}: F32.show(number)

type Shown is Type:
  Shown{-T: Type, value: T, show: T -> String}

def shown(box: Shown) -> String:
  Shown{_, value, show} = box
  show(value)

def Evidence(is_given: Bool) -> Type:
  match is_given:
    case True{}: Nat -> {0n == 0n : Nat}
    case False{}: Nat

def evidence(is_given: Bool) -> Evidence(is_given):
  match is_given:
    case True{}: _ => {==}
    case False{}: 7n

def later(height: Nat) -> IO(Full(height)):
  IO.pure(Full(height), grow(height, 1))

def main() -> IO(Unit):
  do IO<Unit>:
    IO.print(U32.show(total(12n, grow(12n, 1))))
    IO.print(U32.show(total(1n, (4, 5))) ++ " " ++ U32.show(twice(grow(10n, 1))))
    IO.print(gather(2n, "a")("b")("c"))
    IO.print(describe(Tagged{True{}, ["x", "y"]}) ++ describe(Tagged{False{}, 1.5}))
    IO.print(shown(Shown{Nat, evidence(False{}), Nat.show}))
    IO.print(Nat.show(Word.to_nat(3n, Word.inc(3n, Word.not(3n, Word.inc(3n, Word.zero(3n)))))))
    leaf : U32 <- later(0n)
    IO.print(U32.show({Pair.fst : @-A: Type -> @-B: Type -> A & B -> A}(U32, Nat, (leaf, 2n))))

#|4290772992
#|17 0
#|abc
#|xy1.5
#|7
#|7
#|1
