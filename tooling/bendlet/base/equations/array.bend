# Arrays, as the trees that they are to the checker. Reading and writing go through private defs, so what sticks
# in them is "unsupported".

def Array.new(T, depth, value):
  match depth:
    case 1n+below: ANode{Array.new(T, below, value), Array.new(T, below, value)}
    case 0n: ALeaf{value}

def Array.size.node(-T: Type, back: Array<T>, sized: Array<T> & U32) -> Array<T> & U32:
  (front, half) = sized
  (ANode{front, back}, U32.shl(half))

def Array.size(T, array):
  match array:
    case ANode{front, back}: Array.size.node(T, back, Array.size(T, front))
    case ALeaf{_}: (array, 1)

def _beside(-T: Type, is_front: Bool, other: Array<T>, swapped: Array<T> & T) -> Array<T> & T:
  match is_front swapped:
    case True{} Tuple{half, old}: (ANode{half, other}, old)
    case False{} Tuple{half, old}: (ANode{other, half}, old)

def _swap_down(-T: Type, array: Array<T>, is_front: Bool, +half: U32, +index: U32, value: T) -> Array<T> & T:
  match array is_front:
    case ALeaf{old} _: (ALeaf{value}, old)
    case ANode{front, back} True{}:
      _beside(T, True{}, back, _swap_down(T, front, _in_front(U32.shr(half), index), U32.shr(half), index, value))
    case ANode{front, back} False{}:
      _beside(T, False{}, front, _swap_down(T, back, _in_front(U32.shr(half), index), U32.shr(half), index, value))

def _in_front(half: U32, index: U32) -> Bool:
  U32.is_zero((half .&. index : U32))

def _swap_sized(-T: Type, sized: Array<T> & U32, +index: U32, value: T) -> Array<T> & T:
  (array, +size) = sized
  _swap_down(T, array, _in_front(U32.shr(size), index), U32.shr(size), index, value)

def Array.swap(T, array, index, value): _swap_sized(T, Array.size(T, array), index, value)

def _with_cell(-T: Data, swapped: Array<T> & T, whole: Array<T>) -> Array<T> & T:
  (_, cell) = swapped
  (whole, cell)

@unsafe
def Array.get(T, array, index):
  +whole = array
  _with_cell(T, Array.swap(T, whole, index, _first_cell(T, whole)), whole)

def _first_cell(-T: Type, array: Array<T>) -> T:
  match array:
    case ANode{front, _}: _first_cell(T, front)
    case ALeaf{cell}: cell

def _without_old(-T: Type, swapped: Array<T> & T) -> Array<T>:
  (array, _) = swapped
  array

def Array.set(T, array, index, value): _without_old(T, Array.swap(T, array, index, value))

def Array.to_list(T, array): _cells_onto(T, array, [])

def _twins(-T: Data, fronts: Array<T> & Array<T>, backs: Array<T> & Array<T>) -> Array<T> & Array<T>:
  match fronts backs:
    case Tuple{front, other_front} Tuple{back, other_back}: (ANode{front, back}, ANode{other_front, other_back})

def Array.clone(T, array):
  match array:
    case ANode{front, back}: _twins(T, Array.clone(T, front), Array.clone(T, back))
    case ALeaf{+cell}: (ALeaf{cell}, ALeaf{cell})

def Array.map(T, U, change, array): _map_first(T, U, change, Array.get(T, array, 0))
