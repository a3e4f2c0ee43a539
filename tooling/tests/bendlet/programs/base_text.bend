# Char and String, and numbers read from text.
import Base

def texts(items: +List<String>) -> IO(Unit):
  IO.print(String.join(items, "|"))

def truths(items: List<Bool>) -> IO(Unit):
  IO.print(List.show(~&1, ~Bool, ~Bool.show, items))

def nat(text: String) -> String:
  Maybe.show(~&2, ~Nat, ~Nat.show, Nat.read(text))

def word(text: String) -> String:
  Maybe.show(~&2, ~U32, ~U32.show, U32.read(text))

def float(text: String) -> String:
  Maybe.show(~&2, ~F32, ~F32.show, F32.read(text))

def letter(found: Maybe<&2, Char>) -> String:
  Maybe.show(~&2, ~Char, ~Char.show, found)

def shorter(a: String, b: String) -> Bool:
  (String.length(a) <= String.length(b) : Nat)

def main() -> IO(Unit):
  do IO<Unit>:
    texts(String.split(";x;;yz", ';'))
    texts(String.lines("one\n"))
    texts([String.trim(" \t a b\n"), String.trim_start("  c "), String.trim_end(" d  "), String.trim("  ")])
    texts([String.take("éte", 1n), String.take("a", 9n), String.drop("abc", 2n), String.drop("a", 9n)])
    texts([String.to_upper("aé-z{"), String.to_lower("AÉ@Z["), String.repeat("xy", 2n), String.repeat("x", 0n)])
    texts([String.from_list(List.tail(&2, Char, String.to_list("abc"))), String.concat(["p", "", "q"])])
    texts([letter(String.get("abc", 2n)), letter(String.get("abc", 3n)), Char.show(Char.to_upper('q')),
           Char.show(Char.to_lower(Char.from_u32(81))), U32.show(Char.to_u32('😀'))])
    texts(List.sort(~String, ~shorter, ["ccc", "b", "aa", "a", "", "bb"]))
    truths([String.is_empty(""), String.eq("a", "ab"), String.is_lt("a", "ab"), String.is_le("b", "ab"),
            String.is_gt("é", "z"), String.is_ge("", "")])
    truths([String.starts_with("ab", "abc"), String.starts_with("ab", ""), String.ends_with("abc", "bc"),
            String.contains("aab", "ab"), String.contains("", "a"), String.contains("", "")])
    truths([Cmp.is_lt(String.order("B", "a")), Cmp.is_eq(Pair.snd(String & String, Cmp, String.cmp("x", "x")))])
    truths([Char.is_digit('/'), Char.is_upper('Z'), Char.is_lower('`'), Char.is_alpha('é'), Char.is_space('\r'),
            Char.is_eq('a', 'A')])
    texts([nat("0042"), nat(""), nat("4 "), nat("-1"), nat("281474976710655"), nat("281474976710656")])
    texts([word("00000000004294967295"), word("4294967296"), word("+7")])
    texts([float("-1.5e2"), float("1e"), float(""), float("0x10"), float("16777217.000000001"), float("1e39")])

#||x||yz
#|one|
#|a b|c | d|
#|é|a|c|
#|Aé-Z{|aÉ@z[|xyxy|
#|bc|pq
#|Some(c)|None|Q|q|128512
#||b|a|aa|bb|ccc
#|[True, False, True, False, True, True]
#|[False, True, True, True, False, True]
#|[True, True]
#|[False, True, False, False, True, False]
#|Some(42)|None|None|None|Some(281474976710655)|None
#|Some(4294967295)|None|None
#|Some(-150)|None|None|None|Some(16777218)|Some(inf)
