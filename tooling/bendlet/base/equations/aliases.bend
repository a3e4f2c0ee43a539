# The types that Base defines by a def. In this folder, a def unfolds in the checker as upstream's does.

def IO(-A: Type) -> Type:
  _IO<A>

def Chan(-A: Type) -> Data:
  _Channel<A>

def Set() -> Data:
  Map<&2, Unit>

def Word(width: Nat) -> Data:
  match width:
    case 1n+below: Word.Con<below>
    case 0n: Word.Nil
