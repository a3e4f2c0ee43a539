import Base

# Each pixel looks along a ray for the nearest of six balls, and from there for three lamps.

type Point is Data:
  Point{x: F32, y: F32, z: F32}

def dot(a: Point, b: Point) -> F32:
  match a b:
    case Point{ax, ay, az} Point{bx, by, bz}: (ax * bx + ay * by + az * bz : F32)

def ball(number: Nat) -> Point:
  match number:
    case 0n: Point{0.0, 0.0, 6.0}
    case 1n: Point{2.0, 1.0, 7.0}
    case 2n: Point{4.0, 0.5, 9.0}
    case 3n: Point{1.0, 3.0, 8.0}
    case 4n: Point{3.5, 3.5, 7.5}
    case _: Point{6.0, 5.0, 10.0}

def lamp(number: Nat) -> Point:
  match number:
    case 0n: Point{0.6, 0.0, 0.8}
    case 1n: Point{0.0, 0.8, 0.6}
    case _: Point{0.48, 0.6, 0.64}

def closer(hits: Bool, along: F32, room: F32, best: F32) -> F32:
  match hits:
    case True{}: F32.min((along - F32.sqrt(room) : F32), best)
    case False{}: best

def nearest(count: Nat, +ray: Point, best: F32) -> F32:
  match count:
    case 0n: best
    case 1n++number:
      +centre = ball(number)
      +along = dot(ray, centre)
      +room = (along * along - dot(centre, centre) + 1.0 : F32)
      nearest(number, ray, closer((room > 0.0 : F32), along, room, best))

def light(count: Nat, +ray: Point, total: F32) -> F32:
  match count:
    case 0n: total
    case 1n++number: light(number, ray, (total + dot(ray, lamp(number)) : F32))

def pixel(+column: U32, +row: U32) -> U32:
  +x = (U32.to_f32(column) / 8192.0 : F32)
  +y = (U32.to_f32(row) / 8192.0 : F32)
  +shrink = (1.0 / F32.sqrt((x * x + y * y + 1.0 : F32)) : F32)
  +ray = {Point{(x * shrink : F32), (y * shrink : F32), shrink} : Point}
  F32.to_u32((nearest(6n, ray, 50.0) * light(3n, ray, 0.5) : F32))

def line(count: Nat, +column: U32, +row: U32, total: U32) -> U32:
  match count:
    case 0n: total
    case 1n+rest: line(rest, (column + 1 : U32), row, (total * 3 + pixel(column, row) : U32))

def rows(+depth: Nat, +first: U32) -> U32:
  match depth:
    case 0n:
      line(8192n, 0, first, 0)
    case 1n+below:
      a b = rows(below, first) rows(below, (first + (1 << below) : U32))
      (a + b : U32)

def main() -> IO(Unit):
  IO.print(U32.show(rows(13n, 0)))
