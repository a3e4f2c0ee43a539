# U32 arithmetic, as the checker does it on a number that is not fully known: bit by bit, from the lowest.

def Word.zero(width: Nat) -> Word(width):
  match width:
    case 1n+below: WCon{False{}, Word.zero(below)}
    case 0n: WNil{}

def Word.not(width: Nat, word: Word(width)) -> Word(width):
  match width word:
    case 1n+below WCon{bit, high}: WCon{Bool.not(bit), Word.not(below, high)}
    case 0n _: WNil{}

def Word.and(width: Nat, left: Word(width), right: Word(width)) -> Word(width):
  match width left right:
    case 1n+below WCon{one, ones} WCon{other, others}: WCon{one && other, Word.and(below, ones, others)}
    case 0n _ _: WNil{}

def Word.or(width: Nat, left: Word(width), right: Word(width)) -> Word(width):
  match width left right:
    case 1n+below WCon{one, ones} WCon{other, others}: WCon{one || other, Word.or(below, ones, others)}
    case 0n _ _: WNil{}

def Word.xor(width: Nat, left: Word(width), right: Word(width)) -> Word(width):
  match width left right:
    case 1n+below WCon{one, ones} WCon{other, others}: WCon{Bool.xor(one, other), Word.xor(below, ones, others)}
    case 0n _ _: WNil{}

def Word.shl.put(width: Nat, incoming: Bool, word: Word(width)) -> Word(width):
  match width word:
    case 1n+below WCon{bit, high}: WCon{incoming, Word.shl.put(below, bit, high)}
    case 0n _: WNil{}

def Word.shl(width: Nat, word: Word(width)) -> Word(width):
  match width word:
    case 1n+below WCon{bit, high}: WCon{False{}, Word.shl.put(below, bit, high)}
    case 0n _: WNil{}

def Word.shr.pad(width: Nat, word: Word(width)) -> Word(1n+width):
  match width word:
    case 1n+below WCon{bit, high}: WCon{bit, Word.shr.pad(below, high)}
    case 0n _: WCon{False{}, word}

def Word.shr(width: Nat, word: Word(width)) -> Word(width):
  match width word:
    case 1n+below WCon{_, high}: Word.shr.pad(below, high)
    case 0n _: WNil{}

def Word.cmp.fin(one: Bool, other: Bool, higher: Cmp) -> Cmp:
  match higher:
    case EQ{}: Bool.cmp(one, other)
    case decided: decided

def Word.cmp(width: Nat, left: Word(width), right: Word(width)) -> Cmp:
  match width left right:
    case 1n+below WCon{one, ones} WCon{other, others}: Word.cmp.fin(one, other, Word.cmp(below, ones, others))
    case 0n _ _: EQ{}

def Word.inc(width: Nat, word: Word(width)) -> Word(width):
  match width word:
    case 1n+below WCon{True{}, high}: WCon{False{}, Word.inc(below, high)}
    case 1n+_ WCon{False{}, high}: WCon{True{}, high}
    case 0n _: WNil{}

def Word.adc.con(below: Nat, ones: Word(below), others: Word(below), flips: Bool,
                 column: Bool & Bool) -> Word(1n+below):
  (bit, carry) = column
  WCon{bit, Word.adc(below, ones, others, flips, carry)}

# Adds with a carry. If it `flips`, it adds the complement of `right`.
def Word.adc(width: Nat, left: Word(width), right: Word(width), flips: Bool, carry: Bool) -> Word(width):
  match width left right flips:
    case 1n+below WCon{one, ones} WCon{other, others} True{}:
      Word.adc.con(below, ones, others, True{}, Bool.full_add(one, Bool.not(other), carry))
    case 1n+below WCon{one, ones} WCon{other, others} False{}:
      Word.adc.con(below, ones, others, False{}, Bool.full_add(one, other, carry))
    case 0n _ _ _: WNil{}

def Word.add(width: Nat, left: Word(width), right: Word(width)) -> Word(width):
  Word.adc(width, left, right, False{}, False{})

