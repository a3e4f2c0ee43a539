# Arrays as working state: several in one record, cells that are lists, enums or generic records.
import Base

type Colour is Data:
  Red{}
  Green{}

type Slot<-A: Data> is Data:
  Slot{item: A}

type Index is Type:
  Index{buckets: Array<+List<U32>>, log: Array<U32>, +count: U32}

def file_under(+key: U32, log: Array<U32>, +count: U32, read: Array<+List<U32>> & +List<U32>) -> Index:
  (buckets, others) = read
  Index{Array.set(+List<U32>, buckets, key, key <> others), log[count] <- key, U32.inc(count)}

def file(index: Index, +key: U32) -> Index:
  Index{buckets, log, count} = index
  file_under(key, log, count, Array.get(+List<U32>, buckets, key))

def halves(-A: Data, array: Array<Slot<A>>) -> Nat:
  match array:
    case ALeaf{_}: 0n
    case ANode{_, back}: 1n+halves(A, back)

def rejoined(array: Array<U32>) -> Array<U32>:
  match array:
    case ANode{front, back}: ANode{front[0] <- 8, back[3] <- 9}
    case ALeaf{_}: array

def main() -> Index & Nat & Array<U32> & (Array<Colour> & Colour) & (Array<F32> & F32):
  empty : Index = Index{[[] : +List<U32>*2n], [0 : U32*4n], 0}
  (List.foldl(~&1, ~U32, ~Index, ~(index => key => file(index, key)), [4, 7, 4294967295, 2147483648, 6], empty),
   halves(U32, [Slot{1} : Slot<U32>^3n]), rejoined([1 : U32*4n]),
   Array.swap(Colour, [Red{} : Colour*2n], 4294967295, Green{}), Array.get(F32, [0.5 : F32^0n], 77))

#|(Index{[[6, 2147483648, 4], [4294967295, 7]], [6, 7, 4294967295, 2147483648], 5}, 3n, [8, 1, 1, 9], ([Red{}, Green{}], Red{}), [0.5], 0.5)
