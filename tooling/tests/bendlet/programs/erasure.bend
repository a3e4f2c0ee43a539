import Base

type Sized<-length: Nat> is Type:
  Sized{items: List<U32>, right: {List.length(&1, U32, items) == length : Nat}}

def push(-length: Nat, item: U32, sized: Sized<length>) -> Sized<1n+length>:
  Sized{items, right} = sized
  Sized{item <> items, Equal.cong(Nat, Nat, n => 1n+n, List.length(&1, U32, items), length, right)}

def recount(-n: Nat, -m: Nat, same: {n == m : Nat}, sized: Sized<n>) -> Sized<m>:
  %same : Sized<_>
  sized

def show(-length: Nat, sized: Sized<length>) -> String:
  Sized{items, _} = sized
  List.show(~&1, ~U32, ~U32.show, items)

def next_of(+n: Nat) -> &m: Nat -> {1n+n == m : Nat}:
  (1n+n, {==})

def witness(-n: Nat, found: &m: Nat -> {1n+n == m : Nat}) -> Nat:
  (m, _) = found
  m

def chooser(+text: String) -> Maybe<&1, U32> -> String -> String:
  \{None: rest => text ++ rest; Some: n => rest => U32.show(n) ++ rest}

def main() -> IO(Unit):
  do IO<Unit>:
    IO.print(show(2n, recount(Nat.double(1n), 2n, {==}, push(1n, 4, push(0n, 5, Sized{[], {==}})))))
    IO.print(Nat.show(witness(6n, next_of(6n))))
    IO.print(chooser("a")(None{}, "b") ++ chooser("c")(Some{1}, "d") ++ (n => U32.show(n))(3))
    IO.print({(k: U32) => U32.show((k * 3 : U32)) : U32 -> String}(5))

#|[4, 5]
#|7
#|ab1d3
#|15
