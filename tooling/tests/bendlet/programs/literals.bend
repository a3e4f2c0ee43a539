# A pure main prints as a literal that reads back.
import Base

type Wrapper is Type:
  Wrapper{pair: U32 & U32, nothing: Unit}

def main() -> List<F32> & List<String> & List<Char> & ((Nat & U32) & Wrapper) & Or(U32, List<List<Bool>>):
  ([2.0, 0.1, 1.0e21, 1.0e20, 0.000001, 1.5e-7, F32.neg(0.0), (1.0 / 0.0 : F32), (0.0 / 0.0 : F32),
    16777217.0, 1.00000005960464477539062501, 1.0e-46, 3.4028235e38],
   ["", "a\tb\\\"'\0\033", "two
lines", "\u{7f}\u{D800}\u{110000}é"],
   ['\'', '"', '\u{1B}'], ((4294967295n, 4294967295), Wrapper{(1, 2), Unit{}}), Inr{[[], [True{}]]})

#|([2.0, 0.1, 1.0e+21, 100000000000000000000.0, 0.000001, 1.5e-7, -0.0, inf, nan, 16777216.0, 1.0000001, 0.0, 3.4028235e+38], ["", "a\tb\\\"'\0\033", "two\nlines", "\u{7f}\u{d800}\u{110000}é"], ['\'', '"', '\u{1b}'], ((4294967295n, 4294967295), Wrapper{(1, 2), Unit{}}), Inr{[[], [True{}]]})
