import Base
import ../modules/units.bend as U

type Shape is Data:
  Square{side: U.Metres}

def area(shape: Shape) -> U32:
  Square{U.Metres{+side}} = shape
  (side * side : U32)
