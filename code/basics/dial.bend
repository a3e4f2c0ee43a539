import Base

# A move of the dial on a safe.
type Turn is Data:
  Left{clicks: U32}
  Right{clicks: U32}
  Reset{}

# Where a dial with 40 marks stands after one move.
def turn(move: Turn, dial: U32) -> U32:
  match move:
    case Left{clicks}:
      ((dial + 40 - clicks % 40) % 40 : U32)
    case Right{clicks}:
      ((dial + clicks) % 40 : U32)
    case Reset{}:
      0

# Where it stands after them all. The list shrinks, so this must end.
def follow(moves: List<Turn>, dial: U32) -> U32:
  match moves:
    case []:
      dial
    case move <> rest:
      follow(rest, turn(move, dial))

def main() -> IO(Unit):
  IO.print(U32.show(follow([Right{9}, Reset{}, Left{3}, Right{15}], 0)))

#|12
