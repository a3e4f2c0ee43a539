import Base

def IsZero(n: Nat) -> Type:
  match n:
    case 0n: Unit
    case 1n+_: Empty

law zero_is_no_successor:
  for -n: Nat
  {0n != 1n+n : Nat}
def zero_is_no_successor(n, same):
  %same : IsZero(_)
  Unit{}

law successors_differ:
  for -n: Nat
  for -m: Nat
  for same: {1n+n == 1n+m : Nat}
  {n == m : Nat}
def successors_differ(n, m, same):
  Equal.cong(Nat, Nat, \{Zero: 0n; Succ: less => less}, 1n+n, 1n+m, same)

law has_a_predecessor:
  for n: Nat where {0n != n : Nat}
  exs less: Nat
  {1n+less == 1n+less : Nat}
def has_a_predecessor(n):
  match n:
    case (0n, differs): Empty.absurd(&less: Nat -> {1n+less == 1n+less : Nat}, differs({==}))
    case (1n+less, _): (less, {==})

def Halves(n: Nat) -> Type:
  (&half: Nat -> {Nat.double(half) == n : Nat}) | (&half: Nat -> {1n+Nat.double(half) == n : Nat})

def one_more(-n: Nat, halves: Halves(n)) -> Halves(1n+n):
  match halves:
    case Inl{(half, is_even)}: Inr{(half, Equal.cong(Nat, Nat, k => 1n+k, Nat.double(half), n, is_even))}
    case Inr{(half, is_odd)}: Inl{(1n+half, Equal.cong(Nat, Nat, k => 1n+k, 1n+Nat.double(half), n, is_odd))}

law even_or_odd:
  for n: Nat
  Halves(n)
def even_or_odd(n):
  match n:
    case 0n: Inl{(0n, {==})}
    case 1n+less: one_more(less, even_or_odd(less))

def Row(length: Nat) -> Type:
  match length:
    case 0n: Unit
    case 1n+fewer: U32 & Row(fewer)

def items(length: Nat, row: Row(length)) -> List<U32>:
  match length row:
    case 0n _: []
    case 1n+fewer Tuple{item, more}: item <> items(fewer, more)

law rows_have_their_length:
  for length: Nat
  for row: Row(length)
  {List.length(&1, U32, items(length, row)) == length : Nat}
def rows_have_their_length(length, row):
  match length row:
    case 0n _: {==}
    case 1n+fewer Tuple{_, more}:
      %rows_have_their_length(fewer, more) : {1n+List.length(&1, U32, items(fewer, more)) == 1n+_ : Nat}
      {==}

law mapping_keeps_the_length:
  for ~change: U32 -> Bool
  for xs: List<U32>
  {List.length(&1, Bool, List.map(~U32, ~Bool, ~change, xs)) == List.length(&1, U32, xs) : Nat}
def mapping_keeps_the_length(change, xs):
  match xs:
    case []: {==}
    case _ <> more:
      %mapping_keeps_the_length(~change, more) : {1n+List.length(&1, Bool, List.map(~U32, ~Bool, ~change, more)) == 1n+_ : Nat}
      {==}

law symmetry_twice:
  for -a: Nat
  for -b: Nat
  for same: {a == b : Nat}
  {Equal.sym(Nat, b, a, Equal.sym(Nat, a, b, same)) == same : {a == b : Nat}}
def symmetry_twice(a, b, same):
  %named@same : {Equal.sym(Nat, _, a, Equal.sym(Nat, a, _, named)) == named : {a == _ : Nat}}
  {==}

law a_function_is_its_lambda:
  for -f: Nat -> Nat
  {f == n => f(n) : Nat -> Nat}
def a_function_is_its_lambda(f): {==}
