# The lemmas that Base offers.

def Equal.cong(-A: Type, -B: Type, -change: A -> B, -left: A, -right: A,
               same: {left == right : A}) -> {change(left) == change(right) : B}:
  %same : {change(left) == change(_) : B}
  {==}

def Equal.sym(-A: Type, -left: A, -right: A, same: {left == right : A}) -> {right == left : A}:
  %same : {_ == left : A}
  {==}

def Equal.trans(-A: Type, -first: A, -middle: A, -last: A, former: {first == middle : A},
                latter: {middle == last : A}) -> {first == last : A}:
  %latter : {first == _ : A}
  former

def Nat.ge_refl(number: Nat) -> {(number >= number : Nat) == True{} : Bool}:
  match number:
    case 1n+less: Nat.ge_refl(less)
    case 0n: {==}

def Nat.max_ge_l(+left: Nat, +right: Nat) -> {(Nat.max(left, right) >= left : Nat) == True{} : Bool}:
  match left right:
    case 1n+less 1n+fewer: Nat.max_ge_l(less, fewer)
    case 1n+less 0n: Nat.ge_refl(less)
    case 0n 1n+_: {==}
    case 0n 0n: {==}

def Nat.max_ge_r(+left: Nat, +right: Nat) -> {(Nat.max(left, right) >= right : Nat) == True{} : Bool}:
  match left right:
    case 1n+less 1n+fewer: Nat.max_ge_r(less, fewer)
    case 1n+_ 0n: {==}
    case 0n _: Nat.ge_refl(right)

def _column_commutes(one: Bool, other: Bool, carry: Bool)
    -> {Bool.full_add(one, other, carry) == Bool.full_add(other, one, carry) : Bool & Bool}:
  match one other carry:
    case True{} True{} _: {==}
    case False{} False{} _: {==}
    case True{} False{} True{}: {==}
    case True{} False{} False{}: {==}
    case False{} True{} True{}: {==}
    case False{} True{} False{}: {==}

def _rest_commutes(-below: Nat, -ones: Word(below), -others: Word(below), column: Bool & Bool,
                   higher: @carry: Bool -> {Word.adc(below, ones, others, False{}, carry)
                                            == Word.adc(below, others, ones, False{}, carry) : Word(below)})
    -> {Word.adc.con(below, ones, others, False{}, column)
        == Word.adc.con(below, others, ones, False{}, column) : Word(1n+below)}:
  (bit, carry) = column
  %higher(carry) : {WCon{bit, Word.adc(below, ones, others, False{}, carry)} == WCon{bit, _} : Word(1n+below)}
  {==}

def _sum_commutes(width: Nat, left: Word(width), right: Word(width), +carry: Bool)
    -> {Word.adc(width, left, right, False{}, carry) == Word.adc(width, right, left, False{}, carry) : Word(width)}:
  match width left right:
    case 1n+below WCon{+one, ones} WCon{+other, others}:
      %_column_commutes(one, other, carry) : {Word.adc.con(below, ones, others, False{}, Bool.full_add(one, other, carry))
                                              == Word.adc.con(below, others, ones, False{}, _) : Word(1n+below)}
      _rest_commutes(below, ones, others, Bool.full_add(one, other, carry),
                     next => _sum_commutes(below, ones, others, next))
    case 0n _ _: {==}

def Word.add_comm(width: Nat, left: Word(width), right: Word(width))
    -> {Word.add(width, left, right) == Word.add(width, right, left) : Word(width)}:
  _sum_commutes(width, left, right, False{})

def U32.add_comm(left: U32, right: U32) -> {U32.add(left, right) == U32.add(right, left) : U32}:
  match left right:
    case U32{ones} U32{others}:
      %Word.add_comm(32n, ones, others) : {U32{Word.add(32n, ones, others)} == U32{_} : U32}
      {==}
