# Claims about Base that have a variable in them.
import Base

def is_zero(n: Nat) -> Bool: Nat.is_eq(n, 0n)
def Entries() -> Data: Map<&2, Nat>
def two(x: Nat, y: Nat) -> Entries(): Map.set(&2, Nat, Map.set(&2, Nat, Map.new(&2, Nat), "b", y), "a", x)

def any(-xs: +List<Nat>) -> {List.any(~&2, ~Nat, ~is_zero, 1n <> 0n <> xs) == True{} : Bool}: {==}
def all(-xs: +List<Nat>) -> {List.all(~&2, ~Nat, ~is_zero, 0n <> xs) == List.all(~&2, ~Nat, ~is_zero, xs) : Bool}: {==}
def find(-xs: +List<Nat>) -> {List.find(~Nat, ~is_zero, 0n <> xs) == Some{0n} : Maybe<&2, Nat>}: {==}
def contains(-x: Nat) -> {List.contains(~Nat, ~Nat.is_eq, [], x) == False{} : Bool}: {==}
def sort(-x: Nat) -> {List.sort(~Nat, ~Nat.is_le, [1n+x, 0n]) == [0n, 1n+x] : +List<Nat>}: {==}

def none_passes(xs: +List<Nat>) -> {List.any(~&2, ~Nat, ~(_ => False{}), xs) == False{} : Bool}:
  match xs:
    case []: {==}
    case _ <> more: none_passes(more)

def differs(-s: String) -> {String.eq("a", "ab" ++ s) == False{} : Bool}: {==}
def ordered(-s: String) -> {String.is_lt("", SCon{'a', s}) == True{} : Bool}: {==}
def starts(-s: String) -> {String.starts_with("ab" ++ s, "a") == True{} : Bool}: {==}
def inside(-s: String) -> {String.contains("ab" ++ s, "b") == True{} : Bool}: {==}
def joined(-s: String) -> {String.join(["a", s], "-") == "a-" ++ s : String}: {==}
def cut(-s: String) -> {String.split("," ++ s, ',') == "" <> String.split(s, ',') : +List<String>}: {==}
def trimmed(-s: String) -> {String.trim_start("  a" ++ s) == "a" ++ s : String}: {==}
def shouted(-s: String) -> {String.to_upper("a" ++ s) == "A" ++ String.to_upper(s) : String}: {==}

def size(-x: Nat, -y: Nat) -> {Map.size(&2, Nat, two(x, y)) == 2n : Nat}: {==}
def got(-x: Nat, -y: Nat) -> {Pair.snd(Entries(), Nat, Map.get(Nat, 0n, two(x, y), "b")) == y : Nat}: {==}
def left(-x: Nat, -y: Nat) -> {Map.values(&2, Nat, Map.del(&2, Nat, two(x, y), "b")) == [x] : +List<Nat>}: {==}
def absent(-key: String) -> {Set.has(Set.new(), key) == (Set.new(), False{}) : Set() & Bool}: {==}

def cells(-x: U32) -> {Array.to_list(~U32, Array.set(U32, [0 : U32*2n], 1, x)) == [0, x] : List<U32>}: {==}
def twins(-x: U32) -> {Array.clone(U32, [x : U32*2n]) == ([x : U32*2n], [x : U32*2n]) : Array<U32> & Array<U32>}: {==}
