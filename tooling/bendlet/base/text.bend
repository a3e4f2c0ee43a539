# Characters, strings, and numbers as text.

def Char.to_u32(character: Char) -> U32:
  Chr{code} = character
  code

def Char.from_u32(code: U32) -> Char:
  Chr{code}

def Char.show(character: Char) -> String:
  SCon{character, ""}

def Char.is_eq(a: Char, b: Char) -> Bool:
  U32.is_eq(Char.to_u32(a), Char.to_u32(b))

def Char.cmp(a: Char, b: Char) -> (Char & Char) & Cmp:
  +left +right = a b
  ((left, right), U32.cmp(Char.to_u32(left), Char.to_u32(right)))

# Whether a character is one of the `count` that start at `first`.
def _among(character: Char, first: Char, count: U32) -> Bool:
  (Char.to_u32(character) - Char.to_u32(first) < count : U32)

def Char.is_digit(character: Char) -> Bool:
  _among(character, '0', 10)

def Char.is_upper(character: Char) -> Bool:
  _among(character, 'A', 26)

def Char.is_lower(character: Char) -> Bool:
  _among(character, 'a', 26)

def Char.is_alpha(+character: Char) -> Bool:
  Char.is_lower(Char.to_lower(character))

def Char.is_space(character: Char) -> Bool:
  +tested = character
  Char.is_eq(tested, ' ') || _among(tested, '\t', 5)

def _other_case_if(condition: Bool, character: Char) -> Char:
  Chr{(Char.to_u32(character) .^. Bool.to_u32(condition) << 5n : U32)}

def Char.to_upper(character: Char) -> Char:
  +letter = character
  _other_case_if(Char.is_lower(letter), letter)

def Char.to_lower(character: Char) -> Char:
  +letter = character
  _other_case_if(Char.is_upper(letter), letter)

def _fold_text(~B: Type, ~step: B -> Char -> B, text: String, state: B) -> B:
  match text:
    case SCon{character, more}: _fold_text(~B, ~step, more, step(state, character))
    case _: state

# The first string reversed, then the second.
def _text_onto(text: String, rest: String) -> String:
  _fold_text(~String, ~(later => character => SCon{character, later}), text, rest)

def String.reverse(text: String) -> String:
  _text_onto(text, "")

def String.append(front: String, back: String) -> String:
  _text_onto(String.reverse(front), back)

def String.length(text: String) -> Nat:
  _fold_text(~Nat, ~(count => _ => 1n+count), text, 0n)

def String.is_empty(text: String) -> Bool:
  match text:
    case "": True{}
    case _: False{}

def String.to_upper(text: String) -> String:
  _fold_text(~String, ~(later => letter => SCon{Char.to_upper(letter), later}), String.reverse(text), "")

def String.to_lower(text: String) -> String:
  _fold_text(~String, ~(later => letter => SCon{Char.to_lower(letter), later}), String.reverse(text), "")

def String.to_list(text: String) -> +List<Char>:
  _fold_text(~+List<Char>, ~(later => character => character <> later), String.reverse(text), [])

def String.from_list(characters: +List<Char>) -> String:
  List.foldr(~&2, ~Char, ~String, ~(character => later => SCon{character, later}), characters, "")

def _take_text(text: String, count: Nat, taken: String) -> String:
  match text count:
    case SCon{character, more} 1n+fewer: _take_text(more, fewer, SCon{character, taken})
    case _ _: String.reverse(taken)

def String.take(text: String, count: Nat) -> String:
  _take_text(text, count, "")

def String.drop(text: String, count: Nat) -> String:
  match text count:
    case SCon{_, more} 1n+fewer: String.drop(more, fewer)
    case _ _: text

def _first_character(text: String) -> Maybe<&2, Char>:
  match text:
    case SCon{character, _}: Some{character}
    case _: None{}

