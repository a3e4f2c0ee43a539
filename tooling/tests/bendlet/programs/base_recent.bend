import Base

def floats(values: List<F32>) -> IO(Unit):
  IO.print(List.show(~&1, ~F32, ~F32.show, values))

def main() -> IO(Unit):
  do IO<Unit>:
    floats([F32.round(0.49999997), F32.round(8388609.0), F32.round(F32.neg(0.25)), F32.round(F32.neg(1.5))])
    floats([F32.hypot(3.0, 4.0), F32.hypot(1.2676506e30, 0.0), F32.hypot(0.0, 7.888609e-31)])
    floats([F32.lerp(2.0, F32.div(1.0, 0.0), 0.0), F32.lerp(F32.neg(3.0e38), 3.0e38, 0.5), F32.lerp(2.0, 4.0, 0.25)])
    floats([F32.from_nat(Nat.pow(2n, 40n))])
    IO.print(List.show(~&1, ~Nat, ~Nat.show, [F32.to_nat(1099511627776.0), F32.to_nat(3.0e14), F32.to_nat(2.5)]))
    IO.print(List.show(~&1, ~Nat, ~Nat.show, [U32.popcount(11), U32.popcount(4294967295), U32.ctz(40), U32.ctz(0)]))
    IO.print(U32.hex(48879) ++ U32.hex(0) ++ String.quote("a\"'\n\u{7f}") ++ Char.quote(39, '\'') ++ "\u{dead}\u{110000}")
    IO.print(Array.show(~U32, ~(text => cell => text ++ U32.show(cell)), [7 : U32^1n]))
    Array.write(~U32, ~(text => cell => IO.write(text ++ U32.show(cell))), [8 : U32^1n])
    IO.print("")

#|[0, 8388609, -0, -1]
#|[5, 1.2676506e+30, 7.888609e-31]
#|[2, 0, 2.5]
#|[1099511600000]
#|[1099511627776, 0, 2]
#|[3, 32, 3, 32]
#|beef"a\"'\n\u{7f}"\'��
#|[7, 7]
#|[8, 8]
