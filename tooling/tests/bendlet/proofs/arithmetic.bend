import Base

law add_zero:
  for n: Nat
  {Nat.add(n, 0n) == n : Nat}
def add_zero(n):
  match n:
    case 0n: {==}
    case 1n+less:
      %add_zero(less) : {1n+Nat.add(less, 0n) == 1n+_ : Nat}
      {==}

law add_next:
  for n: Nat
  for -m: Nat
  {1n+Nat.add(n, m) == Nat.add(n, 1n+m) : Nat}
def add_next(n, m):
  match n:
    case 0n: {==}
    case 1n+less:
      %add_next(less, m) : {2n+Nat.add(less, m) == 1n+_ : Nat}
      {==}

law add_commutes:
  for n: Nat
  for +m: Nat
  {Nat.add(m, n) == Nat.add(n, m) : Nat}
def add_commutes(n, m):
  match n:
    case 0n: add_zero(m)
    case 1n+less:
      %add_commutes(less, m) : {Nat.add(m, 1n+less) == 1n+_ : Nat}
      %add_next(m, less) : {_ == 1n+Nat.add(m, less) : Nat}
      {==}

law add_associates:
  for a: Nat
  for -b: Nat
  for -c: Nat
  {Nat.add(a, Nat.add(b, c)) == Nat.add(Nat.add(a, b), c) : Nat}
def add_associates(a, b, c):
  match a:
    case 0n: {==}
    case 1n+less:
      %add_associates(less, b, c) : {1n+Nat.add(less, Nat.add(b, c)) == 1n+_ : Nat}
      {==}

law mul_zero:
  for n: Nat
  {Nat.mul(n, 0n) == 0n : Nat}
def mul_zero(n):
  match n:
    case 0n: {==}
    case 1n+less: mul_zero(less)

law mul_one:
  for n: Nat
  {Nat.mul(n, 1n) == n : Nat}
def mul_one(n):
  match n:
    case 0n: {==}
    case 1n+less: Equal.cong(Nat, Nat, k => 1n+k, Nat.mul(less, 1n), less, mul_one(less))

law mul_distributes:
  for a: Nat
  for -b: Nat
  for +c: Nat
  {Nat.mul(Nat.add(a, b), c) == Nat.add(Nat.mul(a, c), Nat.mul(b, c)) : Nat}
def mul_distributes(a, b, c):
  match a:
    case 0n: {==}
    case 1n+less:
      %add_associates(c, Nat.mul(less, c), Nat.mul(b, c)) : {Nat.add(c, Nat.mul(Nat.add(less, b), c)) == _ : Nat}
      %mul_distributes(less, b, c) : {Nat.add(c, Nat.mul(Nat.add(less, b), c)) == Nat.add(c, _) : Nat}
      {==}

law double_adds:
  for +n: Nat
  {Nat.double(n) == Nat.add(n, n) : Nat}
def double_adds(n):
  match n:
    case 0n: {==}
    case 1n+less:
      %add_next(less, less) : {2n+Nat.double(less) == 1n+_ : Nat}
      %double_adds(less) : {2n+Nat.double(less) == 2n+_ : Nat}
      {==}

law sub_zero:
  for n: Nat
  {Nat.sub(n, 0n) == n : Nat}
def sub_zero(n):
  match n:
    case 0n: {==}
    case 1n+_: {==}

law sub_undoes_add:
  for n: Nat
  for m: Nat
  {Nat.sub(Nat.add(n, m), n) == m : Nat}
def sub_undoes_add(n, m):
  match n:
    case 0n: sub_zero(m)
    case 1n+less: sub_undoes_add(less, m)

law equals_itself:
  for n: Nat
  {Nat.is_eq(n, n) == True{} : Bool}
def equals_itself(n):
  match n:
    case 0n: {==}
    case 1n+less: equals_itself(less)

law min_commutes:
  for n: Nat
  for m: Nat
  {Nat.min(n, m) == Nat.min(m, n) : Nat}
def min_commutes(n, m):
  match n m:
    case 1n+less 1n+fewer:
      %min_commutes(less, fewer) : {1n+Nat.min(less, fewer) == 1n+_ : Nat}
      {==}
    case 1n+_ 0n: {==}
    case 0n 1n+_: {==}
    case 0n 0n: {==}

def halve(n: Nat) -> Nat:
  match n:
    case 2n+rest: 1n+halve(rest)
    case _: 0n

law halve_undoes_double:
  for n: Nat
  {halve(Nat.double(n)) == n : Nat}
def halve_undoes_double(n):
  match n:
    case 0n: {==}
    case 1n+less:
      %halve_undoes_double(less) : {1n+halve(Nat.double(less)) == 1n+_ : Nat}
      {==}

law large_numbers_compute:
  {Nat.div(Nat.pow(2n, 40n), Nat.mul(1024n, 1024n)) == 1048576n : Nat}
def large_numbers_compute(): {==}

law words_wrap:
  {U32.add(4294967295, U32.mul(3, 5)) == 14 : U32}
def words_wrap(): {==}

law words_commute:
  for x: U32
  {U32.add(x, 7) == U32.add(7, x) : U32}
def words_commute(x): U32.add_comm(x, 7)