def Word.sub(width: Nat, left: Word(width), right: Word(width)) -> Word(width):
  Word.adc(width, left, right, True{}, True{})

def Word.mul.go(+width: Nat, count: Nat, bits: Word(count), +shifted: Word(width), sum: Word(width)) -> Word(width):
  match count bits:
    case 1n+fewer WCon{True{}, high}:
      Word.mul.go(width, fewer, high, Word.shl(width, shifted), Word.add(width, sum, shifted))
    case 1n+fewer WCon{False{}, high}: Word.mul.go(width, fewer, high, Word.shl(width, shifted), sum)
    case 0n _: sum

def Word.mul(+width: Nat, left: Word(width), right: Word(width)) -> Word(width):
  Word.mul.go(width, width, left, right, Word.zero(width))

def Word.to_nat(width: Nat, word: Word(width)) -> Nat:
  match width word:
    case 1n+below WCon{True{}, high}: 1n+Nat.double(Word.to_nat(below, high))
    case 1n+below WCon{False{}, high}: Nat.double(Word.to_nat(below, high))
    case 0n _: 0n

def U32.inc(number):
  U32{bits} = number
  U32{Word.inc(32n, bits)}

def U32.not(number):
  U32{bits} = number
  U32{Word.not(32n, bits)}

def U32.shl(number):
  U32{bits} = number
  U32{Word.shl(32n, bits)}

def U32.shr(number):
  U32{bits} = number
  U32{Word.shr(32n, bits)}

def U32.to_nat(number):
  U32{bits} = number
  Word.to_nat(32n, bits)

def U32.add(left, right):
  match left right:
    case U32{ones} U32{others}: U32{Word.add(32n, ones, others)}

def U32.sub(left, right):
  match left right:
    case U32{ones} U32{others}: U32{Word.sub(32n, ones, others)}

def U32.mul(left, right):
  match left right:
    case U32{ones} U32{others}: U32{Word.mul(32n, ones, others)}

def U32.and(left, right):
  match left right:
    case U32{ones} U32{others}: U32{Word.and(32n, ones, others)}

def U32.or(left, right):
  match left right:
    case U32{ones} U32{others}: U32{Word.or(32n, ones, others)}

def U32.xor(left, right):
  match left right:
    case U32{ones} U32{others}: U32{Word.xor(32n, ones, others)}

def U32.cmp(left, right):
  match left right:
    case U32{ones} U32{others}: Word.cmp(32n, ones, others)

def U32.min(left, right):
  match left right:
    case U32{+_left} U32{+_right}: Bool.pick(U32, U32.is_lt(left, right), left, right)

def U32.max(left, right):
  match left right:
    case U32{+_left} U32{+_right}: Bool.pick(U32, U32.is_lt(left, right), right, left)

def U32.shln(number, count):
  match count:
    case 1n+fewer: U32.shl((number << fewer : U32))
    case 0n: number

def U32.shrn(number, count):
  match count:
    case 1n+fewer: U32.shr((number >> fewer : U32))
    case 0n: number

def U32.pow(base, exponent):
  match exponent:
    case 1n+less: (base * U32.pow(base, less) : U32)
    case 0n: 1

def U32.from_nat(number):
  match number:
    case 1n+less: U32.inc(U32.from_nat(less))
    case 0n: 0

def U32.is_eq(left, right): Cmp.is_eq(U32.cmp(left, right))

def U32.is_ne(left, right): Bool.not(U32.is_eq(left, right))

def U32.is_lt(left, right): Cmp.is_lt(U32.cmp(left, right))

def U32.is_le(left, right): Cmp.is_le(U32.cmp(left, right))

def U32.is_gt(left, right): Cmp.is_gt(U32.cmp(left, right))

def U32.is_ge(left, right): Cmp.is_ge(U32.cmp(left, right))

def U32.is_zero(number): U32.is_eq(number, 0)

def U32.is_even(number): U32.is_zero((number .&. 1 : U32))
