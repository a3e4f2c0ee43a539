"""What bendlet rejects (exit 1) and what it does not support (exit 3).

Each case is `name: (source, text of the diagnostic)`. In a source, ` / ` is a line break, and § stands just
before the place that the diagnostic must point at.
"""

import pytest
from bendlet_harness import bendlet, write

DECREASING = "a decreasing self-call (arguments are read left to right"
NOT_DATA = "- expected : Data\n- observed : Type"
CANNOT_INFER = "an annotated term (cannot infer)"
COMPUTED = "a match cannot scrutinize a computed value: give it its own def"
NOT_OPEN = "can't be matched in this position"
UNFILLED = "a filled definition (an unfilled law is a dead claim: live code cannot use it)"
APP = "def app(~f: Nat -> Nat, x: Nat) -> Nat: f(x) / "

SYNTAX = {
    "tilde-in-a-dead-row": (
        "def f(b: Bool) -> U32: /   match b: /     case _: 0 /     case _: U32.inc(§~1)",
        "a term",
    ),
    "plus-in-a-dead-row": (
        "def f(b: Bool) -> U32: /   match b: /     case _: 0 /     case _: x = {0 : §+U32}; x",
        "a quantified datatype after +",
    ),
    "plus-after-colon": ("def f() -> U32: (1 + 2 : §+U32)", "a quantified datatype after +"),
    "older-list-map": (
        "def f() -> +List<Nat>: List.map(~&1, ~&2, ~Nat, §~Nat, ~Nat.double, [])",
        "List.map takes 3 ~",
    ),
    "hex": ("def f() -> U32: 0§x1", "a numeric literal (NUMBER is U32, NUMBER n is Nat)"),
    "float-without-fraction": ("def f() -> F32: 1§e3", "a numeric literal"),
    "float-ending-in-point": ("def f() -> F32: 1§.", "a numeric literal"),
    "float-too-large": ("def f() -> F32: §3.5e38", "a float literal with a finite f32 value"),
    "u32-too-large": ("def f() -> U32: §4294967296", "a u32 literal up to 4294967295"),
    "nat-too-large": ("def f() -> Nat: §4294967296n", "a nat literal up to 4294967295n"),
    "unary-minus": ("def f() -> U32: U32.inc(§-1)", "a term\n- observed : '-'"),
    "bad-escape": ('def f() -> String: "\\§x1b"', "an escape ("),
    "open-string": ('def f() -> String: "abc§', 'a closing "'),
    "long-char": ("def f() -> Char: 'a§b'", "a closing '"),
    "empty-parens": ("def f() -> Unit: (§)", "a term"),
    "name-segment": ("def §Vec.2d() -> U32: 0", "a name (words joined by dots, got 'Vec.2d')"),
    "keyword-as-name": ("def f(§is: U32) -> U32: 0", "a name (got the keyword 'is')"),
    "glued-dot-operator": ("def f(a: U32) -> U32: (§a.&.1 : U32)", "words joined by dots"),
    "plus-touching-name": ("def f(a: U32, b: U32) -> U32: (a+b §: U32)", "'='"),
    "minus-touching-name": ("def f(a: U32, b: U32) -> U32: (a §-b : U32)", "')'"),
    "glued-greater": ("def f(a: U32) -> Bool: (a§> 1 : U32)", "')'"),
    "glued-percent": ("def f(a: U32) -> U32: (a §%2 : U32)", "')'"),
    "double-equals": ("def f(a: U32) -> Bool: (a §== 1 : U32)", "')'"),
    "compound-type-argument": (
        "def f(a: List<U32 §& U32>) -> U32: 0",
        "a compound type argument takes parens",
    ),
    "bare-operator": ("def f(a: U32) -> U32: a §* 2", "a type for this operator (write (a * b : Nat))"),
    "operator-in-argument": ("def f(a: U32) -> U32: (U32.inc(a §+ 1) * 2 : U32)", "a type for this operator"),
    "operator-in-tuple": ("def f() -> U32 & U32: (1 §+ 1, 2 + 2 : U32)", "a type for this operator"),
    "operator-after-write": (
        "def f(a: Array<U32>) -> Array<U32>: a[0] <- 1 §+ 1",
        "a type for this operator",
    ),
    "if": ("def f(b: Bool) -> U32: /   if b§: 1", "'='"),
    "angle-generics": ("def f§<A>(x: A) -> A: x", "'('"),
    "no-return-type": ("def f(x)§: x", "a def with no return type fills a law; no law named f is in scope"),
    "typed-fill": ("law f: for x: U32 U32 / def f(x: U32)§: x", "a name"),
    "bind-outside-do": ("def f() -> U32: x §<- 1", "'def', 'type' or 'law'"),
    "late-import": ("def f() -> U32: 1 / §import ./x.bend as X", "'def', 'type' or 'law'"),
    "untyped-do-let": (
        "def f() -> IO(U32): do IO<U32>: /   x §= 1 /   return x",
        "a do-block let with its type",
    ),
    "untyped-do-bind": (
        "def f() -> IO(Nat): do IO<Nat>: /   §x <- IO.now() /   return x",
        "write x : A <- m",
    ),
    "untyped-do-let-after-a-step": (
        "def f() -> IO(U32): do IO<U32>: /   IO.sleep(1) /   x §= 1 /   return x",
        "a do-block let with its type",
    ),
    "do-with-parens": ("def f() -> IO(U32): do IO§(U32): return 1", "a do block is written do IO<...>:"),
    "do-without-arguments": ("def f() -> IO(U32): do IO§: return 1", "'<' (a do block is written"),
    "do-without-a-monad": ("def f() -> U32: do Box<U32>: return §1", "on Box calls Box.bind and Box.pure"),
    "let-before-a-comma": ("def f() -> U32 & U32: (x = U32.inc(1); x§, 2)", "')'"),
    "size-is-a-sum": ("def f() -> Array<U32>: [0 : U32*§3n+4294967295n]", "a power of two count"),
    "as-pattern": ("def f(n: Nat) -> Nat: match n as m: case §0n: n", "3 patterns (one per scrutinee)"),
    "stray-bang": ("def f() -> Bool: §!True{}", "a term\n- observed : '!'"),
    "match-in-do": (
        "def f(b: Bool) -> IO(U32): do IO<U32>: §match b:",
        "a match heads a def body, not a term",
    ),
    "stray-return": ("def f() -> U32: §return 1", "a do-block heading this return"),
    "case-not-indented": (
        "def f(a: Bool, b: Bool) -> U32: /   match a: /   case True{}: /     §match b: /   case False{}: 1",
        "cases for False, True",
    ),
    "call-as-pattern": ("def f() -> U32: /   §U32.inc(1) = 3 /   0", "a pattern (a binder or a constructor)"),
    "typed-destructuring": ("def f(p: U32 & U32) -> U32: /   §(a, b) : U32 & U32 = p /   a", "binds names"),
    "array-size": ("def f() -> Array<U32>: [0 : U32*§3n]", "a power of two count (^d takes a depth)"),
    "bang-on-local": ("def f(g: U32 -> U32) -> U32: §g!(1)", "a named def before !"),
    "decorator": ("@§inline def f() -> U32: 1", "'unsafe' (the one decorator)"),
    "repeated-def": ("def f() -> U32: 1 / def §f() -> U32: 2", "a fresh name (duplicate declaration: f)"),
    "base-name": ("type §Pair is Data:", "a fresh name (duplicate declaration: Pair)"),
    "base-helper-name": ("def §List.reverse.go() -> U32: 1", "duplicate declaration: List.reverse.go"),
    "base-constructor": ("type T is Data: §Key{}", "a fresh constructor name (duplicate declaration: Key)"),
    "repeated-field": ("type T is Data: K{x: U32, §x: U32}", "a fresh field name (duplicate declaration: x)"),
}

