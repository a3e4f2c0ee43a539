# Maps and sets with String keys, as crit-bit trees.
#
# A key is read as a row of bits, 33 to a character: one to say that there is a character, then its code from the
# top bit down. An MNode holds the first position at which its keys differ, so the shape depends only on the keys.
#
# The checker unfolds these as they stand. What sticks in a private def is "unsupported".

def _symbol_bit(key: String, offset: Nat) -> Bool:
  match key offset:
    case SCon{_, _} 0n: True{}
    case SCon{Chr{code}, _} 1n+from_top: ((code << from_top) >= 2147483648 : U32)
    case _ _: False{}

def _key_bit(key: String, +position: Nat) -> Bool:
  _symbol_bit(String.drop(key, (position / 33n : Nat)), (position % 33n : Nat))

# The first position at which two keys differ. `differing` is the xor of the characters just before `passed`.
def _first_difference(a: String, b: String, differing: U32, passed: Nat) -> Maybe<&2, Nat>:
  match a b differing:
    case SCon{Chr{left}, lefts} SCon{Chr{right}, rights} 0:
      _first_difference(lefts, rights, (left .^. right : U32), 33n+passed)
    case "" "" 0: None{}
    case _ _ 0: Some{passed}
    case _ _ _: Some{(passed - 1n - U32.log2(differing) : Nat)}

# A step down from an MNode: its position, the side taken, and the side left behind.
type _Turn<a, -V: Kind(a)> is Kind(a):
  _Turn{position: Nat, went_high: Bool, other: Map<a, V>}

# A subtree, and the way back to the root.
type _Place<a, -V: Kind(a)> is Kind(a):
  _Place{here: Map<a, V>, turns: List<a, _Turn<a, V>>}

def _turned(a, -V: Kind(a), high: Bool, position: Nat, low_side: Map<a, V>, high_side: Map<a, V>,
            turns: List<a, _Turn<a, V>>) -> _Place<a, V>:
  match high:
    case True{}: _Place{high_side, _Turn{position, True{}, low_side} <> turns}
    case False{}: _Place{low_side, _Turn{position, False{}, high_side} <> turns}

# Follows a key's bits down to the only leaf that could hold it.
@unsafe
def _descend(a, -V: Kind(a), place: _Place<a, V>, +key: String) -> _Place<a, V>:
  match place:
    case _Place{MNode{+position, low, high}, turns}:
      _descend(a, V, _turned(a, V, _key_bit(key, position), position, low, high, turns), key)
    case _: place

# Undoes one turn. A side that has become empty takes its MNode with it.
def _parent(a, -V: Kind(a), turn: _Turn<a, V>, here: Map<a, V>) -> Map<a, V>:
  match turn here:
    case _Turn{_, _, other} MTip{}: other
    case _Turn{position, True{}, other} _: MNode{position, other, here}
    case _Turn{position, False{}, other} _: MNode{position, here, other}

def _ascend(a, -V: Kind(a), turns: List<a, _Turn<a, V>>, here: Map<a, V>) -> Map<a, V>:
  match turns:
    case turn <> above: _ascend(a, V, above, _parent(a, V, turn, here))
    case _: here

def _is_below(a, -V: Kind(a), turns: List<a, _Turn<a, V>>, position: Nat) -> List<a, _Turn<a, V>> & Bool:
  match turns:
    case _Turn{+last, high, other} <> above: (_Turn{last, high, other} <> above, (last > position : Nat))
    case _: ([], False{})

# Climbs to where a new MNode at `position` belongs, and hangs a leaf from it.
@unsafe
def _graft(a, -V: Kind(a), climb: List<a, _Turn<a, V>> & Bool, here: Map<a, V>, +position: Nat, +key: String,
           value: V) -> Map<a, V>:
  match climb:
    case (turn <> above, True{}):
      _graft(a, V, _is_below(a, V, above, position), _parent(a, V, turn, here), position, key, value)
    case (turns, _): _ascend(a, V, _Turn{position, _key_bit(key, position), here} <> turns, MLeaf{key, value})

def _store_beside(a, -V: Kind(a), difference: Maybe<&2, Nat>, leaf: Map<a, V>, turns: List<a, _Turn<a, V>>,
                  key: String, value: V) -> Map<a, V>:
  match difference:
    case Some{+position}: _graft(a, V, _is_below(a, V, turns, position), leaf, position, key, value)
    case None{}: _ascend(a, V, turns, MLeaf{key, value})

def _store(a, -V: Kind(a), place: _Place<a, V>, +key: String, value: V) -> Map<a, V>:
  match place:
    case _Place{MLeaf{+found, old}, turns}:
      _store_beside(a, V, _first_difference(key, found, 0, 0n), MLeaf{found, old}, turns, key, value)
    case _Place{_, turns}: _ascend(a, V, turns, MLeaf{key, value})

def Map.set(a, -V: Kind(a), map: Map<a, V>, key: String, value: V) -> Map<a, V>:
  +sought = key
  _store(a, V, _descend(a, V, _Place{map, []}, sought), sought, value)

def _holds(a, -V: Kind(a), place: _Place<a, V>, key: String) -> _Place<a, V> & Bool:
  match place:
    case _Place{MLeaf{+found, value}, turns}: (_Place{MLeaf{found, value}, turns}, String.eq(found, key))
    case _: (place, False{})

