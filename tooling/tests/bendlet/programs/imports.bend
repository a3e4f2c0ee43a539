# A module is loaded once however it is reached, and an alias is local to its file.
import Base
import ./modules/shapes.bend as S  # a comment may follow
import modules/units.bend as Units

def area(side: U32) -> U32:
  side

def width(shape: S.Shape) -> Units.Metres:
  match shape:
    case S.Square{side}: side

def main() -> U32 & U32:
  +side = (Units.Metres{1} + Units.Metres{2} : Units.Metres)
  (area(S.area(S.Square{side})), Units.value(width(S.Square{side})))

#|(9, 3)
