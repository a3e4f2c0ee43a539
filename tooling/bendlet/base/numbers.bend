# Bool, Cmp, Nat, U32 and F32. The C for each primitive is in emit/primitives.py.

def Bool.not(a: Bool) -> Bool:
  import "primitive"

def Bool.and(a: Bool, b: Bool) -> Bool:
  import "primitive"

def Bool.or(a: Bool, b: Bool) -> Bool:
  import "primitive"

def Bool.xor(a: Bool, b: Bool) -> Bool:
  import "primitive"

def Bool.to_u32(a: Bool) -> U32:
  import "primitive"

def Bool.cmp(a: Bool, b: Bool) -> Cmp:
  U32.cmp(Bool.to_u32(a), Bool.to_u32(b))

def _ordering(less: Bool, greater: Bool) -> Cmp:
  match less greater:
    case True{} _: LT{}
    case _ True{}: GT{}
    case _ _: EQ{}

def _rank(order: Cmp) -> U32:
  match order:
    case LT{}: 0
    case EQ{}: 1
    case GT{}: 2

def Cmp.is_eq(order: Cmp) -> Bool:
  U32.is_eq(_rank(order), 1)

def Cmp.is_lt(order: Cmp) -> Bool:
  U32.is_lt(_rank(order), 1)

def Cmp.is_le(order: Cmp) -> Bool:
  U32.is_le(_rank(order), 1)

def Cmp.is_gt(order: Cmp) -> Bool:
  U32.is_gt(_rank(order), 1)

def Cmp.is_ge(order: Cmp) -> Bool:
  U32.is_ge(_rank(order), 1)

def Nat.add(a: Nat, b: Nat) -> Nat:
  import "primitive"

def Nat.sub(a: Nat, b: Nat) -> Nat:
  import "primitive"

def Nat.div(a: Nat, b: Nat) -> Nat:
  import "primitive"

def Nat.mod(a: Nat, b: Nat) -> Nat:
  import "primitive"

def Nat.mul(a: Nat, +b: Nat) -> Nat:
  import "primitive"

def Nat.min(+a: Nat, +b: Nat) -> Nat:
  import "primitive"

def Nat.max(+a: Nat, +b: Nat) -> Nat:
  import "primitive"

def Nat.is_eq(a: Nat, b: Nat) -> Bool:
  import "primitive"

def Nat.is_ne(a: Nat, b: Nat) -> Bool:
  import "primitive"

def Nat.is_lt(a: Nat, b: Nat) -> Bool:
  import "primitive"

def Nat.is_le(a: Nat, b: Nat) -> Bool:
  import "primitive"

def Nat.is_gt(a: Nat, b: Nat) -> Bool:
  import "primitive"

def Nat.is_ge(a: Nat, b: Nat) -> Bool:
  import "primitive"

def Nat.double(a: Nat) -> Nat:
  Nat.mul(a, 2n)

def _power(exponent: Nat, +base: Nat, product: Nat) -> Nat:
  match exponent:
    case 0n: product
    case 1n+rest: _power(rest, base, Nat.mul(product, base))

# Past 64 steps, every base but 0 and 1 has overflowed, and those two stay put.
def Nat.pow(+base: Nat, exponent: Nat) -> Nat:
  _power(Nat.min(exponent, 64n), base, 1n)

def Nat.divmod(a: Nat, b: Nat) -> Nat & Nat:
  +dividend +divisor = a b
  (Nat.div(dividend, divisor), Nat.mod(dividend, divisor))

def Nat.cmp(a: Nat, b: Nat) -> Cmp:
  +left +right = a b
  _ordering(Nat.is_lt(left, right), Nat.is_gt(left, right))

def U32.add(a: U32, b: U32) -> U32:
  import "primitive"

def U32.sub(a: U32, b: U32) -> U32:
  import "primitive"

def U32.mul(a: U32, b: U32) -> U32:
  import "primitive"

def U32.div(a: U32, b: U32) -> U32:
  import "primitive"

def U32.mod(a: U32, b: U32) -> U32:
  import "primitive"

def U32.and(a: U32, b: U32) -> U32:
  import "primitive"

def U32.or(a: U32, b: U32) -> U32:
  import "primitive"

def U32.xor(a: U32, b: U32) -> U32:
  import "primitive"

def U32.min(a: U32, b: U32) -> U32:
  import "primitive"

def U32.max(a: U32, b: U32) -> U32:
  import "primitive"

def U32.inc(a: U32) -> U32:
  import "primitive"

