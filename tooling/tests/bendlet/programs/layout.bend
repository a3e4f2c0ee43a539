# Columns matter in few places, and most commas are optional.
import Base
type Point is Data: Point{x: U32 y: U32,}
def sum(point: Point extra: U32,) -> U32: Point{x y} = point; (x
+ y
    + extra : U32)

def nested(a: Bool, b: Bool) -> U32:
 match a:
        case True{}:
   match b:
          case True{}: 1
              case False{}: 2
        case False{}: 3

def next_line(+x: U32) -> U32 & U32:
  y = U32.inc (x)
  (y, x)

def shadows(U32.inc: U32, sum: U32) -> U32:
  sum = (sum + U32.inc : U32)
  sum

def main() -> U32 & List<U32> & (U32 & U32) & U32:
  (sum(Point{1 2} 3), [nested(True{} False{}) nested(False{} True{}),], next_line(7), shadows(1, 2))

#|(6, [2, 3], (8, 7), 3)
