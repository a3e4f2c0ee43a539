import Base

# Many small solar systems of three bodies each, simulated in F32.
# Rounding depends on how sums are grouped, so the parentheses matter.

# A point or a direction in space.
type Vec is Data:
  Vec{x: F32, y: F32, z: F32}

# One body: where it is, how it moves and what it weighs.
type Body is Data:
  Body{at: Vec, speed: Vec, mass: F32}

# How many systems ended in each of eight bands of energy, and a sum that
# depends on where every body ended.
type Tally is Data:
  Tally{h0: U32, h1: U32, h2: U32, h3: U32, h4: U32, h5: U32, h6: U32, h7: U32,
        sum: U32}

# With this def, + works on vectors.
def Vec.add(a: Vec, b: Vec) -> Vec:
  Vec{ax, ay, az} = a
  Vec{bx, by, bz} = b
  Vec{(ax + bx : F32), (ay + by : F32), (az + bz : F32)}

# With this def, - works on vectors.
def Vec.sub(a: Vec, b: Vec) -> Vec:
  Vec{ax, ay, az} = a
  Vec{bx, by, bz} = b
  Vec{(ax - bx : F32), (ay - by : F32), (az - bz : F32)}

# With this def, * scales a vector by a number.
def Vec.mul(v: Vec, +factor: F32) -> Vec:
  Vec{x, y, z} = v
  Vec{(x * factor : F32), (y * factor : F32), (z * factor : F32)}

# The square of a vector's length.
def square(+v: Vec) -> F32:
  Vec{x, y, z} = v
  (x * x + (y * y + z * z) : F32)

# A length, softened so that close bodies do not fling each other away.
def distance(gap: Vec) -> F32:
  F32.sqrt((square(gap) + 0.05 : F32))

# The pull towards `to` that a unit mass there has on a body at `from`.
def pull(from: Vec, to: Vec) -> Vec:
  +gap = (to - from : Vec)
  +near = (1.0 / distance(gap) : F32)
  (gap * (near * near * near : F32) : Vec)

# Folds one more number into a checksum.
def mix(sum: U32, next: U32) -> U32:
  (sum * 2654435761 + next : U32)

# A coordinate as a whole number.
def grid(coordinate: F32) -> U32:
  F32.to_u32(((coordinate + 8.0) * 65536.0 : F32))

# Two coordinates in one number.
def pack(a: F32, b: F32) -> U32:
  (31 * grid(a) + grid(b) : U32)

# Three positions in one number.
def digest(a: Vec, b: Vec, c: Vec) -> U32:
  Vec{ax, ay, az} = a
  Vec{bx, by, bz} = b
  Vec{cx, cy, cz} = c
  flat = mix(mix(pack(ax, ay), pack(bx, by)), pack(cx, cy))
  mix(mix(flat, pack(az, bz)), grid(cz))

# The energy of a body's motion.
def kinetic(mass: F32, speed: Vec) -> F32:
  (0.5 * mass * square(speed) : F32)

# The energy that binds two bodies.
def binding(mass_a: F32, mass_b: F32, a: Vec, b: Vec) -> F32:
  (mass_a * mass_b / distance((b - a : Vec)) : F32)

# 1 if the two numbers are equal, and 0 if not.
def same(a: U32, b: U32) -> U32:
  Bool.to_u32(U32.is_eq(a, b))

# The tally of one finished system.
def measure(system: U32, +a: Body, +b: Body, +c: Body) -> Tally:
  Body{r0, v0, m0} = a
  Body{r1, v1, m1} = b
  Body{r2, v2, m2} = c
  moving = (kinetic(m0, v0) + (kinetic(m1, v1) + kinetic(m2, v2)) : F32)
  bound = (binding(m0, m1, r0, r1)
           + (binding(m0, m2, r0, r2) + binding(m1, m2, r1, r2)) : F32)
  +band = U32.min(7, F32.to_u32((0.0 - (moving - bound) : F32)))
  Tally{same(band, 0), same(band, 1), same(band, 2), same(band, 3),
        same(band, 4), same(band, 5), same(band, 6), same(band, 7),
        (digest(r0, r1, r2) * mix(system, 1) : U32)}