def U32.not(a: U32) -> U32:
  import "primitive"

def U32.shl(a: U32) -> U32:
  import "primitive"

def U32.shr(a: U32) -> U32:
  import "primitive"

def U32.shln(a: U32, count: Nat) -> U32:
  import "primitive"

def U32.shrn(a: U32, count: Nat) -> U32:
  import "primitive"

def U32.pow(+base: U32, exponent: Nat) -> U32:
  import "primitive"

def U32.is_eq(a: U32, b: U32) -> Bool:
  import "primitive"

def U32.is_ne(a: U32, b: U32) -> Bool:
  import "primitive"

def U32.is_lt(a: U32, b: U32) -> Bool:
  import "primitive"

def U32.is_le(a: U32, b: U32) -> Bool:
  import "primitive"

def U32.is_gt(a: U32, b: U32) -> Bool:
  import "primitive"

def U32.is_ge(a: U32, b: U32) -> Bool:
  import "primitive"

def U32.to_nat(a: U32) -> Nat:
  import "primitive"

def U32.from_nat(a: Nat) -> U32:
  import "primitive"

def U32.to_f32(a: U32) -> F32:
  import "primitive"

def U32.mul_hi(a: U32, b: U32) -> U32:
  U32.mac_hi(a, b, 0, 0)

def U32.add_hi(a: U32, b: U32) -> U32:
  U32.mac_hi(a, 1, b, 0)

# The high word of a * b + c + d, which always fits in 64 bits.
def U32.mac_hi(a: U32, b: U32, c: U32, d: U32) -> U32:
  import "primitive"

# One of the four words of a * b + c + d, whose terms have two words each, the low one first.
def U32.mac64(place: U32, a0: U32, a1: U32, b0: U32, b1: U32, c0: U32, c1: U32, d0: U32, d1: U32) -> U32:
  _long_product(place, a0, a1, b0, b1, c0, c1, d0, d1)

def _long_product(place: U32, +a0: U32, +a1: U32, +b0: U32, +b1: U32, +c0: U32, +c1: U32, +d0: U32, +d1: U32) -> U32:
  +carry = U32.mac_hi(a0, b0, c0, d0)
  +middle +upper = (a1 * b0 + c1 + carry : U32) U32.mac_hi(a1, b0, c1, carry)
  +across = U32.mac_hi(a0, b1, middle, d1)
  _word_at(place, (a0 * b0 + c0 + d0 : U32), (a0 * b1 + middle + d1 : U32), (a1 * b1 + upper + across : U32),
           U32.mac_hi(a1, b1, upper, across))

def _word_at(place: U32, first: U32, second: U32, third: U32, fourth: U32) -> U32:
  match place:
    case 0: first
    case 1: second
    case 2: third
    case 3: fourth
    case _: 0

def U32.clamp(value: U32, low: U32, high: U32) -> U32:
  U32.min(U32.max(value, low), high)

def U32.cmp(a: U32, b: U32) -> Cmp:
  Nat.cmp(U32.to_nat(a), U32.to_nat(b))

def U32.is_zero(a: U32) -> Bool:
  U32.is_eq(a, 0)

def U32.is_even(a: U32) -> Bool:
  U32.is_eq((a % 2 : U32), 0)

def _count_halvings(bits: Nat, value: U32, count: Nat) -> Nat:
  match bits value:
    case 0n _: count
    case _ 0: count
    case 1n+rest _: _count_halvings(rest, U32.shr(value), 1n+count)

def U32.log2(a: U32) -> Nat:
  _count_halvings(32n, U32.shr(a), 0n)

def _count_ones(bits: Nat, +value: U32, count: Nat) -> Nat:
  match bits:
    case 0n: count
    case 1n+rest: _count_ones(rest, U32.shr(value), (count + U32.to_nat(U32.and(value, 1)) : Nat))

def U32.popcount(a: U32) -> Nat:
  _count_ones(32n, a, 0n)

# The zeros below the lowest one, which are 32 in 0.
def U32.ctz(a: U32) -> Nat:
  +value = a
  (32n - U32.popcount((value .|. 0 - value : U32)) : Nat)

def F32.add(a: F32, b: F32) -> F32:
  import "primitive"

def F32.sub(a: F32, b: F32) -> F32:
  import "primitive"

def F32.mul(a: F32, b: F32) -> F32:
  import "primitive"

def F32.div(a: F32, b: F32) -> F32:
  import "primitive"

