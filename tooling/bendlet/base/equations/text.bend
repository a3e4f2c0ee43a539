# Characters and strings, by plain recursion.

def Char.to_u32(character):
  Chr{code} = character
  code

def Char.from_u32(code): Chr{code}

def Char.show(character): SCon{character, ""}

def Char.is_eq(left, right):
  match left right:
    case Chr{one} Chr{other}: U32.is_eq(one, other)

def Bool.show(value):
  match value:
    case True{}: "True"
    case False{}: "False"

def String.append(front, back):
  match front:
    case SCon{character, more}: SCon{character, more ++ back}
    case "": back

def String.length(text):
  match text:
    case SCon{_, more}: 1n+String.length(more)
    case "": 0n

def String.is_empty(text):
  match text:
    case "": True{}
    case _: False{}

def String.reverse.go(text: String, rest: String) -> String:
  match text:
    case SCon{character, more}: String.reverse.go(more, SCon{character, rest})
    case "": rest

def String.reverse(text): String.reverse.go(text, "")

def String.take(text, count):
  match text count:
    case SCon{character, more} 1n+fewer: SCon{character, String.take(more, fewer)}
    case _ _: ""

def String.drop(text, count):
  match text count:
    case SCon{_, more} 1n+fewer: String.drop(more, fewer)
    case _ _: text

def String.get(text, index):
  match text index:
    case SCon{_, more} 1n+nearer: String.get(more, nearer)
    case SCon{character, _} 0n: Some{character}
    case "" _: None{}

def String.to_list(text):
  match text:
    case SCon{character, more}: character <> String.to_list(more)
    case "": []

def String.from_list(characters):
  match characters:
    case character <> more: SCon{character, String.from_list(more)}
    case []: ""

def String.concat(pieces):
  match pieces:
    case piece <> more: piece ++ String.concat(more)
    case []: ""

def String.repeat(text, count):
  match count:
    case 1n+fewer: text ++ String.repeat(text, fewer)
    case 0n: ""

def _is_between(+code: U32, first: U32, last: U32) -> Bool:
  (code >= first && code <= last : U32)

def Char.is_digit(character):
  Chr{code} = character
  _is_between(code, 48, 57)

def Char.is_upper(character):
  Chr{code} = character
  _is_between(code, 65, 90)

def Char.is_lower(character):
  Chr{code} = character
  _is_between(code, 97, 122)

def Char.is_alpha(character): Char.is_upper(character) || Char.is_lower(character)

def Char.is_space(character):
  Chr{+code} = character
  U32.is_eq(code, 32) || _is_between(code, 9, 13)

def Char.to_upper(character):
  Chr{+code} = character
  Chr{(code - Bool.to_u32(Char.is_lower(character)) * 32 : U32)}

def Char.to_lower(character):
  Chr{+code} = character
  Chr{(code + Bool.to_u32(Char.is_upper(character)) * 32 : U32)}

def Char.cmp(left, right):
  match left right:
    case Chr{+one} Chr{+other}: ((left, right), U32.cmp(one, other))

def String.to_upper(text):
  match text:
    case SCon{character, more}: SCon{Char.to_upper(character), String.to_upper(more)}
    case "": ""

def String.to_lower(text):
  match text:
    case SCon{character, more}: SCon{Char.to_lower(character), String.to_lower(more)}
    case "": ""

# The rest stick where upstream's do, but in private defs, so a step that fails there is "unsupported".

def String.order(left, right): _order(left, right, EQ{})
def String.eq(left, right): Cmp.is_eq(String.order(left, right))
def String.is_lt(left, right): Cmp.is_lt(String.order(left, right))
def String.is_le(left, right): Cmp.is_le(String.order(left, right))
def String.is_gt(left, right): Cmp.is_gt(String.order(left, right))
def String.is_ge(left, right): Cmp.is_ge(String.order(left, right))

def _with_order(left: String, right: String, order: Cmp) -> (String & String) & Cmp:
  match order:
    case EQ{}: ((left, right), EQ{})
    case other: ((left, right), other)

def String.cmp(left, right):
  +one +other = left right
  _with_order(one, other, String.order(one, other))

def _if_same(is_same: Bool, later: Bool) -> Bool:
  match is_same:
    case True{}: later
    case False{}: False{}

def _is_prefix(part: String, text: String) -> Bool:
  match part text:
    case "" _: True{}
    case SCon{sought, rest} SCon{found, more}: _if_same(Char.is_eq(found, sought), _is_prefix(rest, more))
    case _ _: False{}

def String.starts_with(text, part): _is_prefix(part, text)
def String.ends_with(text, part): String.starts_with(String.reverse(text), String.reverse(part))

def _here_or(is_here: Bool, later: Bool) -> Bool:
  match is_here:
    case True{}: True{}
    case False{}: later

def String.contains(text, part):
  match text:
    case SCon{_, more}: _here_or(String.starts_with(text, part), String.contains(more, part))
    case "": String.is_empty(part)

def _join_after(pieces: +List<String>, first: String, +separator: String) -> String:
  match pieces:
    case piece <> more: first ++ separator ++ _join_after(more, piece, separator)
    case []: first

def String.join(pieces, separator):
  match pieces:
    case first <> more: _join_after(more, first, separator)
    case []: ""

def _cut_or_extend(cuts: Bool, character: Char, pieces: +List<String>) -> +List<String>:
  match cuts pieces:
    case True{} _: "" <> pieces
    case False{} piece <> later: SCon{character, piece} <> later
    case False{} _: [Char.show(character)]

def String.split(text, separator):
  match text:
    case SCon{+character, more}:
      _cut_or_extend(Char.is_eq(character, separator), character, String.split(more, separator))
    case "": [""]

def String.lines(text): String.split(text, '\n')

def _unless_space(is_space: Bool, text: String, trimmed: String) -> String:
  match is_space:
    case True{}: trimmed
    case False{}: text

def String.trim_start(text):
  match text:
    case SCon{+character, +more}: _unless_space(Char.is_space(character), text, String.trim_start(more))
    case "": ""

def String.trim_end(text): String.reverse(String.trim_start(String.reverse(text)))
def String.trim(text): String.trim_end(String.trim_start(text))