USES_AND_KINDS = {
    "used-twice": (
        "def f(§x: U32) -> U32: (x + x : U32)",
        "- expected : x\n- observed : x (consumed more than once)",
    ),
    "pick-is-a-call": ("def f(c: Bool, §x: U32) -> U32: Bool.pick(U32, c, x, x)", "consumed more than once"),
    "erased-used": ("def f(-§n: U32) -> U32: n", "- expected : -n\n- observed : n"),
    "erased-field-used": ("type T is Data: K{-n: U32} / def f(t: T) -> U32: K{§n} = t; n", "- expected : -n"),
    "closure-called-twice": ("def f(§g: U32 -> U32) -> U32: g(g(0))", "g (consumed more than once)"),
    "captured-and-used": ("def f(§x: U32) -> (U32 -> U32) & U32: (y => x, x)", "consumed more than once"),
    "let-used-twice": ("def f() -> U32: /   §x = U32.inc(1) /   (x * x : U32)", "consumed more than once"),
    "rebuilt-pattern": (
        "def f(n: Nat) -> Nat: match n: case 1n+§p: Nat.add(n, p)",
        "p (consumed more than once)",
    ),
    "wildcard-is-unreadable": ("def f(_: U32) -> U32: §_", "a defined name"),
    "plus-in-a-term": ("def f(x: U32) -> U32: §+x", "a bound variable"),
    "reusable-list": ("def f(+xs: §List<U32>) -> U32: 0", NOT_DATA),
    "reusable-pair": ("def f(+p: §U32 & U32) -> U32: 0", NOT_DATA),
    "reusable-function": ("def f(+g: §U32 -> U32) -> U32: 0", NOT_DATA),
    "reusable-array-let": ("def f() -> U32: /   §+a = [0 : U32^1n] /   0", NOT_DATA),
    "reusable-generic": ("def f(-A: Type, +x: §A) -> A: x", NOT_DATA),
    "reusable-pattern": ("def f(xs: List<U32>) -> U32: match xs: case h <> §+t: h", NOT_DATA),
    "reusable-lambda": ("def f() -> List<U32> -> U32: §+xs => 0", NOT_DATA),
    "alias-declared-type": ("def N() -> Type: U32 / def f(+x: §N) -> U32: x", NOT_DATA),
    "pair-in-data-list": ("def f(xs: List<&2, §U32 & U32>) -> U32: 0", NOT_DATA),
    "function-in-data": ("type T is Data: K{run: §U32 -> U32}", NOT_DATA),
    "other-quantity": ("type T<a, b, -B: Kind(b)> is Kind(a): K{x: §B}", "Kind(a)\n- observed : Kind(b)"),
    "reusable-function-field": ("type T is Type: K{+run: §U32 -> U32}", NOT_DATA),
    "not-a-kind": ("type T is §Nat: K{}", "a kind (type T<..> is Kind(g))"),
    "list-quantities": (
        "def f(xs: List<Nat>) -> +List<Nat>: §xs",
        "List<&2, Nat>\n- observed : List<&1, Nat>",
    ),
    "parameter-quantity": ("def sq(+x: U32) -> U32: x / def f() -> U32 -> U32: §sq", "@+x:U32 -> U32"),
}