def String.get(text: String, index: Nat) -> Maybe<&2, Char>:
  _first_character(String.drop(text, index))

def _repeat(count: Nat, +reversed: String, made: String) -> String:
  match count:
    case 1n+fewer: _repeat(fewer, reversed, _text_onto(reversed, made))
    case _: made

def String.repeat(+text: String, count: Nat) -> String:
  _repeat(count, String.reverse(text), "")

def String.concat(pieces: +List<String>) -> String:
  List.foldr(~&2, ~String, ~String, ~String.append, pieces, "")

def _join(earlier: +List<String>, +separator: String, joined: String) -> String:
  match earlier:
    case piece <> more: _join(more, separator, piece ++ separator ++ joined)
    case _: joined

def _join_reversed(pieces: +List<String>, separator: String) -> String:
  match pieces:
    case last <> earlier: _join(earlier, separator, last)
    case _: ""

def String.join(pieces: +List<String>, +separator: String) -> String:
  _join_reversed(List.reverse(&2, String, pieces), separator)

def _split_step(cuts: Bool, character: Char, pieces: +List<String>) -> +List<String>:
  match cuts pieces:
    case False{} piece <> later: SCon{character, piece} <> later
    case _ _: "" <> pieces

def _split(reversed: String, +separator: Char, pieces: +List<String>) -> +List<String>:
  match reversed:
    case SCon{+character, more}:
      _split(more, separator, _split_step(Char.is_eq(character, separator), character, pieces))
    case _: pieces

def String.split(text: String, +separator: Char) -> +List<String>:
  _split(String.reverse(text), separator, [""])

def String.lines(text: String) -> +List<String>:
  String.split(text, '\n')

def _order(a: String, b: String, so_far: Cmp) -> Cmp:
  match a b so_far:
    case SCon{Chr{left}, lefts} SCon{Chr{right}, rights} EQ{}: _order(lefts, rights, U32.cmp(left, right))
    case SCon{_, _} "" EQ{}: GT{}
    case "" SCon{_, _} EQ{}: LT{}
    case _ _ _: so_far

def String.order(a: String, b: String) -> Cmp:
  _order(a, b, EQ{})

def String.cmp(a: String, b: String) -> (String & String) & Cmp:
  +left +right = a b
  ((left, right), String.order(left, right))

def String.eq(a: String, b: String) -> Bool:
  Cmp.is_eq(String.order(a, b))

def String.is_lt(a: String, b: String) -> Bool:
  Cmp.is_lt(String.order(a, b))

def String.is_le(a: String, b: String) -> Bool:
  Cmp.is_le(String.order(a, b))

def String.is_gt(a: String, b: String) -> Bool:
  String.is_lt(b, a)

def String.is_ge(a: String, b: String) -> Bool:
  String.is_le(b, a)

def _starts_with(text: String, part: String, so_far: Bool) -> Bool:
  match text part so_far:
    case SCon{found, more} SCon{sought, rest} True{}: _starts_with(more, rest, Char.is_eq(found, sought))
    case _ "" _: so_far
    case _ _ _: False{}

def String.starts_with(text: String, part: String) -> Bool:
  _starts_with(text, part, True{})

def String.ends_with(text: String, part: String) -> Bool:
  _starts_with(String.reverse(text), String.reverse(part), True{})

def _search(text: String, found: Bool, +part: String) -> Bool:
  match text found:
    case SCon{_, +more} False{}: _search(more, String.starts_with(more, part), part)
    case _ _: found

def String.contains(+text: String, +part: String) -> Bool:
  _search(text, String.starts_with(text, part), part)

def _skip_spaces(text: String, is_space: Bool, character: Char) -> String:
  match text is_space:
    case _ False{}: SCon{character, text}
    case SCon{+next, more} _: _skip_spaces(more, Char.is_space(next), next)
    case _ _: ""

def String.trim_start(text: String) -> String:
  _skip_spaces(text, True{}, ' ')

