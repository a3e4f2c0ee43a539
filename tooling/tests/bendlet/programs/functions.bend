# A def without parameters is a value, a def may give a function, and data may hold functions of itself.
import Base

type Script is Type:
  Answer{value: U32}
  Ask{resume: Script -> Script}

type Pairing is Data:
  Pairing{both: Sigma<&2, &2, Nat, count => Cell(count)>}

def Cell(count: Nat) -> Data:
  String

def base() -> U32:
  100

law halve:
  U32 -> U32

def halve():
  U32.shr

def renamed() -> U32 -> U32:
  halve

def offset(+steps: Nat, total: U32) -> U32 -> U32:
  match steps:
    case 0n: U32.add(total)
    case 1n+fewer:
      more = (total + U32.from_nat(steps) : U32)
      offset(fewer, more)

def reply(script: Script, +replies: Nat) -> U32:
  match script replies:
    case Answer{value} _: value
    case Ask{_} 0n: 0
    case Ask{resume} 1n+_: 1

def play(turns: Nat, script: Script) -> U32:
  match turns script:
    case 1n+fewer Ask{resume}: play(fewer, resume(Answer{5}))
    case _ _: reply(script, 0n)

def label(+pairing: Pairing) -> String:
  Pairing{(count, text)} = pairing
  String.repeat(text, count)

def ignoring(-why: Nat, value: U32) -> U32:
  value

def main() -> List<U32> & String:
  later = ignoring
  ([renamed(base), offset(4n, 0)(base()), (offset(1n))(2, 3), later(7n, 8),
    play(2n, Ask{first => Ask{second => Answer{(reply(first, 1n) * reply(second, 1n) : U32)}}}),
    play(1n, Ask{_ => Ask{script => script}})],
   label(Pairing{(2n, "ab")}))

#|([50, 110, 6, 8, 25, 0], "abab")
