# Arrays.

def Array.new(-T: Data, +depth: Nat, +value: T) -> Array<T>:
  import "primitive"

def Array.size(-T: Type, array: Array<T>) -> Array<T> & U32:
  import "primitive"

def Array.get(-T: Data, array: Array<T>, +index: U32) -> Array<T> & T:
  import "primitive"

def Array.swap(-T: Type, array: Array<T>, +index: U32, value: T) -> Array<T> & T:
  import "primitive"

def Array.set(-T: Type, array: Array<T>, index: U32, value: T) -> Array<T>:
  Pair.fst(Array<T>, T, Array.swap(T, array, index, value))

# Copying an array copies its cells.
@unsafe
def Array.clone(-T: Data, array: Array<T>) -> Array<T> & Array<T>:
  +both = array
  (both, both)

def _cells_onto(-T: Type, array: Array<T>, later: List<T>) -> List<T>:
  match array:
    case ANode{front, back}: _cells_onto(T, front, _cells_onto(T, back, later))
    case ALeaf{cell}: cell <> later

def Array.to_list(~T: Type, array: Array<T>) -> List<T>:
  _cells_onto(T, array, [])

# Fills the cells from `count` down to 1. `read` is the source, with its cell number `count`.
def _map_down(~T: Data, ~U: Data, ~change: T -> U, count: Nat, read: Array<T> & T, target: Array<U>) -> Array<U>:
  match count read:
    case 1n++below Tuple{source, cell}:
      filled = Array.set(U, target, U32.from_nat(count), change(cell))
      _map_down(~T, ~U, ~change, below, Array.get(T, source, U32.from_nat(below)), filled)
    case _ _: target

def _map_sized(~T: Data, ~U: Data, ~change: T -> U, sized: Array<T> & U32, first: U) -> Array<U>:
  (source, +size) = sized
  +last = (size - 1 : U32)
  _map_down(~T, ~U, ~change, U32.to_nat(last), Array.get(T, source, last), Array.new(U, U32.log2(size), first))

def _map_first(~T: Data, ~U: Data, ~change: T -> U, read: Array<T> & T) -> Array<U>:
  (source, cell) = read
  _map_sized(~T, ~U, ~change, Array.size(T, source), change(cell))

def Array.map(~T: Data, ~U: Data, ~change: T -> U, array: Array<T>) -> Array<U>:
  _map_first(~T, ~U, ~change, Array.get(T, array, 0))

def _show_cells(~T: Data, ~add: String -> T -> String, cells: List<T>, so_far: String, gap: String) -> String:
  match cells:
    case cell <> more: _show_cells(~T, ~add, more, add(so_far ++ gap, cell), ", ")
    case _: so_far ++ "]"

# `add` gives its text followed by the cell's.
def Array.show(~T: Data, ~add: String -> T -> String, array: Array<T>) -> String:
  _show_cells(~T, ~add, Array.to_list(~T, array), "", "[")

def _write_cells(~T: Data, ~write: String -> T -> IO(Unit), cells: List<T>, gap: String) -> IO(Unit):
  match cells:
    case cell <> more: IO.bind(Unit, Unit, write(gap, cell), _ => _write_cells(~T, ~write, more, ", "))
    case _: IO.write("]")

# `write` writes its text and then the cell.
def Array.write(~T: Data, ~write: String -> T -> IO(Unit), array: Array<T>) -> IO(Unit):
  _write_cells(~T, ~write, Array.to_list(~T, array), "[")
