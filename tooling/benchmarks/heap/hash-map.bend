import Base

# Each leaf fills a map whose buckets are chains, and then looks keys up in it.

type Chain is Data:
  End{}
  Link{key: U32, value: U32, rest: Chain}

def scramble(+x: U32) -> U32:
  +y = ((x .^. x >> 15n) * 2246822519 : U32)
  (y .^. y >> 13n : U32)

def key_of(draw: U32) -> U32:
  (scramble(draw) .&. 65535 : U32)

# The value under a key, or 0. `found` is the verdict on the link before.
def lookup(chain: Chain, found: Bool, last: U32, +wanted: U32) -> U32:
  match chain found:
    case _ True{}:
      last
    case End{} False{}:
      0
    case Link{key, value, rest} False{}:
      lookup(rest, U32.is_eq(key, wanted), value, wanted)

def add_if_new(is_new: Bool, buckets: Array<Chain>, +key: U32, value: U32, chain: Chain) -> Array<Chain>:
  match is_new:
    case True{}:
      Array.set(Chain, buckets, (key % 2048 : U32), Link{key, value, chain})
    case False{}:
      buckets

def add(read: Array<Chain> & Chain, +key: U32, value: U32) -> Array<Chain>:
  (buckets, +chain) = read
  add_if_new(U32.is_zero(lookup(chain, False{}, 0, key)), buckets, key, value, chain)

def fill(count: Nat, +draw: U32, buckets: Array<Chain>) -> Array<Chain>:
  match count:
    case 0n:
      buckets
    case 1n+rest:
      +key = key_of(draw)
      fill(rest, (draw + 1 : U32), add(Array.get(Chain, buckets, (key % 2048 : U32)), key, (draw .|. 1 : U32)))

def probe(count: Nat, +draw: U32, sum: U32, read: Array<Chain> & Chain) -> U32:
  match count read:
    case 0n _:
      sum
    case 1n+rest Tuple{buckets, chain}:
      +next = (draw + 3 : U32)
      more = (sum * 31 + lookup(chain, False{}, 0, key_of(draw)) : U32)
      probe(rest, next, more, Array.get(Chain, buckets, (key_of(next) % 2048 : U32)))

def maps(+depth: Nat, +first: U32) -> U32:
  match depth:
    case 0n:
      +draw = (first * 1000003 : U32)
      full = fill(U32.to_nat(10000), draw, Array.new(Chain, 11n, End{}))
      probe(U32.to_nat(20000), draw, 0, Array.get(Chain, full, (key_of(draw) % 2048 : U32)))
    case 1n+below:
      a b = maps(below, first) maps(below, (first + (1 << below) : U32))
      (a + b : U32)

def main() -> IO(Unit):
  IO.print(U32.show(maps(11n, 0)))
