# The corners of Bool, Cmp, Nat, U32 and F32.
import Base

def floats(values: List<F32>) -> IO(Unit):
  IO.print(List.show(~&1, ~F32, ~F32.show, values))

def words(values: List<U32>) -> IO(Unit):
  IO.print(List.show(~&1, ~U32, ~U32.show, values))

def nats(values: List<Nat>) -> IO(Unit):
  IO.print(List.show(~&1, ~Nat, ~Nat.show, values))

def bits(values: List<Bool>) -> IO(Unit):
  words(List.map(~Bool, ~U32, ~Bool.to_u32, values))

def both(-A: Type, pair: A & A) -> List<A>:
  (first, second) = pair
  [first, second]

def ordering(+order: Cmp) -> IO(Unit):
  bits([Cmp.is_lt(order), Cmp.is_le(order), Cmp.is_eq(order), Cmp.is_ge(order), Cmp.is_gt(order)])

def main() -> IO(Unit):
  +infinity = (1.0 / 0.0 : F32)
  +nan = (infinity - infinity : F32)
  do IO<Unit>:
    words([(7 / 0 : U32), (7 % 0 : U32), (1 << 32n : U32), (0 - 1 >> 40n : U32), U32.not(0), U32.shr(5)])
    words([U32.pow(3, 21n), U32.clamp(1, 4, 9), U32.max(0, 2), U32.from_nat((4294967295n + 6n : Nat))])
    nats([(7n / 0n : Nat), (7n % 0n : Nat), Nat.pow(2n, 47n), Nat.pow(1n, 999n), Nat.pow(0n, 0n), Nat.double(4n)])
    nats([U32.log2(0), U32.log2(1), U32.log2(1023), U32.log2(4294967295), Nat.min(2n, 3n), Nat.max(2n, 3n)])
    nats(both(Nat, Nat.divmod(17n, 5n)))
    bits(both(Bool, Bool.full_add(True{}, False{}, True{})))
    bits([F32.is_eq(nan, nan), F32.is_ne(nan, nan), F32.is_le(nan, 1.0), F32.is_eq(0.0, F32.neg(0.0))])
    bits([U32.is_zero(0), U32.is_even(3), Bool.xor(True{}, True{}), Nat.is_ne(1n, 2n)])
    ordering(Bool.cmp(False{}, True{})); ordering(U32.cmp(4, 4)); ordering(Nat.cmp(5n, 4n))
    words([F32.to_u32(nan), F32.to_u32(F32.neg(1.5)), F32.to_u32(4294967296.0), F32.to_u32(2.9), F32.bits(1.0)])
    floats([F32.min(nan, 1.0), F32.max(nan, 1.0), F32.round(2.5), F32.round(F32.neg(2.5)), F32.mod(7.5, 2.0)])
    floats([F32.pow(1.0, nan), F32.hypot(3.0, 4.0), F32.lerp(2.0, 4.0, 0.25), F32.clamp(5.0, 0.0, 1.0), F32.pi()])
    floats([F32.floor(1.5), F32.ceil(1.5), F32.trunc(F32.neg(1.5)), F32.abs(F32.neg(2.0)), F32.square(1.5)])
    floats([F32.exp(1.0), F32.log(2.0), F32.log2(8.0), F32.log10(100.0), F32.sqrt(2.0), F32.atan2(1.0, 2.0)])
    floats([F32.sin(1.0), F32.cos(1.0), F32.tan(1.0), F32.asin(0.5), F32.acos(0.5), F32.atan(1.0)])
    floats([F32.sinh(1.0), F32.cosh(1.0), F32.tanh(1.0), F32.from_nat(F32.to_nat(3.9)), U32.to_f32(4294967295)])

#|[0, 7, 0, 0, 4294967295, 2]
#|[1870418611, 4, 2, 5]
#|[0, 7, 140737488355328, 1, 1, 8]
#|[0, 0, 9, 31, 2, 3]
#|[3, 2]
#|[0, 1]
#|[0, 1, 0, 1]
#|[1, 0, 0, 1]
#|[1, 1, 0, 0, 0]
#|[0, 1, 1, 1, 0]
#|[0, 0, 0, 1, 1]
#|[0, 0, 0, 2, 1065353216]
#|[1, nan, 3, -2, 1.5]
#|[1, 5, 2.5, 1, 3.1415927]
#|[1, 2, -1, 2, 2.25]
#|[2.7182817, 0.6931472, 3, 2, 1.4142135, 0.4636476]
#|[0.84147096, 0.5403023, 1.5574077, 0.5235988, 1.0471976, 0.7853982]
#|[1.1752012, 1.5430807, 0.7615942, 3, 4294967300]
