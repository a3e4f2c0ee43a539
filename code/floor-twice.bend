import Base

def nothing(value: U32) -> U32:
  value

# Two ! calls, with a step of IO between them.
def main() -> IO(Unit):
  do IO<Unit>:
    IO.write(U32.show(nothing!(0)))
    IO.print(U32.show(nothing!(1)))
