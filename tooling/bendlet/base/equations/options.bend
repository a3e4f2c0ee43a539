# Pairs, Maybe and Result.

def Pair(-A: Type, -B: Type) -> Type:
  Sigma<&1, &1, A, _ => B>

def Or(-A: Type, -B: Type) -> Type:
  Either<&1, &1, A, B>

def Pair.fst(-A: Type, -B: Type, pair: A & B) -> A:
  (first, _) = pair
  first

def Pair.snd(-A: Type, -B: Type, pair: A & B) -> B:
  (_, second) = pair
  second

def Empty.absurd(-A: Type, impossible: Empty) -> A:
  match impossible:

def Exists(-A: Type, -B: @-x: A -> Type) -> Type:
  Sigma<&1, &1, A, B>

def Maybe.pure(a, -A: Kind(a), value: A) -> Maybe<a, A>:
  Some{value}

def Maybe.bind(a, -A: Kind(a), -B: Kind(a), maybe: Maybe<a, A>, next: A -> Maybe<a, B>) -> Maybe<a, B>:
  match maybe:
    case Some{value}: next(value)
    case _: None{}

def Maybe.map(a, -A: Kind(a), -B: Kind(a), change: A -> B, maybe: Maybe<a, A>) -> Maybe<a, B>:
  match maybe:
    case Some{value}: Some{change(value)}
    case _: None{}

def Maybe.or(a, -A: Kind(a), first: Maybe<a, A>, second: Maybe<a, A>) -> Maybe<a, A>:
  match first:
    case None{}: second
    case found: found

def Maybe.default(a, -A: Kind(a), maybe: Maybe<a, A>, fallback: A) -> A:
  match maybe:
    case Some{value}: value
    case _: fallback

def Maybe.is_some(a, -A: Kind(a), maybe: Maybe<a, A>) -> Bool:
  match maybe:
    case None{}: False{}
    case _: True{}

def Maybe.is_none(a, -A: Kind(a), maybe: Maybe<a, A>) -> Bool:
  Bool.not(Maybe.is_some(a, A, maybe))

def Maybe.show(~a: Quant, ~A: Kind(a), ~show: A -> String, maybe: Maybe<a, A>) -> String:
  match maybe:
    case Some{value}: "Some(" ++ show(value) ++ ")"
    case _: "None"

def _some_if(-A: Data, condition: Bool, value: A) -> Maybe<&2, A>:
  Bool.pick(Maybe<&2, A>, condition, Some{value}, None{})

def Result.pure(a, b, -E: Kind(a), -A: Kind(b), value: A) -> Result<a, b, E, A>:
  Done{value}

def Result.bind(a, b, -E: Kind(a), -A: Kind(b), -B: Kind(b), result: Result<a, b, E, A>,
                next: A -> Result<a, b, E, B>) -> Result<a, b, E, B>:
  match result:
    case Done{value}: next(value)
    case Fail{error}: Fail{error}

def Result.map(a, b, -E: Kind(a), -A: Kind(b), -B: Kind(b), change: A -> B,
               result: Result<a, b, E, A>) -> Result<a, b, E, B>:
  match result:
    case Done{value}: Done{change(value)}
    case Fail{error}: Fail{error}

def Result.default(a, b, -E: Kind(a), -A: Kind(b), result: Result<a, b, E, A>, fallback: A) -> A:
  match result:
    case Done{value}: value
    case _: fallback

def Result.is_done(a, b, -E: Kind(a), -A: Kind(b), result: Result<a, b, E, A>) -> Bool:
  match result:
    case Fail{_}: False{}
    case _: True{}

def Result.is_fail(a, b, -E: Kind(a), -A: Kind(b), result: Result<a, b, E, A>) -> Bool:
  Bool.not(Result.is_done(a, b, E, A, result))
