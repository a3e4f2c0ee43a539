import Base
import ../modules/units.bend as U

type Shape is Data:
  Square{side: U.Metres}

def area(shape: Shape) -> U32:
  Square{U.Metres{+side}} = shape
  (side * side : U32)

# A def may share its name with one of Base's constructors.
def Done(value: U32) -> Result<U32, U32>:
  Done{value}
