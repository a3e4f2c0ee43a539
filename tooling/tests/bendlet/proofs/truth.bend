import Base

def implies(premise: Bool, conclusion: Bool) -> Bool:
  match premise:
    case True{}: conclusion
    case False{}: True{}

law not_twice:
  for p: Bool
  {Bool.not(Bool.not(p)) == p : Bool}
def not_twice(p):
  match p:
    case True{}: {==}
    case False{}: {==}

law de_morgan:
  for p: Bool
  for -q: Bool
  {Bool.not(Bool.and(p, q)) == Bool.or(Bool.not(p), Bool.not(q)) : Bool}
def de_morgan(p, q):
  match p:
    case True{}: {==}
    case False{}: {==}

law and_commutes:
  for p: Bool
  for q: Bool
  {Bool.and(p, q) == Bool.and(q, p) : Bool}
def and_commutes(p, q):
  match p q:
    case True{} True{}: {==}
    case True{} False{}: {==}
    case False{} True{}: {==}
    case False{} False{}: {==}

law xor_cancels:
  for p: Bool
  for q: Bool
  {Bool.xor(p, Bool.xor(p, q)) == q : Bool}
def xor_cancels(p, q):
  match p:
    case True{}: not_twice(q)
    case False{}: {==}

law implies_is_or:
  for p: Bool
  for -q: Bool
  {implies(p, q) == Bool.or(Bool.not(p), q) : Bool}
def implies_is_or(p, q):
  match p:
    case True{}: {==}
    case False{}: {==}

law peirce:
  for p: Bool
  for q: Bool
  {implies(implies(implies(p, q), p), p) == True{} : Bool}
def peirce(p, q):
  match p q:
    case True{} True{}: {==}
    case True{} False{}: {==}
    case False{} _: {==}