def F32.mod(a: F32, b: F32) -> F32:
  import "primitive"

def F32.pow(a: F32, b: F32) -> F32:
  import "primitive"

def F32.atan2(a: F32, b: F32) -> F32:
  import "primitive"

def F32.min(a: F32, b: F32) -> F32:
  import "primitive"

def F32.max(a: F32, b: F32) -> F32:
  import "primitive"

def F32.is_eq(a: F32, b: F32) -> Bool:
  import "primitive"

def F32.is_ne(a: F32, b: F32) -> Bool:
  import "primitive"

def F32.is_lt(a: F32, b: F32) -> Bool:
  import "primitive"

def F32.is_le(a: F32, b: F32) -> Bool:
  import "primitive"

def F32.is_gt(a: F32, b: F32) -> Bool:
  import "primitive"

def F32.is_ge(a: F32, b: F32) -> Bool:
  import "primitive"

def F32.neg(a: F32) -> F32:
  import "primitive"

def F32.abs(a: F32) -> F32:
  import "primitive"

def F32.sqrt(a: F32) -> F32:
  import "primitive"

def F32.exp(a: F32) -> F32:
  import "primitive"

def F32.log(a: F32) -> F32:
  import "primitive"

def F32.log2(a: F32) -> F32:
  import "primitive"

def F32.log10(a: F32) -> F32:
  import "primitive"

def F32.sin(a: F32) -> F32:
  import "primitive"

def F32.cos(a: F32) -> F32:
  import "primitive"

def F32.tan(a: F32) -> F32:
  import "primitive"

def F32.asin(a: F32) -> F32:
  import "primitive"

def F32.acos(a: F32) -> F32:
  import "primitive"

def F32.atan(a: F32) -> F32:
  import "primitive"

def F32.sinh(a: F32) -> F32:
  import "primitive"

def F32.cosh(a: F32) -> F32:
  import "primitive"

def F32.tanh(a: F32) -> F32:
  import "primitive"

def F32.floor(a: F32) -> F32:
  import "primitive"

def F32.ceil(a: F32) -> F32:
  import "primitive"

def F32.trunc(a: F32) -> F32:
  import "primitive"

def F32.to_u32(a: F32) -> U32:
  import "primitive"

def F32.bits(a: F32) -> U32:
  import "primitive"

def _f32_from_bits(bits: U32) -> F32:
  import "primitive"

# A half rounds up, and a zero keeps the number's sign.
def F32.round(a: F32) -> F32:
  +number = a
  +below = F32.floor(number)
  +nearest = Bool.pick(F32, (number - below >= 0.5 : F32), (below + 1.0 : F32), below)
  Bool.pick(F32, F32.is_eq(nearest, 0.0), (number * 0.0 : F32), nearest)

def F32.square(a: F32) -> F32:
  +side = a
  (side * side : F32)

def _power_of_two(exponent: U32) -> F32:
  _f32_from_bits((exponent + 127 << 23n : U32))

# Sides beyond 2^60 or within 2^-60 are scaled by a power of two, so that their squares stay in range.
def F32.hypot(a: F32, b: F32) -> F32:
  +across +up = F32.abs(a) F32.abs(b)
  +longer = F32.max(across, up)
  small = Bool.pick(U32, (longer < _power_of_two(U32.sub(0, 60)) : F32), 100, 0)
  +exponent = Bool.pick(U32, (longer > _power_of_two(60) : F32), (0 - 70 : U32), small)
  +scale = _power_of_two(exponent)
  length = F32.sqrt((F32.square((across * scale : F32)) + F32.square((up * scale : F32)) : F32))
  (length * _power_of_two((0 - exponent : U32)) : F32)

def F32.clamp(value: F32, low: F32, high: F32) -> F32:
  F32.min(F32.max(value, low), high)

# At 0 and at 1 it gives that end as it is, even where the other is infinite.
def F32.lerp(from: F32, to: F32, part: F32) -> F32:
  +start +end +share = from to part
  between = Bool.pick(F32, F32.is_eq(share, 1.0), end, (start * (1.0 - share) + end * share : F32))
  Bool.pick(F32, F32.is_eq(share, 0.0), start, between)

def F32.pi() -> F32:
  3.1415927

# A number that no Nat can hold gives 0.
def F32.to_nat(a: F32) -> Nat:
  _f32_to_nat(a)

def _f32_to_nat(a: F32) -> Nat:
  import "primitive"

def F32.from_nat(a: Nat) -> F32:
  import "primitive"
