import Base

def join(front: +List<Nat>, back: +List<Nat>) -> +List<Nat>:
  match front:
    case []: back
    case item <> more: item <> join(more, back)

def flip(items: +List<Nat>) -> +List<Nat>:
  match items:
    case []: []
    case item <> more: join(flip(more), [item])

def count(items: +List<Nat>) -> Nat:
  match items:
    case []: 0n
    case _ <> more: 1n+count(more)

law join_nothing:
  for xs: +List<Nat>
  {xs == join(xs, []) : +List<Nat>}
def join_nothing(xs):
  match xs:
    case []: {==}
    case x <> more:
      %join_nothing(more) : {x <> more == x <> _ : +List<Nat>}
      {==}

law join_associates:
  for xs: +List<Nat>
  for -ys: +List<Nat>
  for -zs: +List<Nat>
  {join(join(xs, ys), zs) == join(xs, join(ys, zs)) : +List<Nat>}
def join_associates(xs, ys, zs):
  match xs:
    case []: {==}
    case x <> more:
      %join_associates(more, ys, zs) : {x <> join(join(more, ys), zs) == x <> _ : +List<Nat>}
      {==}

law flip_join:
  for +xs: +List<Nat>
  for +ys: +List<Nat>
  {flip(join(xs, ys)) == join(flip(ys), flip(xs)) : +List<Nat>}
def flip_join(xs, ys):
  match xs:
    case []: join_nothing(flip(ys))
    case x <> more:
      %join_associates(flip(ys), flip(more), [x]) : {join(flip(join(more, ys)), [x]) == _ : +List<Nat>}
      %flip_join(more, ys) : {join(flip(join(more, ys)), [x]) == join(_, [x]) : +List<Nat>}
      {==}

law flip_twice:
  for +xs: +List<Nat>
  {flip(flip(xs)) == xs : +List<Nat>}
def flip_twice(xs):
  match xs:
    case []: {==}
    case x <> more:
      %flip_twice(more) : {flip(join(flip(more), [x])) == x <> _ : +List<Nat>}
      flip_join(flip(more), [x])

law flip_onto:
  for +xs: +List<Nat>
  for -rest: +List<Nat>
  {join(flip(xs), rest) == List.reverse.go(&2, Nat, xs, rest) : +List<Nat>}
def flip_onto(xs, rest):
  match xs:
    case []: {==}
    case x <> more:
      %flip_onto(more, x <> rest) : {join(join(flip(more), [x]), rest) == _ : +List<Nat>}
      join_associates(flip(more), [x], rest)

law flip_is_reverse:
  for +xs: +List<Nat>
  {flip(xs) == List.reverse(&2, Nat, xs) : +List<Nat>}
def flip_is_reverse(xs):
  %flip_onto(xs, []) : {flip(xs) == _ : +List<Nat>}
  join_nothing(flip(xs))

law count_join:
  for xs: +List<Nat>
  for -ys: +List<Nat>
  {count(join(xs, ys)) == Nat.add(count(xs), count(ys)) : Nat}
def count_join(xs, ys):
  match xs:
    case []: {==}
    case _ <> more:
      %count_join(more, ys) : {1n+count(join(more, ys)) == 1n+_ : Nat}
      {==}

law take_and_drop:
  for xs: +List<Nat>
  for n: Nat
  {join(List.take(&2, Nat, xs, n), List.drop(&2, Nat, xs, n)) == xs : +List<Nat>}
def take_and_drop(xs, n):
  match xs n:
    case [] _: {==}
    case _ <> _ 0n: {==}
    case x <> more 1n+fewer:
      %take_and_drop(more, fewer) : {x <> join(List.take(&2, Nat, more, fewer), List.drop(&2, Nat, more, fewer)) == x <> _ : +List<Nat>}
      {==}

law count_copies:
  for n: Nat
  for -x: Nat
  {count(List.replicate(Nat, n, x)) == n : Nat}
def count_copies(n, x):
  match n:
    case 0n: {==}
    case 1n+fewer:
      %count_copies(fewer, x) : {1n+count(List.replicate(Nat, fewer, x)) == 1n+_ : Nat}
      {==}

law text_lengths_add:
  for front: String
  for -back: String
  {String.length(front ++ back) == Nat.add(String.length(front), String.length(back)) : Nat}
def text_lengths_add(front, back):
  match front:
    case "": {==}
    case SCon{_, more}:
      %text_lengths_add(more, back) : {1n+String.length(more ++ back) == 1n+_ : Nat}
      {==}

law sorting_computes:
  {List.sort(~Nat, ~Nat.is_le, [3n, 1n, 2n]) == [1n, 2n, 3n] : +List<Nat>}
def sorting_computes(): {==}
