import Base

# Each leaf writes a line of text from a pattern, and then scans it for words and numbers.

def scramble(+x: U32) -> U32:
  +y = ((x .^. x >> 15n) * 2246822519 : U32)
  (y .^. y >> 13n : U32)

def spell(count: Nat, +first: U32, +kinds: U32, +seed: U32, rest: String) -> String:
  match count:
    case 0n:
      rest
    case 1n+more:
      SCon{Chr{(first + seed % kinds : U32)}, spell(more, first, kinds, scramble(seed), rest)}

# In the pattern, `w` stands for a word and `#` for a number.
def filled(+code: U32, +seed: U32, rest: String) -> String:
  match code:
    case 119: spell(U32.to_nat((2 + seed % 7 : U32)), 97, 26, seed, rest)
    case 35: spell(U32.to_nat((1 + seed % 4 : U32)), 48, 10, seed, rest)
    case _: SCon{Chr{code}, rest}

def write(pattern: String, +seed: U32) -> String:
  match pattern:
    case SNil{}:
      SNil{}
    case SCon{Chr{code}, rest}:
      filled(code, seed, write(rest, scramble((seed + 1 : U32))))

type Scan is Data:
  Scan{token: U32, sum: U32}

def step(is_letter: Bool, is_digit: Bool, code: U32, scan: Scan) -> Scan:
  match is_letter is_digit scan:
    case True{} _ Scan{token, sum}: Scan{(token * 33 + code : U32), sum}
    case _ True{} Scan{token, sum}: Scan{(token * 10 + code - 48 : U32), sum}
    case _ _ Scan{token, sum}: Scan{0, (sum * 31 + (token .^. code) : U32)}

def read(text: String, scan: Scan) -> U32:
  match text scan:
    case SNil{} Scan{token, sum}:
      (token + sum : U32)
    case SCon{Chr{+code}, rest} _:
      read(rest, step((code - 97 < 26 : U32), (code - 48 < 10 : U32), code, scan))

def lines(+depth: Nat, +first: U32) -> U32:
  match depth:
    case 0n:
      read(write("w, w: # of # w; w (#) w w-w #.", scramble((first + 1 : U32))), Scan{0, 0})
    case 1n+below:
      a b = lines(below, first) lines(below, (first + (1 << below) : U32))
      (a + b : U32)

def main() -> IO(Unit):
  IO.print(U32.show(lines(21n, 0)))