TERMINATION = {
    "same-argument": ("def f(n: Nat) -> Nat: §f(n)", DECREASING),
    "no-parameters": ("def f() -> Nat: §f(0n)", DECREASING),
    "computed-argument": ("def f(n: Nat) -> Nat: §f(Nat.sub(n, 1n))", DECREASING),
    "wrong-order": ("def f(a: U32, n: Nat) -> U32: match n: case 1n+p: §f(U32.inc(a), p)", DECREASING),
    "larger-literal": ("def f(n: Nat) -> Nat: match n: case 200n: §f(201n)", DECREASING),
    "equal-then-computed": (
        "def f(a: Nat, b: Nat) -> Nat: match a: case 1n: §f(1n, Nat.double(b))",
        DECREASING,
    ),
    "annotated-head": ("def f(n: Nat) -> Nat: match n: case 1n+p: {§f : Nat -> Nat}(p)", DECREASING),
    "smaller-u32": ("def f(n: U32) -> U32: match n: /   case 5: §f(4) /   case _: 0", DECREASING),
    "field-applied": ("type T is Type: K{g: U32 -> T} / def f(t: T) -> U32: K{g} = t; §f(g(1))", DECREASING),
    "under-a-lambda": ("def f() -> U32 -> U32: x => §f(x)", DECREASING),
    "later-def-in-a-template": (APP + "def a() -> Nat: app(~§b, 1n) / def b(n: Nat) -> Nat: n", UNFILLED),
    "later-def": ("def a() -> U32: §b() / def b() -> U32: 1", UNFILLED),
    "through-a-law": ("law b: U32 / def a() -> U32: §b() / def b(): a()", UNFILLED),
    "unknown-name": ("def f() -> U32: §String.is_eq", "a defined name\n- observed : String.is_eq"),
    "private-base-name": ("def f() -> Nat: §_largest_nat()", "a defined name"),
    "unfilled-law": ("law §f: U32", "Error: 1 TODO found."),
    "later-alias": ("def f(x: N) -> U32: §x / def N() -> Data: U32", "U32\n- observed : N"),
    "unsafe-is-still-affine": ("@unsafe def f(§x: U32) -> U32: (x + x : U32)", "consumed more than once"),
}

