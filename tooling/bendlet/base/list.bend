# Lists. Those that walk a whole list do so in a loop, so that its length costs no stack.
#
# A lambda given for a ~ parameter is pasted into the template. So whether it may use its variable twice depends
# on whether the template passes it a + variable, and each template here passes one exactly where upstream's does.

# The first list reversed, then the second.
def _onto(a, -A: Kind(a), items: List<a, A>, rest: List<a, A>) -> List<a, A>:
  match items:
    case item <> more: _onto(a, A, more, item <> rest)
    case _: rest

def List.reverse(a, -A: Kind(a), items: List<a, A>) -> List<a, A>:
  _onto(a, A, items, [])

def List.append(a, -A: Kind(a), front: List<a, A>, back: List<a, A>) -> List<a, A>:
  _onto(a, A, List.reverse(a, A, front), back)

def _concat(a, -A: Kind(a), lists: List<a, List<a, A>>, reversed: List<a, A>) -> List<a, A>:
  match lists:
    case items <> more: _concat(a, A, more, _onto(a, A, items, reversed))
    case _: List.reverse(a, A, reversed)

def List.concat(a, -A: Kind(a), lists: List<a, List<a, A>>) -> List<a, A>:
  _concat(a, A, lists, [])

def _count(a, -A: Kind(a), items: List<a, A>, count: Nat) -> Nat:
  match items:
    case _ <> more: _count(a, A, more, 1n+count)
    case _: count

def List.length(a, -A: Kind(a), items: List<a, A>) -> Nat:
  _count(a, A, items, 0n)

def List.is_empty(a, -A: Kind(a), items: List<a, A>) -> Bool:
  Maybe.is_none(a, A, List.head(a, A, items))

def List.head(a, -A: Kind(a), items: List<a, A>) -> Maybe<a, A>:
  match items:
    case item <> _: Some{item}
    case _: None{}

def List.tail(a, -A: Kind(a), items: List<a, A>) -> List<a, A>:
  List.drop(a, A, items, 1n)

def List.last(a, -A: Kind(a), items: List<a, A>) -> Maybe<a, A>:
  List.head(a, A, List.reverse(a, A, items))

def List.get(a, -A: Kind(a), items: List<a, A>, index: Nat) -> Maybe<a, A>:
  List.head(a, A, List.drop(a, A, items, index))

def List.drop(a, -A: Kind(a), items: List<a, A>, count: Nat) -> List<a, A>:
  match items count:
    case _ <> more 1n+fewer: List.drop(a, A, more, fewer)
    case _ _: items

def _take(a, -A: Kind(a), items: List<a, A>, count: Nat, taken: List<a, A>) -> List<a, A>:
  match items count:
    case item <> more 1n+fewer: _take(a, A, more, fewer, item <> taken)
    case _ _: List.reverse(a, A, taken)

def List.take(a, -A: Kind(a), items: List<a, A>, count: Nat) -> List<a, A>:
  _take(a, A, items, count, [])

def _set(a, -A: Kind(a), items: List<a, A>, index: Nat, value: A, passed: List<a, A>) -> List<a, A>:
  match items index:
    case _ <> more 0n: _onto(a, A, passed, value <> more)
    case item <> more 1n+nearer: _set(a, A, more, nearer, value, item <> passed)
    case _ _: List.reverse(a, A, passed)

def List.set(a, -A: Kind(a), items: List<a, A>, index: Nat, value: A) -> List<a, A>:
  _set(a, A, items, index, value, [])

def _zip(a, -A: Kind(a), b, -B: Kind(b), lefts: List<a, A>, rights: List<b, B>,
         pairs: List<&1, A & B>) -> List<&1, A & B>:
  match lefts rights:
    case left <> more_lefts right <> more_rights:
      _zip(a, A, b, B, more_lefts, more_rights, (left, right) <> pairs)
    case _ _: List.reverse(&1, A & B, pairs)

def List.zip(a, -A: Kind(a), b, -B: Kind(b), lefts: List<a, A>, rights: List<b, B>) -> List<&1, A & B>:
  _zip(a, A, b, B, lefts, rights, [])

def _count_down(count: Nat, above: +List<Nat>) -> +List<Nat>:
  match count:
    case 1n++last: _count_down(last, last <> above)
    case _: above

def List.range(count: Nat) -> +List<Nat>:
  _count_down(count, [])

def _replicate(-A: Data, count: Nat, +item: A, made: +List<A>) -> +List<A>:
  match count:
    case 1n+fewer: _replicate(A, fewer, item, item <> made)
    case _: made

def List.replicate(-A: Data, count: Nat, +item: A) -> +List<A>:
  _replicate(A, count, item, [])

def List.foldl(~a: Quant, ~A: Kind(a), ~B: Type, ~step: B -> A -> B, items: List<a, A>, state: B) -> B:
  match items:
    case item <> more: List.foldl(~a, ~A, ~B, ~step, more, step(state, item))
    case _: state

def List.foldr(~a: Quant, ~A: Kind(a), ~B: Type, ~step: A -> B -> B, items: List<a, A>, state: B) -> B:
  List.foldl(~a, ~A, ~B, ~(later => item => step(item, later)), List.reverse(a, A, items), state)

def List.map(~A: Type, ~B: Type, ~change: A -> B, items: List<A>) -> List<B>:
  List.reverse(&1, B, List.foldl(~&1, ~A, ~List<B>, ~(done => item => change(item) <> done), items, []))

