# Lists, by plain recursion. The compiled forms in ../list.bend are loops.

def List.length(a, A, items):
  match items:
    case _ <> more: 1n+List.length(a, A, more)
    case []: 0n

def List.append(a, A, front, back):
  match front:
    case item <> more: item <> List.append(a, A, more, back)
    case []: back

def List.concat(a, A, lists):
  match lists:
    case items <> more: List.append(a, A, items, List.concat(a, A, more))
    case []: []

def List.reverse.go(a, -A: Kind(a), items: List<a, A>, rest: List<a, A>) -> List<a, A>:
  match items:
    case item <> more: List.reverse.go(a, A, more, item <> rest)
    case []: rest

def List.reverse(a, A, items): List.reverse.go(a, A, items, [])

def List.is_empty(a, A, items):
  match items:
    case []: True{}
    case _: False{}

def List.head(a, A, items):
  match items:
    case item <> _: Some{item}
    case []: None{}

def List.tail(a, A, items):
  match items:
    case _ <> more: more
    case []: []

def List.last.go(a, -A: Kind(a), items: List<a, A>, latest: A) -> A:
  match items:
    case item <> more: List.last.go(a, A, more, item)
    case []: latest

def List.last(a, A, items):
  match items:
    case item <> more: Some{List.last.go(a, A, more, item)}
    case []: None{}

def List.get(a, A, items, index):
  match items index:
    case _ <> more 1n+nearer: List.get(a, A, more, nearer)
    case item <> _ 0n: Some{item}
    case [] _: None{}

def List.set(a, A, items, index, value):
  match items index:
    case item <> more 1n+nearer: item <> List.set(a, A, more, nearer, value)
    case _ <> more 0n: value <> more
    case [] _: []

def List.take(a, A, items, count):
  match items count:
    case item <> more 1n+fewer: item <> List.take(a, A, more, fewer)
    case _ _: []

def List.drop(a, A, items, count):
  match items count:
    case _ <> more 1n+fewer: List.drop(a, A, more, fewer)
    case _ _: items

def List.zip(a, A, b, B, lefts, rights):
  match lefts rights:
    case left <> more_lefts right <> more_rights: (left, right) <> List.zip(a, A, b, B, more_lefts, more_rights)
    case _ _: []

def List.range.go(+count: Nat, above: +List<Nat>) -> +List<Nat>:
  match count:
    case 1n+last: List.range.go(last, last <> above)
    case 0n: above

def List.range(count): List.range.go(count, [])

def List.replicate(A, count, item):
  match count:
    case 1n+fewer: item <> List.replicate(A, fewer, item)
    case 0n: []

def List.map(A, B, change, items):
  match items:
    case item <> more: change(item) <> List.map(A, B, change, more)
    case []: []

def List.filter.put(-A: Data, item: A, rest: +List<A>, is_kept: Bool) -> +List<A>:
  match is_kept:
    case True{}: item <> rest
    case False{}: rest

def List.filter(A, wanted, items):
  match items:
    case +item <> more: List.filter.put(A, item, List.filter(A, wanted, more), wanted(item))
    case []: []

def List.foldl(a, A, B, step, items, state):
  match items:
    case item <> more: List.foldl(a, A, B, step, more, step(state, item))
    case []: state

def List.foldr(a, A, B, step, items, state):
  match items:
    case item <> more: step(item, List.foldr(a, A, B, step, more, state))
    case []: state

# The searches stick where upstream's do, but in private defs, so a step that fails there is "unsupported".

def _or_else(is_found: Bool, later: Bool) -> Bool:
  match is_found:
    case True{}: True{}
    case False{}: later

def _and_then(is_right: Bool, later: Bool) -> Bool:
  match is_right:
    case True{}: later
    case False{}: False{}

def _this_or(-A: Data, is_found: Bool, item: A, later: Maybe<&2, A>) -> Maybe<&2, A>:
  match is_found:
    case True{}: Some{item}
    case False{}: later

def List.any(a, A, test, items):
  match items:
    case item <> more: _or_else(test(item), List.any(a, A, test, more))
    case []: False{}

def List.all(a, A, test, items):
  match items:
    case item <> more: _and_then(test(item), List.all(a, A, test, more))
    case []: True{}

def List.find(A, wanted, items):
  match items:
    case +item <> more: _this_or(A, wanted(item), item, List.find(A, wanted, more))
    case []: None{}

def List.contains(A, equal, items, sought):
  match items:
    case item <> more: _or_else(equal(item, sought), List.contains(A, equal, more, sought))
    case []: False{}

def _show_rest(~a: Quant, ~A: Kind(a), ~show: A -> String, items: List<a, A>) -> String:
  match items:
    case item <> more: ", " ++ show(item) ++ _show_rest(~a, ~A, ~show, more)
    case []: "]"

def List.show(a, A, show, items):
  match items:
    case item <> more: "[" ++ show(item) ++ _show_rest(a, A, show, more)
    case []: "[]"

def List.sort.runs(-A: Data, items: +List<A>) -> +List<+List<A>>:
  match items:
    case item <> more: [item] <> List.sort.runs(A, more)
    case []: []

def List.sort(A, in_order, items):
  match items:
    case []: []
    case _: _sorted(A, in_order, items)