MATCHES = {
    "computed-scrutinee": ("def f(a: U32) -> U32: match §U32.is_zero(a): case _: 0", COMPUTED),
    "computed-destructuring": ("def f(a: Nat) -> Nat: /   (q, r) = §Nat.divmod(a, 2n) /   q", COMPUTED),
    "array-read": ("def f(a: Array<U32>) -> U32: /   (b, v) = §a[0] /   v", COMPUTED),
    "local-scrutinee": (
        "def f() -> U32: /   §c = U32.is_zero(1) /   match c: case True{}: 1",
        "a local binder",
    ),
    "out-of-order": ("def f(a: Bool, b: Bool) -> U32: match b §a: case True{} True{}: 1", f"'a' {NOT_OPEN}"),
    "closed-variable-column": (
        "def f(a: U32, b: Bool) -> U32: match b: case True{}: match §a: case same: same",
        f"'a' {NOT_OPEN}",
    ),
    "after-a-let": (
        "def f(a: Bool) -> U32: /   k = U32.inc(1) /   match §a: case True{}: k",
        f"'a' {NOT_OPEN}",
    ),
    "twice-in-a-row": ("def f(a: Bool) -> U32: match a §a: case True{} _: 1", f"'a' {NOT_OPEN}"),
    "lambda-binder": ("def f() -> Bool -> U32: b => match §b: case True{}: 1", f"'b' {NOT_OPEN}"),
    "matched-again": (
        "def f(n: Nat) -> U32: match n: case 0n: §match n: case _: 1",
        "'n' can't be matched here",
    ),
    "split-by-another-row": (
        "def f(xs: +List<U32>) -> U32: match xs: /   case h <> t: §match t: case _: 1 /   case [a]: a",
        "'t' can't be matched here",
    ),
    "constructor-scrutinee": (
        "def f() -> U32: §match True{}: case _: 1",
        "this value is already a constructor",
    ),
    "erased-scrutinee": ("def f(-n: Nat) -> U32: §match n: case 0n: 1", "a live scrutinee"),
    "function-scrutinee": ("def f(g: U32 -> U32) -> U32: §match g: case 0n: 1", "a datatype"),
    "missing-case": ("def f(b: Bool) -> U32: §match b: case True{}: 1", "cases for False"),
    "no-catch-all": ("def f(n: U32) -> U32: §match n: case 0: 1", "cases for"),
    "u32-for-nat": ("def f(n: Nat) -> U32: match n: case §0: 1", "a constructor of Nat (missing, or already"),
    "unbraced": ("def f(xs: List<U32>) -> U32: match xs: case §Nil: 1", "a braced constructor pattern"),
    "field-count": ("def f(m: Maybe<U32>) -> U32: match m: case §Some{}: 1", "a Some pattern with 1 field"),
    "pattern-count": (
        "def f(a: Nat, b: Nat) -> U32: match a b: case §0n: 1",
        "2 patterns (one per scrutinee)",
    ),
    "u32-successor": ("def f(n: U32) -> U32: match n: case §2+k: k", "1 patterns (one per scrutinee)"),
    "later-constructor": ("def f(t: T) -> U32: match t: case §K{}: 1 / type T is Data: K{}", "(unknown: K)"),
    "bad-pattern-in-dead-row": (
        "def f(a: Nat, b: Nat) -> U32: match a: /   case _: 0 /   case _: match b: case §Nope{}: 1",
        "(unknown: Nope)",
    ),
}

