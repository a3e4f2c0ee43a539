import Base

type Metres is Data:
  Metres{value: U32}

def value(length: Metres) -> U32:
  Metres{number} = length
  number

def Metres.add(a: Metres, b: Metres) -> Metres:
  Metres{(value(a) + value(b) : U32)}