# A body one time step later, moving at its new speed.
def drift(at: Vec, +speed: Vec, mass: F32) -> Body:
  Body{(at + speed * 0.001 : Vec), speed, mass}

# Runs one system for a number of time steps, then measures it.
def simulate(steps: Nat, system: U32, +a: Body, +b: Body, +c: Body) -> Tally:
  match steps a b c:
    case 0n _ _ _:
      measure(system, a, b, c)
    case 1n+rest Body{r0, v0, m0} Body{r1, v1, m1} Body{r2, v2, m2}:
      +q01 = pull(r0, r1)
      +q02 = pull(r0, r2)
      +q12 = pull(r1, r2)
      simulate(rest, system,
        drift(r0, (v0 + (q01 * m1 + q02 * m2) * 0.001 : Vec), m0),
        drift(r1, (v1 + (q12 * m2 - q01 * m0) * 0.001 : Vec), m1),
        drift(r2, (v2 - (q02 * m0 + q12 * m1) * 0.001 : Vec), m2))

# A whole number below 65536 that looks random, as an F32.
def draw(seed: U32) -> F32:
  +a = (seed * 2654435761 : U32)
  +b = (a .^. a << 13n : U32)
  +c = (b .^. b >> 17n : U32)
  U32.to_f32(((c .^. c << 5n) % 65536 : U32))

# A body somewhere in a cube, circling its centre.
def spawn(+seed: U32) -> Body:
  +x = (draw((seed + 1 : U32)) / 32768.0 - 1.0 : F32)
  +y = (draw((seed + 2 : U32)) / 32768.0 - 1.0 : F32)
  z = (draw((seed + 3 : U32)) / 32768.0 - 1.0 : F32)
  mass = (draw((seed + 4 : U32)) / 65536.0 + 0.5 : F32)
  Body{Vec{x, y, z}, Vec{(y * 0.1 : F32), (0.0 - x * 0.1 : F32), 0.0}, mass}

# Adds two tallies.
def Tally.add(left: Tally, right: Tally) -> Tally:
  Tally{a0, a1, a2, a3, a4, a5, a6, a7, a} = left
  Tally{b0, b1, b2, b3, b4, b5, b6, b7, b} = right
  Tally{(a0 + b0 : U32), (a1 + b1 : U32), (a2 + b2 : U32), (a3 + b3 : U32),
        (a4 + b4 : U32), (a5 + b5 : U32), (a6 + b6 : U32), (a7 + b7 : U32),
        (a + b : U32)}

# Simulates `count` systems, one after the other.
def batch(count: Nat, +system: U32, +steps: Nat, seen: Tally) -> Tally:
  match count:
    case 0n:
      seen
    case 1n+rest:
      +seed = (12 * system : U32)
      one = simulate(steps, system,
        spawn(seed), spawn((seed + 4 : U32)), spawn((seed + 8 : U32)))
      batch(rest, (system + 1 : U32), steps, (seen + one : Tally))

# A fork with eight systems in each of its 2^depth leaves.
def galaxy(+depth: Nat, +first: U32, +steps: Nat) -> Tally:
  match depth:
    case 0n:
      batch(8n, first, steps, Tally{0, 0, 0, 0, 0, 0, 0, 0, 0})
    case 1n+below:
      middle = (first + (8 << below) : U32)
      a b = galaxy(below, first, steps) galaxy(below, middle, steps)
      (a + b : Tally)

# A whole tally in one number.
def checksum(tally: Tally) -> U32:
  Tally{h0, h1, h2, h3, h4, h5, h6, h7, sum} = tally
  mix(mix(mix(mix(mix(mix(mix(mix(h0, h1), h2), h3), h4), h5), h6), h7), sum)

# Simulates 8 * 2^depth systems for the given number of steps.
def nbody(depth: Nat, steps: Nat) -> U32:
  checksum(galaxy(depth, 0, steps))

# The ! sends the whole simulation to the GPU, where there is one.
def main() -> IO(Unit):
  IO.print(U32.show(nbody!(17n, 300n)))