INFERENCE_AND_TEMPLATES = {
    "plus-on-a-third-part": (
        "def f(p: U32 & U32 & U32) -> U32: /   (a, b, §+c) = p /   c",
        "+copy = {c : U32}",
    ),
    "let-of-a-third-part": (
        "def f(p: U32 & U32 & U32) -> U32: /   (a, b, c) = p /   d = §c /   d",
        CANNOT_INFER,
    ),
    "plus-in-a-left-pair": ("def f(p: (U32 & Nat) & U32) -> U32: /   ((a, §+b), c) = p /   c", CANNOT_INFER),
    "plus-in-a-later-match": (
        "def f(p: U32 & Maybe<(U32 & U32)>) -> U32: /   (a, m) = p /   match m: "
        "/     case Some{(b, §+c)}: c /     case _: a",
        CANNOT_INFER,
    ),
    "older-send": ("def f(c: Chan(U32)) -> IO(Bool): §Chan.send(U32, c, 1)", "Result<&1, &1, U32, Unit>"),
    "literal-let": ("def f() -> U32: /   x = §5 /   x", CANNOT_INFER),
    "namespace-is-no-annotation": ("def f() -> U32: /   x = (§5 : U32) /   x", CANNOT_INFER),
    "tuple-let": ("def f(a: U32) -> U32: /   p = §(a, 1) /   0", CANNOT_INFER),
    "lambda-let": ("def f() -> U32: /   g = §x => x /   0", CANNOT_INFER),
    "rebuilt-let": ("def f(n: Nat) -> Nat: match n: case 1n+p: m = §n; m", CANNOT_INFER),
    "rebuilt-number-let": (
        "def f(n: U32) -> U32: match n: /   case 0: 0 /   case _: m = §n; m",
        CANNOT_INFER,
    ),
    "mismatch": ("def f() -> IO(Unit): IO.print(§5)", "- expected : String\n- observed : U32"),
    "u32-is-no-nat": ("def f() -> Nat: §3", "- expected : Nat\n- observed : U32"),
    "annotated-lambda": ("def f() -> Nat: {x => x : Nat -> Nat}(§1)", "- expected : Nat\n- observed : U32"),
    "wrong-annotation": ("def f(x: U32) -> Nat: {§x : Nat}", "- expected : Nat\n- observed : U32"),
    "missing-arguments": ("def f() -> U32: §Pair.fst", "Note: this call is missing arguments."),
    "extra-argument": ("def f() -> U32: §U32.inc(1, 2)", "a function type\n- observed : U32"),
    "io-with-angles": ("def f() -> §IO<Unit>: f", "a declared datatype (unknown: IO)"),
    "family-with-parens": ("def f(xs: §List(U32)) -> U32: 0", "a family instance (write List<..>)"),
    "family-with-braces": ("def f() -> §Maybe{U32}: 0", "Maybe is a datatype: write its arguments as <>"),
    "forward-family": (
        "type A is Type: K{b: §B<U32>} / type B<a, -T: Kind(a)> is Type:",
        "B with 2 parameters",
    ),
    "constructor-as-a-call": ("def f() -> Maybe<U32>: §Some(1)", "a defined name\n- observed : Some"),
    "shadowed": ("def f(x: Nat) -> Bool -> Nat: x => §x", "- x : Nat (shadowed)\n- x : Bool\n"),
    "constructor-arity": ("def f() -> Unit: §Unit{1}", "Unit with 0 fields"),
    "unknown-constructor": ("def f() -> Bool: §Yes{}", "a declared constructor (Bool declares False, True)"),
    "index-is-u32-only": ("def f(a: Array<F32>) -> U32: p = §a[0]; 0", "Array<U32>\n- observed : Array<F32>"),
    "late-tilde": ("def f(x: Nat, §~k: Nat) -> Nat: x", "a plain binder (only leading binders take ~)"),
    "extra-tilde": (APP + "def g() -> Nat: app(~Nat.double, §~3n)", "a term (app takes 1 ~)"),
    "open-argument": (APP + "def g(k: Nat) -> Nat: §app(~(y => Nat.add(y, k)), 1n)", "k is a variable here"),
    "field-is-open": (APP + "def g(m: Maybe<Nat>) -> Nat: Some{k} = m; §app(~Nat.add(k), 1n)", "k is a"),
    "let-is-open": (APP + "def g() -> Nat: k = Nat.add(1n); §app(~k, 1n)", "k is a variable here"),
    "erased-is-open-too": (
        "def g(-A: Type, xs: List<A>) -> List<A>: §List.map(~A, ~A, ~(x => x), xs)",
        "A is a",
    ),
    "template-as-a-value": (APP + "def g() -> Nat: h = §app; 0n", "a def parameter is not comptime"),
    "pasted-twice": (
        "def app(~f: Nat -> Nat, §x: Nat) -> Nat: f(x) / def g() -> Nat: app(~(y => Nat.add(y, y)), 1n)",
        "x (consumed more than once)\nLocation: app~0",
    ),
    "pasted-twice-in-base": (
        "def g(xs: List<U32>) -> List<U32>: §List.map(~U32, ~U32, ~(x => (x * x : U32)), xs)",
        "consumed more than once",
    ),
    "opaque-parameter": ("def f(~A: Type) -> A: §1", "- expected : A\n- observed : U32"),
    "endless-instances": (
        "def f(~g: Nat -> Nat, n: Nat) -> Nat: match n: /   case 0n: g(0n)"
        " /   case 1n+p: §f(~(y => 1n+g(y)), p) / def h() -> Nat: f(~Nat.double, 2n)",
        "a template that stops instantiating itself (64 levels at most)",
    ),
}

