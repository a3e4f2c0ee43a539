import Base

# The Mandelbrot set, 4096 pixels to a row, with an equalised palette.
# Coordinates are fixed point: two's complement in a U32, 256 standing for 1.

# Eight numbers, one for each bucket of escape times.
type Bins is Data:
  Bins{b0: U32, b1: U32, b2: U32, b3: U32, b4: U32, b5: U32, b6: U32, b7: U32}

# Divides a signed product by 256, rounding down. U32 shifts are unsigned,
# so move the number into the unsigned range, shift, and move it back.
def rescale(product: U32) -> U32:
  (((product + 2147483648) >> 8n) - 8388608 : U32)

# The bits of `new` where `mask` has ones, and those of `old` elsewhere.
def select(mask: U32, new: U32, +old: U32) -> U32:
  (old .^. ((old .^. new) .&. mask) : U32)

# Counts the rounds of z = z*z + c before z escapes. Every pixel runs every
# round: after the escape, a select holds z still, so nothing ever jumps.
def escape(rounds: Nat, +cx: U32, +cy: U32, +x: U32, +y: U32,
           time: U32) -> U32:
  match rounds:
    case 0n:
      time
    case 1n+rest:
      +xx = rescale((x * x : U32))
      +yy = rescale((y * y : U32))
      +inside = Bool.to_u32((xx + yy <= 1024 : U32))
      +mask = (0 - inside : U32)
      next_x = select(mask, (xx - yy + cx : U32), x)
      next_y = select(mask, (rescale((2 * x * y : U32)) + cy : U32), y)
      escape(rest, cx, cy, next_x, next_y, (time + inside : U32))

# The escape time of one pixel, in a view from -2 - 1.5i to 1 + 1.5i.
def escape_time(+pixel: U32, rounds: Nat) -> U32:
  cx = (pixel % 4096 * 768 / 4096 - 512 : U32)
  cy = (pixel / 4096 * 768 / 4096 - 384 : U32)
  escape(rounds, cx, cy, 0, 0, 0)

# Which of the eight buckets an escape time falls in.
def bucket(time: U32, rounds: Nat) -> U32:
  U32.min(7, (8 * time / U32.from_nat(rounds) : U32))

# 1 if the two numbers are equal, and 0 if not.
def same(a: U32, b: U32) -> U32:
  Bool.to_u32(U32.is_eq(a, b))

# The histogram of a single pixel, which is in bucket k.
def single(+k: U32) -> Bins:
  Bins{same(k, 0), same(k, 1), same(k, 2), same(k, 3),
       same(k, 4), same(k, 5), same(k, 6), same(k, 7)}

# Adds two histograms, bucket by bucket.
def Bins.add(left: Bins, right: Bins) -> Bins:
  Bins{a0, a1, a2, a3, a4, a5, a6, a7} = left
  Bins{b0, b1, b2, b3, b4, b5, b6, b7} = right
  Bins{(a0 + b0 : U32), (a1 + b1 : U32), (a2 + b2 : U32), (a3 + b3 : U32),
       (a4 + b4 : U32), (a5 + b5 : U32), (a6 + b6 : U32), (a7 + b7 : U32)}

# Adds `count` pixels in a row to a histogram, one after the other.
def tally(count: Nat, +pixel: U32, +rounds: Nat, seen: Bins) -> Bins:
  match count:
    case 0n:
      seen
    case 1n+rest:
      k = bucket(escape_time(pixel, rounds), rounds)
      tally(rest, (pixel + 1 : U32), rounds, (seen + single(k) : Bins))

# The first pass: a fork with 64 pixels in each of its 2^depth leaves.
def histogram(+depth: Nat, +first: U32, +rounds: Nat) -> Bins:
  match depth:
    case 0n:
      tally(64n, first, rounds, Bins{0, 0, 0, 0, 0, 0, 0, 0})
    case 1n+below:
      middle = (first + (64 << below) : U32)
      a b = histogram(below, first, rounds) histogram(below, middle, rounds)
      (a + b : Bins)

# A share of the pixels as a shade from 0 to 255.
def shade(pixels: U32, total: U32) -> U32:
  (pixels * 255 / total : U32)

# The serial step: a bucket's shade is the share of pixels in or below it.
def equalise(counts: Bins) -> Bins:
  Bins{+c0, n1, n2, n3, n4, n5, n6, n7} = counts
  +c1 = (c0 + n1 : U32)
  +c2 = (c1 + n2 : U32)
  +c3 = (c2 + n3 : U32)
  +c4 = (c3 + n4 : U32)
  +c5 = (c4 + n5 : U32)
  +c6 = (c5 + n6 : U32)
  +all = (c6 + n7 : U32)
  Bins{shade(c0, all), shade(c1, all), shade(c2, all), shade(c3, all),
       shade(c4, all), shade(c5, all), shade(c6, all), shade(all, all)}

# The shade of bucket k.
def lookup(k: U32, palette: Bins) -> U32:
  match k palette:
    case 0 Bins{s, _, _, _, _, _, _, _}: s
    case 1 Bins{_, s, _, _, _, _, _, _}: s
    case 2 Bins{_, _, s, _, _, _, _, _}: s
    case 3 Bins{_, _, _, s, _, _, _, _}: s
    case 4 Bins{_, _, _, _, s, _, _, _}: s
    case 5 Bins{_, _, _, _, _, s, _, _}: s
    case 6 Bins{_, _, _, _, _, _, s, _}: s
    case _ Bins{_, _, _, _, _, _, _, s}: s

# Folds one more number into a checksum.
def mix(sum: U32, next: U32) -> U32:
  (sum * 2654435761 + next : U32)

# The second pass: a fork with one pixel in each leaf. It adds up the shades,
# each weighted by its place, where a real renderer would store them.
def paint(+depth: Nat, +first: U32, +rounds: Nat, +palette: Bins) -> U32:
  match depth:
    case 0n:
      +time = escape_time(first, rounds)
      (lookup(bucket(time, rounds), palette) * mix(first, 1) + time : U32)
    case 1n+below:
      middle = (first + (1 << below) : U32)
      a b = paint(below, first, rounds, palette)
            paint(below, middle, rounds, palette)
      (a + b : U32)

# The palette's part of the checksum.
def digest(palette: Bins) -> U32:
  Bins{s0, s1, s2, s3, s4, s5, s6, s7} = palette
  mix(mix(mix(mix(mix(mix(mix(s0, s1), s2), s3), s4), s5), s6), s7)

# Both passes over 64 * 2^depth pixels, with the serial step between them.
def render(+depth: Nat, +rounds: Nat) -> U32:
  +palette = equalise(histogram(depth, 0, rounds))
  mix(digest(palette), paint(6n+depth, 0, rounds, palette))

# The ! sends the whole render to the GPU, where there is one.
def main() -> IO(Unit):
  IO.print(U32.show(render!(18n, 51n)))