def _keep_if(-A: Data, condition: Bool, item: A, kept: +List<A>) -> +List<A>:
  match condition:
    case True{}: item <> kept
    case False{}: kept

def _filter(~A: Data, ~wanted: A -> Bool, items: +List<A>, kept: +List<A>) -> +List<A>:
  match items:
    case +item <> more: _filter(~A, ~wanted, more, _keep_if(A, wanted(item), item, kept))
    case _: List.reverse(&2, A, kept)

def List.filter(~A: Data, ~wanted: A -> Bool, items: +List<A>) -> +List<A>:
  _filter(~A, ~wanted, items, [])

def _find(~A: Data, ~wanted: A -> Bool, items: +List<A>, found: Maybe<&2, A>) -> Maybe<&2, A>:
  match items found:
    case +item <> more None{}: _find(~A, ~wanted, more, _some_if(A, wanted(item), item))
    case _ _: found

def List.find(~A: Data, ~wanted: A -> Bool, items: +List<A>) -> Maybe<&2, A>:
  _find(~A, ~wanted, items, None{})

def _contains(~A: Data, ~equal: A -> A -> Bool, items: +List<A>, found: Bool, +sought: A) -> Bool:
  match items found:
    case item <> more False{}: _contains(~A, ~equal, more, equal(item, sought), sought)
    case _ _: found

def List.contains(~A: Data, ~equal: A -> A -> Bool, items: +List<A>, +sought: A) -> Bool:
  _contains(~A, ~equal, items, False{}, sought)

def _any(~a: Quant, ~A: Kind(a), ~test: A -> Bool, items: List<a, A>, found: Bool) -> Bool:
  match items found:
    case item <> more False{}: _any(~a, ~A, ~test, more, test(item))
    case _ _: found

def List.any(~a: Quant, ~A: Kind(a), ~test: A -> Bool, items: List<a, A>) -> Bool:
  _any(~a, ~A, ~test, items, False{})

def List.all(~a: Quant, ~A: Kind(a), ~test: A -> Bool, items: List<a, A>) -> Bool:
  Bool.not(List.any(~a, ~A, ~(item => Bool.not(test(item))), items))

def List.for_each(~a: Quant, ~A: Kind(a), ~act: A -> IO(Unit), items: List<a, A>) -> IO(Unit):
  match items:
    case item <> more:
      do IO<Unit>:
        act(item)
        List.for_each(~a, ~A, ~act, more)
    case _: IO.pure(Unit, Unit{})

def List.show(~a: Quant, ~A: Kind(a), ~show: A -> String, items: List<a, A>) -> String:
  pieces = List.foldr(~a, ~A, ~+List<String>, ~(item => later => show(item) <> later), items, [])
  "[" ++ String.join(pieces, ", ") ++ "]"

# Two sorted lists on their way into one, which is kept reversed.
type _Merging<-A: Data> is Data:
  _Merging{lefts: +List<A>, rights: +List<A>, merged: +List<A>}

def _advance(-A: Data, left_first: Bool, left: A, lefts: +List<A>, right: A, rights: +List<A>,
             merged: +List<A>) -> _Merging<A>:
  match left_first:
    case True{}: _Merging{lefts, right <> rights, left <> merged}
    case False{}: _Merging{left <> lefts, rights, right <> merged}

def _merge(~A: Data, ~in_order: A -> A -> Bool, steps: Nat, state: _Merging<A>) -> +List<A>:
  match steps state:
    case 1n+fewer _Merging{+left <> lefts, +right <> rights, merged}:
      _merge(~A, ~in_order, fewer, _advance(A, in_order(left, right), left, lefts, right, rights, merged))
    case _ _Merging{[], rights, merged}: _onto(&2, A, merged, rights)
    case _ _Merging{lefts, _, merged}: _onto(&2, A, merged, lefts)

# Merges runs as a binary counter carries: the run at place k of `runs` has 2^k items, or none.
def _carry(~A: Data, ~in_order: A -> A -> Bool, runs: +List<+List<A>>, later: +List<A>) -> +List<+List<A>>:
  match runs:
    case []: [later]
    case [] <> longer: later <> longer
    case earlier <> longer:
      [] <> _carry(~A, ~in_order, longer, _merged(~A, ~in_order, earlier, later))

def _merged(~A: Data, ~in_order: A -> A -> Bool, earlier: +List<A>, later: +List<A>) -> +List<A>:
  _merge(~A, ~in_order, _largest_nat(), _Merging{earlier, later, []})

def _largest_nat() -> Nat:
  (4294967295n * 65536n + 65535n : Nat)

def _runs(~A: Data, ~in_order: A -> A -> Bool, items: +List<A>, runs: +List<+List<A>>) -> +List<+List<A>>:
  match items:
    case item <> more: _runs(~A, ~in_order, more, _carry(~A, ~in_order, runs, [item]))
    case _: runs

def _merge_all(~A: Data, ~in_order: A -> A -> Bool, runs: +List<+List<A>>, later: +List<A>) -> +List<A>:
  match runs:
    case run <> longer: _merge_all(~A, ~in_order, longer, _merged(~A, ~in_order, run, later))
    case _: later

def _sorted(~A: Data, ~in_order: A -> A -> Bool, items: +List<A>) -> +List<A>:
  _merge_all(~A, ~in_order, _runs(~A, ~in_order, items, []), [])

def List.sort(~A: Data, ~in_order: A -> A -> Bool, items: +List<A>) -> +List<A>:
  _sorted(~A, ~in_order, items)