# The leaf that could hold a key, and whether it does.
def _look_up(a, -V: Kind(a), map: Map<a, V>, +key: String) -> _Place<a, V> & Bool:
  _holds(a, V, _descend(a, V, _Place{map, []}, key), key)

def _report(a, -V: Kind(a), found: _Place<a, V> & Bool) -> Map<a, V> & Bool:
  (_Place{here, turns}, is_there) = found
  (_ascend(a, V, turns, here), is_there)

def Map.has(a, -V: Kind(a), map: Map<a, V>, key: String) -> Map<a, V> & Bool:
  _report(a, V, _look_up(a, V, map, key))

def _fetch(-V: Data, found: _Place<&2, V> & Bool, fallback: V) -> Map<&2, V> & V:
  match found:
    case (_Place{MLeaf{key, +value}, turns}, True{}): (_ascend(&2, V, turns, MLeaf{key, value}), value)
    case (_Place{here, turns}, _): (_ascend(&2, V, turns, here), fallback)

def Map.get(-V: Data, fallback: V, map: Map<&2, V>, key: String) -> Map<&2, V> & V:
  _fetch(V, _look_up(&2, V, map, key), fallback)

def _remove(a, -V: Kind(a), found: _Place<a, V> & Bool) -> Map<a, V> & Maybe<a, V>:
  match found:
    case (_Place{MLeaf{_, value}, turns}, True{}): (_ascend(a, V, turns, MTip{}), Some{value})
    case (_Place{here, turns}, _): (_ascend(a, V, turns, here), None{})

def Map.pop(a, -V: Kind(a), map: Map<a, V>, key: String) -> Map<a, V> & Maybe<a, V>:
  _remove(a, V, _look_up(a, V, map, key))

def Map.del(a, -V: Kind(a), map: Map<a, V>, key: String) -> Map<a, V>:
  _what_is_left(a, V, Map.pop(a, V, map, key))

def _what_is_left(a, -V: Kind(a), popped: Map<a, V> & Maybe<a, V>) -> Map<a, V>:
  (map, _) = popped
  map

def Map.new(a, -V: Kind(a)) -> Map<a, V>:
  MTip{}

def _Entry(a, -V: Kind(a)) -> Kind(a):
  Sigma<&2, a, String, _ => V>

def _entries_onto(a, -V: Kind(a), map: Map<a, V>, later: List<a, _Entry(a, V)>) -> List<a, _Entry(a, V)>:
  match map:
    case MNode{_, low, high}: _entries_onto(a, V, low, _entries_onto(a, V, high, later))
    case MLeaf{key, value}: (key, value) <> later
    case _: later

def Map.to_list(a, -V: Kind(a), map: Map<a, V>) -> List<a, _Entry(a, V)>:
  _entries_onto(a, V, map, [])

def _keys_onto(a, -V: Kind(a), map: Map<a, V>, later: +List<String>) -> +List<String>:
  match map:
    case MNode{_, low, high}: _keys_onto(a, V, low, _keys_onto(a, V, high, later))
    case MLeaf{key, _}: key <> later
    case _: later

def Map.keys(a, -V: Kind(a), map: Map<a, V>) -> +List<String>:
  _keys_onto(a, V, map, [])

def _values_onto(a, -V: Kind(a), map: Map<a, V>, later: List<a, V>) -> List<a, V>:
  match map:
    case MNode{_, low, high}: _values_onto(a, V, low, _values_onto(a, V, high, later))
    case MLeaf{_, value}: value <> later
    case _: later

def Map.values(a, -V: Kind(a), map: Map<a, V>) -> List<a, V>:
  _values_onto(a, V, map, [])

def Map.size(a, -V: Kind(a), map: Map<a, V>) -> Nat:
  match map:
    case MNode{_, low, high}: (Map.size(a, V, low) + Map.size(a, V, high) : Nat)
    case MLeaf{_, _}: 1n
    case MTip{}: 0n

def _store_all(a, -V: Kind(a), entries: List<a, _Entry(a, V)>, map: Map<a, V>) -> Map<a, V>:
  match entries:
    case (key, value) <> more: _store_all(a, V, more, Map.set(a, V, map, key, value))
    case _: map

def Map.from_list(a, -V: Kind(a), entries: List<a, _Entry(a, V)>) -> Map<a, V>:
  _store_all(a, V, entries, MTip{})

def Map.union(a, -V: Kind(a), first: Map<a, V>, second: Map<a, V>) -> Map<a, V>:
  _store_all(a, V, Map.to_list(a, V, second), first)

def Set.new() -> Set():
  MTip{}

def Set.add(set: Set(), member: String) -> Set():
  Map.set(&2, Unit, set, member, Unit{})

def Set.del(set: Set(), member: String) -> Set():
  Map.del(&2, Unit, set, member)

def Set.has(set: Set(), member: String) -> Set() & Bool:
  Map.has(&2, Unit, set, member)

def Set.size(set: Set()) -> Nat:
  Map.size(&2, Unit, set)

def Set.to_list(set: Set()) -> +List<String>:
  Map.keys(&2, Unit, set)

def _add_all(members: +List<String>, set: Set()) -> Set():
  match members:
    case member <> more: _add_all(more, Set.add(set, member))
    case _: set

def Set.from_list(members: +List<String>) -> Set():
  _add_all(members, MTip{})
