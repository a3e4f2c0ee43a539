# Laws about any function, and evidence that passes through ~ parameters.
import Base

def given(~T: Type, ~evidence: T) -> T:
  evidence

def repeat(~f: Nat -> Nat, count: Nat, n: Nat) -> Nat:
  match count:
    case 0n: n
    case 1n+less: f(repeat(~f, less, n))

def each(~f: Nat -> Nat, xs: +List<Nat>) -> +List<Nat>:
  match xs:
    case []: []
    case item <> more: f(item) <> each(~f, more)

law repeat_adds:
  for ~f: Nat -> Nat
  for a: Nat
  for -b: Nat
  for -n: Nat
  {repeat(~f, a, repeat(~f, b, n)) == repeat(~f, Nat.add(a, b), n) : Nat}

def repeat_adds(f, a, b, n):
  match a:
    case 0n: {==}
    case 1n+less:
      %repeat_adds(~f, less, b, n) : {f(repeat(~f, less, repeat(~f, b, n))) == f(_) : Nat}
      {==}

law each_keeps_length:
  for ~f: Nat -> Nat
  for xs: +List<Nat>
  {List.length(&2, Nat, each(~f, xs)) == List.length(&2, Nat, xs) : Nat}

def each_keeps_length(f, xs):
  match xs:
    case []: {==}
    case _ <> more:
      %each_keeps_length(~f, more) : {1n+List.length(&2, Nat, each(~f, more)) == 1n+_ : Nat}
      {==}

law once_more:
  for ~f: Nat -> Nat
  for -n: Nat
  {repeat(~f, 1n, repeat(~f, 1n, n)) == repeat(~f, 2n, n) : Nat}

def once_more(f, n):
  given(~(@-m: Nat -> {repeat(~f, 1n, repeat(~f, 1n, m)) == repeat(~f, 2n, m) : Nat}), ~(m => repeat_adds(~f, 1n, 1n, m)))(n)

law length_of_doubles:
  for ~f: Nat -> Nat
  for xs: +List<Nat>
  {List.length(&2, Nat, each(~(n => f(f(n))), xs)) == List.length(&2, Nat, xs) : Nat}

def length_of_doubles(f, xs):
  each_keeps_length(~(n => f(f(n))), xs)