def String.trim_end(text: String) -> String:
  backwards = String.reverse(text)
  String.reverse(String.trim_start(backwards))

def String.trim(text: String) -> String:
  String.trim_start(String.trim_end(text))

def Bool.show(value: Bool) -> String:
  match value:
    case True{}: "True"
    case False{}: "False"

def _digit(value: Nat) -> Char:
  Chr{(48 + U32.from_nat((value % 10n : Nat)) : U32)}

def _digits(places: Nat, +value: Nat, later: String) -> String:
  match places value:
    case 1n+fewer 1n+_: _digits(fewer, (value / 10n : Nat), SCon{_digit(value), later})
    case _ _: later

def Nat.show(value: Nat) -> String:
  +whole = value
  _digits(15n, (whole / 10n : Nat), Char.show(_digit(whole)))

def U32.show(value: U32) -> String:
  Nat.show(U32.to_nat(value))

def _hex_digits(places: Nat, +value: U32, later: String) -> String:
  match places value:
    case 0n _: later
    case _ 0: later
    case 1n+fewer _:
      +digit = (value % 16 : U32)
      code = (digit + Bool.pick(U32, (digit < 10 : U32), 48, 87) : U32)
      _hex_digits(fewer, (value / 16 : U32), SCon{Chr{code}, later})

# 0 has no digits.
def U32.hex(value: U32) -> String:
  _hex_digits(8n, value, "")

def _escaped(+code: U32, is_quote: Bool) -> String:
  match code is_quote:
    case 0 _: "\\0"
    case 9 _: "\\t"
    case 10 _: "\\n"
    case 13 _: "\\r"
    case 92 _: "\\\\"
    case _ True{}: SCon{'\\', Char.show(Chr{code})}
    case _ False{}:
      is_unseen = (code < 32 || U32.is_eq(code, 127) || code - 55296 < 2048 || code > 1114111 : U32)
      Bool.pick(String, is_unseen, "\\u{" ++ U32.hex(code) ++ "}", Char.show(Chr{code}))

# A character as it is written between quotes of this code.
def Char.quote(+quote: U32, character: Char) -> String:
  Chr{+code} = character
  _escaped(code, U32.is_eq(code, quote))

def String.quote(text: String) -> String:
  "\"" ++ _fold_text(~String, ~(later => each => Char.quote(34, each) ++ later), String.reverse(text), "\"")

def _with_digit(fits: Bool, value: Nat, digit: Nat) -> Maybe<&2, Nat>:
  match fits:
    case True{}: Some{(value * 10n + digit : Nat)}
    case False{}: None{}

def _read_digits(text: String, so_far: Maybe<&2, Nat>, +limit: Nat) -> Maybe<&2, Nat>:
  match text so_far:
    case SCon{+character, more} Some{+value}:
      +digit = U32.to_nat((Char.to_u32(character) - 48 : U32))
      fits = (Char.is_digit(character) && value <= (limit - digit) / 10n : Nat)
      _read_digits(more, _with_digit(fits, value, digit), limit)
    case _ _: so_far

def _read_up_to(text: String, limit: Nat) -> Maybe<&2, Nat>:
  match text:
    case "": None{}
    case _: _read_digits(text, Some{0n}, limit)

def Nat.read(text: String) -> Maybe<&2, Nat>:
  _read_up_to(text, _largest_nat())

def U32.read(text: String) -> Maybe<&2, U32>:
  Maybe.map(&2, Nat, U32, U32.from_nat, _read_up_to(text, 4294967295n))

def F32.show(value: F32) -> String:
  _ = _text_add_f32(value)
  _text_take()

def F32.read(text: String) -> Maybe<&2, F32>:
  _ = _text_put(text)
  _ = _text_parse_f32()
  Maybe.map(&2, Char, F32, bits => _f32_from_bits(Char.to_u32(bits)), _first_character(_text_take()))
