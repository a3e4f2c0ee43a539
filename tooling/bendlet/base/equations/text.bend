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
