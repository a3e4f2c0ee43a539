import Base

# Each leaf gives points to the nearest of four centres, and keeps a count and a sum for each centre.

def bit(b: Bool) -> U32:
  match b:
    case False{}: 0
    case True{}: 1

def choose(b: Bool, yes: U32, no: U32) -> U32:
  match b:
    case True{}: yes
    case False{}: no

def distance(+x: U32, +y: U32, centre_x: U32, centre_y: U32) -> U32:
  +across = (x - centre_x : U32)
  +down = (y - centre_y : U32)
  (across * across + down * down : U32)

def nearest(+x: U32, +y: U32) -> U32:
  +a = distance(x, y, 200, 300)
  +b = distance(x, y, 800, 250)
  +c = distance(x, y, 300, 800)
  +d = distance(x, y, 750, 700)
  choose((U32.min(c, d) < U32.min(a, b) : U32), (2 + bit((d < c : U32)) : U32), bit((b < a : U32)))

type Group is Data:
  Group{count: U32, sum: U32}

def add(group: Group, +is_in: U32, value: U32) -> Group:
  Group{count, sum} = group
  Group{(count + is_in : U32), (sum + is_in * value : U32)}

def digest(group: Group, before: U32) -> U32:
  Group{count, sum} = group
  (before * 31 + count * 7 + sum : U32)

def sort_points(count: Nat, +seed: U32, a: Group, b: Group, c: Group, d: Group) -> U32:
  match count:
    case 0n:
      digest(d, digest(c, digest(b, digest(a, 0))))
    case 1n+rest:
      +x = (seed >> 22n : U32)
      +which = nearest(x, (seed >> 12n .&. 1023 : U32))
      sort_points(rest, (seed * 1664525 + 1013904223 : U32),
                  add(a, bit(U32.is_eq(which, 0)), x), add(b, bit(U32.is_eq(which, 1)), x),
                  add(c, bit(U32.is_eq(which, 2)), x), add(d, bit(U32.is_eq(which, 3)), x))

def batches(+depth: Nat, +first: U32) -> U32:
  match depth:
    case 0n:
      sort_points(100000n, (first * 2654435761 : U32), Group{0, 0}, Group{0, 0}, Group{0, 0}, Group{0, 0})
    case 1n+below:
      a b = batches(below, first) batches(below, (first + (1 << below) : U32))
      (a + b : U32)

def main() -> IO(Unit):
  IO.print(U32.show(batches(10n, 0)))