UNSUPPORTED = {
    "numbers-and-bits": (
        "def f(n: U32) -> U32: §match n: /   case 0: 0 /   case U32{bits}: 1",
        "a match on both",
    ),
    "io-as-a-function": ("def f() -> IO(U32): §R => k => k(1)", "IO.OP"),
    "hub": ("import §json@1.0.0.0/json.bend as J", "hub imports"),
    "foreign": ('def f() -> IO(U32): §import "./f.c"', "foreign defs"),
    "sockets": ('def f() -> U32: x = §TCP.connect("a", 1); 0', "network effects (TCP.connect)"),
    "image-pattern": ("def f(n: U32) -> U32: match n: case §Pix{c}: c", "window and audio effects (Pix)"),
    "shared-arrays": ("def f() -> U32: §Array.fork", "shared arrays (Array.fork)"),
}

REJECTED = SYNTAX | USES_AND_KINDS | TERMINATION | MATCHES | INFERENCE_AND_TEMPLATES


def diagnose(marked, directory):
    """The outcome of checking a source, and the line that its diagnostic must give the place in."""
    lines = ["import Base", *marked.split(" / ")]
    (number,) = [number for number, line in enumerate(lines, 1) if "§" in line]
    path = write(directory, "\n".join(lines).replace("§", ""), base=False)
    return bendlet(path, "--check-only"), f"At: {path}:{number}:{lines[number - 1].index('§') + 1}"


@pytest.mark.parametrize("name", REJECTED)
def test_rejects(name, tmp_path):
    source, text = REJECTED[name]
    outcome, place = diagnose(source, tmp_path)
    assert (outcome.status, outcome.stdout) == (1, "")
    assert outcome.stderr.startswith("SOME PROOFS FAIL\nError:")
    assert text in outcome.stderr
    assert place in outcome.stderr.splitlines()


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_names_what_it_does_not_support(name, tmp_path):
    source, feature = UNSUPPORTED[name]
    outcome, place = diagnose(source, tmp_path)
    assert outcome.status == 3
    assert outcome.stderr.startswith(f"bendlet: unsupported: {feature}")
    assert place in outcome.stderr.splitlines()


def test_a_diagnostic_has_upstreams_shape_and_a_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "def f(count: U32, n: Nat) -> Nat:\n\tNat.add(n, count)\n# the end\n")
    assert bendlet("main.bend").stderr.splitlines() == [
        "SOME PROOFS FAIL",
        "Error:",
        "- expected : Nat",
        "- observed : U32",
        "Context:",
        "- count : U32",
        "- n     : Nat",
        "Location: f",
        "2 | def f(count: U32, n: Nat) -> Nat:",
        "3>| \tNat.add(n, count)",
        "  | \t           ^^^^^",
        "4 | # the end",
        "At: main.bend:3:13",
    ]


@pytest.mark.parametrize(
    ("imports", "library", "text"),
    [
        ("import ./none.bend as L", "", "no such file: none.bend"),
        ("import ./lib.bend", "", "an import ('import Base', or 'import <path> as <Name>')"),
        ("import ./lib.c as L", "", "an import of a .bend file"),
        ("import ./lib.v2.bend as L", "", "an import path of plain names"),
        ("import ./lib.bend as L\nimport ./lib.bend as L", "", "a fresh alias (L names an earlier import)"),
        ("import ./lib.bend as L", "import ./main.bend as M", "an import cycle through main.bend"),
        ("import ./lib.bend as L\ndef L.g() -> U32: 1", "", "L is an import's alias"),
        (
            "import ./lib.bend as U32\ndef g() -> U32: U32.inc(1)",
            "def inc() -> U32: 1",
            "the alias U32 shadows",
        ),
        ("import ./lib.bend as L\ndef g() -> U32: one()", "def one() -> U32: 1", "a defined name"),
        ("import ./lib.bend as L", "def Some(x: U32) -> Maybe<U32>: Some{x}", "a declared constructor"),
        ("import ./lib.bend as L", "def Set() -> U32: 1", "duplicate declaration: Set"),
        ("import ./lib.bend as L", "def unused() -> U32: 1n", "At: lib.bend:2:22"),
    ],
)
def test_rejects_bad_imports(imports, library, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, library, "lib.bend")
    write(tmp_path, imports)
    outcome = bendlet("main.bend", "--check-only")
    assert outcome.status == 1
    assert text in outcome.stderr
