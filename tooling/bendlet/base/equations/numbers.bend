# Bool, Cmp and Nat. Which argument a def matches first, and which others it goes through, are upstream's facts:
# proofs depend on them.

def Bool.pick(-A: Type, condition: Bool, if_true: A, if_false: A) -> A:
  match condition:
    case True{}: if_true
    case False{}: if_false

def Bool.not(value):
  match value:
    case True{}: False{}
    case False{}: True{}

def Bool.and(first, second):
  match first:
    case True{}: second
    case False{}: False{}

def Bool.or(first, second):
  match first:
    case True{}: True{}
    case False{}: second

def Bool.xor(first, second):
  match first:
    case True{}: Bool.not(second)
    case False{}: second

def Bool.to_u32(value):
  match value:
    case True{}: 1
    case False{}: 0

def Bool.cmp(left, right):
  match left right:
    case True{} False{}: GT{}
    case False{} True{}: LT{}
    case _ _: EQ{}

# The sum's bit, and the carry.
def Bool.full_add(first: Bool, +second: Bool, +carry: Bool) -> Bool & Bool:
  match first:
    case True{}: (Bool.not(Bool.xor(second, carry)), second || carry)
    case False{}: (Bool.xor(second, carry), second && carry)

def Cmp.is_lt(order):
  match order:
    case LT{}: True{}
    case _: False{}

def Cmp.is_eq(order):
  match order:
    case EQ{}: True{}
    case _: False{}

def Cmp.is_gt(order):
  match order:
    case GT{}: True{}
    case _: False{}

def Cmp.is_le(order):
  match order:
    case GT{}: False{}
    case _: True{}

def Cmp.is_ge(order):
  match order:
    case LT{}: False{}
    case _: True{}

def Nat.double(number):
  match number:
    case 1n+less: 2n+Nat.double(less)
    case 0n: 0n

def Nat.add(left, right):
  match left:
    case 1n+less: 1n+(less + right : Nat)
    case 0n: right

def Nat.sub(left, right):
  match left right:
    case 1n+less 1n+fewer: (less - fewer : Nat)
    case _ _: left

def Nat.mul(left, right):
  match left:
    case 1n+less: (right + less * right : Nat)
    case 0n: 0n

def Nat.pow(base, exponent):
  match exponent:
    case 1n+less: (base * Nat.pow(base, less) : Nat)
    case 0n: 1n

# Deals out `left` one by one. `short` is how many more the remainder can take.
def Nat.divmod.go(left: Nat, short: Nat, quotient: Nat, remainder: Nat) -> Nat & Nat:
  match left short:
    case 1n+less 1n+shorter: Nat.divmod.go(less, shorter, quotient, 1n+remainder)
    case 1n+less 0n: Nat.divmod.go(less, remainder, 1n+quotient, 0n)
    case 0n _: (quotient, remainder)

def Nat.divmod(dividend, divisor):
  match divisor:
    case 1n+less: Nat.divmod.go(dividend, less, 0n, 0n)
    case 0n: (0n, dividend)

def Nat.div(dividend, divisor):
  Pair.fst(Nat, Nat, Nat.divmod(dividend, divisor))

def Nat.mod(dividend, divisor):
  Pair.snd(Nat, Nat, Nat.divmod(dividend, divisor))

def Nat.cmp(left, right):
  match left right:
    case 1n+less 1n+fewer: Nat.cmp(less, fewer)
    case 1n+_ 0n: GT{}
    case 0n 1n+_: LT{}
    case 0n 0n: EQ{}

def Nat.is_eq(left, right): Cmp.is_eq(Nat.cmp(left, right))

def Nat.is_ne(left, right): Bool.not(Nat.is_eq(left, right))

def Nat.is_lt(left, right): Cmp.is_lt(Nat.cmp(left, right))

def Nat.is_le(left, right): Cmp.is_le(Nat.cmp(left, right))

def Nat.is_gt(left, right): Cmp.is_gt(Nat.cmp(left, right))

def Nat.is_ge(left, right): Cmp.is_ge(Nat.cmp(left, right))

def Nat.min(left, right):
  match left right:
    case 1n+less 1n+fewer: 1n+Nat.min(less, fewer)
    case _ _: 0n

def Nat.max(left, right):
  match left right:
    case 1n+less 1n+fewer: 1n+Nat.max(less, fewer)
    case 1n+_ 0n: left
    case 0n _: right

# An F32 is only bits to the checker: its arithmetic never unfolds.

def F32.pi(): 3.1415927

def F32.show(value):
  import "primitive"

def F32.read(text):
  import "primitive"

def F32.min(left, right):
  match left right:
    case F32{+_left} F32{+_right}: Bool.pick(F32, F32.is_lt(left, right), left, right)

def F32.max(left, right):
  match left right:
    case F32{+_left} F32{+_right}: Bool.pick(F32, F32.is_lt(left, right), right, left)

# What overflows 32 bits.

def _high_word(value: Nat) -> U32:
  U32.from_nat((value / (65536n * 65536n) : Nat))

def U32.mul_hi(a, b): _high_word((U32.to_nat(a) * U32.to_nat(b) : Nat))
def U32.add_hi(a, b): _high_word((U32.to_nat(a) + U32.to_nat(b) : Nat))
def U32.mac_hi(a, b, c, d): _high_word((U32.to_nat(a) * U32.to_nat(b) + U32.to_nat(c) + U32.to_nat(d) : Nat))

def U32.clamp(value, low, high): U32.min(U32.max(value, low), high)
