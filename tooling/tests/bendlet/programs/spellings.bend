# Spellings that look doubtful and are valid.
import Base

type Nothing<> is Data:
  Nothing{}

type Ticket<a> is Kind(a):
  Ticket{seat: U32}

def seats(+ticket: +Ticket) -> Ticket<&2> & Ticket<&2>:
  (ticket, ticket)

def squares(-a: Quant, skipped: Nat, items: List<a, U32>) -> U32:
  match skipped items:
    case 0n +item <> more: (item * item + squares(a, 0n, more) : U32)
    case 1n+ fewer _ <> more: squares(a, fewer, more)
    case _ _: 0

def early() -> Maybe<marker>:
  do Maybe<marker>:
    marker <- Some{Marker{}}
    return Marker{}

type marker is Type:
  Marker{}

def apply(as: U32 -> U32) -> U32:
  as (20)

def main() -> Nothing & (Ticket<&2> & Ticket<&2>) & U32 & Maybe<marker> & U32 & (U32 & U32) & List<U32>:
  x y z = {1 : U32} {(2 * 3 : U32) : U32} apply(as => U32.inc(as))
  (Nothing{}, seats(Ticket{4}), squares(&1, 1n, 9 <> 3 <> [4]), early, (x + y : U32),
   ((half = U32.shr(z); half), 0), [(one : U32 = 1; one), 2])

#|(Nothing{}, (Ticket{4}, Ticket{4}), 25, Some{Marker{}}, 7, (10, 0), [1, 2])
