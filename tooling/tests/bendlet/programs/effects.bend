# An action acts only when it is run, and in the order of the block.
import Base

def describe(found: Result<&1, &1, U32 & String, String>) -> String:
  match found:
    case Done{text}: text
    case Fail{(errno, reason)}: U32.show(errno) ++ " " ++ reason

def main() -> IO(U32):
  never = IO.print("never run")
  do IO<U32>:
    IO.write("é"); IO.print("\u{1F600}")
    inner : U32 <- do IO<U32>:
      IO.print("inner")
      return 2
    List.for_each(~&2, ~Nat, ~(n => IO.write(Nat.show(n))), List.range(3n))
    IO.print(U32.show(inner))
    unset : Result<&1, &1, U32 & String, String> <- IO.get_env("BENDLET_NO_SUCH_VARIABLE")
    IO.print(describe(unset))
    before : Nat <- IO.now()
    IO.sleep(3)
    after : Nat <- IO.now()
    IO.print(Bool.show((after - before >= 2n : Nat)))
    U32 <- IO.try(U32, IO.random_u32())
    return 7

#|é😀
#|inner
#|0122
#|2 No such file or directory
#|True
