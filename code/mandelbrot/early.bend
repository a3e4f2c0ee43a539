import Base
import ./main.bend as M

# The same picture as main.bend draws, with less work for most pixels.

# Stops at the escape. A match cannot look at a computed value, so each round
# hands the next one its verdict, `inside`, and the squares behind it.
def escape(rounds: Nat, inside: Bool, +cx: U32, +cy: U32, x: U32, y: U32,
           xx: U32, yy: U32, time: U32) -> U32:
  match rounds inside:
    case 1n+rest True{}:
      +next_x = (xx - yy + cx : U32)
      +next_y = (M.rescale((2 * x * y : U32)) + cy : U32)
      +next_xx = M.rescale((next_x * next_x : U32))
      +next_yy = M.rescale((next_y * next_y : U32))
      escape(rest, (next_xx + next_yy <= 1024 : U32), cx, cy, next_x, next_y,
             next_xx, next_yy, (time + 1 : U32))
    case _ _:
      time

def escape_time(+pixel: U32, rounds: Nat) -> U32:
  cx = (pixel % 4096 * 768 / 4096 - 512 : U32)
  cy = (pixel / 4096 * 768 / 4096 - 384 : U32)
  escape(rounds, True{}, cx, cy, 0, 0, 0, 0, 0)

def tally(count: Nat, +pixel: U32, +rounds: Nat, seen: M.Bins) -> M.Bins:
  match count:
    case 0n:
      seen
    case 1n+rest:
      k = M.bucket(escape_time(pixel, rounds), rounds)
      tally(rest, (pixel + 1 : U32), rounds, M.Bins.add(seen, M.single(k)))

def histogram(+depth: Nat, +first: U32, +rounds: Nat) -> M.Bins:
  match depth:
    case 0n:
      tally(64n, first, rounds, M.Bins{0, 0, 0, 0, 0, 0, 0, 0})
    case 1n+below:
      middle = (first + (64 << below) : U32)
      a b = histogram(below, first, rounds) histogram(below, middle, rounds)
      M.Bins.add(a, b)

def paint(+depth: Nat, +first: U32, +rounds: Nat, +palette: M.Bins) -> U32:
  match depth:
    case 0n:
      +time = escape_time(first, rounds)
      (M.lookup(M.bucket(time, rounds), palette) * M.mix(first, 1) + time : U32)
    case 1n+below:
      middle = (first + (1 << below) : U32)
      a b = paint(below, first, rounds, palette)
            paint(below, middle, rounds, palette)
      (a + b : U32)

def render(+depth: Nat, +rounds: Nat) -> U32:
  +palette = M.equalise(histogram(depth, 0, rounds))
  M.mix(M.digest(palette), paint(6n+depth, 0, rounds, palette))

def main() -> IO(Unit):
  IO.print(U32.show(render!(18n, 51n)))
