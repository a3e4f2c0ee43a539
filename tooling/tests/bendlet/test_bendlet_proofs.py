"""Laws and proofs: true ones check, and nothing false, open or unchecked does."""

import itertools
import random
import re
from pathlib import Path

import pytest
from bendlet_harness import Outcome, bendlet, build_text, run, seeds, write

PROOFS = sorted((Path(__file__).parent / "proofs").glob("*.bend"))
CHECKS = Outcome(0, "ALL PROOFS CHECK\nUse --verdict for mathematical validity.\n", "")
LAW = re.compile(r"^law (\w+):\n((?:  for .*\n)*)  \{(.*) == (.*) : (.*)\}$", re.M)
SAMPLES = {
    "Nat": ["0n", "1n", "2n", "5n"],
    "Bool": ["True{}", "False{}"],
    "U32": ["0", "9", "4294967295"],
    "String": ['""', '"ab"'],
    "+List<Nat>": ["[]", "[4n]", "[1n, 2n, 3n]"],
    "Nat -> Nat": ["~Nat.double", "~(n => 1n+n)", "~(_ => 0n)"],
    "Tree": ["Leaf{3n}", "Fork{Leaf{1n}, Fork{Leaf{2n}, Leaf{4n}}}"],
}
SWAPS = [
    ["0n", "1n", "2n"],
    ["True{}", "False{}"],
    ["Nat.add", "Nat.sub", "Nat.mul", "Nat.min"],
    ["Bool.and", "Bool.or", "Bool.xor"],
    ["left", "right"],
    ["front", "back", "more"],
    ["xs", "ys", "zs", "[]"],
    ["n", "m", "less"],
    ["a", "b", "c", "sum"],
    ["p", "q"],
    ["flip", "count", "mirror"],
]


def check(directory, text):
    return bendlet(write(directory, text), "--check-only")


@pytest.mark.parametrize("source", PROOFS, ids=lambda path: path.stem)
def test_the_proofs_check(source):
    assert bendlet(source, "--check-only") == CHECKS


def test_there_are_forty_of_them():
    assert sum(len(re.findall(r"^law ", source.read_text(), re.M)) for source in PROOFS) >= 40


def laws_hold_when_compiled(directory, program, laws):
    """Both sides of each law, on small inputs, as the C compiler works them out."""
    defs, types, sides = [], [], ([], [])
    for name, clauses, *terms, type_ in LAW.findall(laws):
        variables = re.findall(r"for [-+~]?(\w+): (.*)", clauses)
        parameters = ", ".join(f"{'~' if '->' in of else '+'}{variable}: {of}" for variable, of in variables)
        inputs = list(itertools.product(*(SAMPLES[of] for _, of in variables)))
        types.append(f"List<&1, {type_}>")
        for side, term in enumerate(terms):
            defs.append(f"def side{side}_{name}({parameters}) -> {type_}: {term}\n")
            sides[side].append(
                "[" + ", ".join(f"side{side}_{name}({', '.join(each)})" for each in inputs) + "]"
            )
    both = ", ".join(f"({', '.join([*side, 'Unit{}'])})" for side in sides)
    main = f"def main() -> List<&1, {' & '.join(types)} & Unit>: [{both}]\n"
    printed = run(build_text(directory, program.removeprefix("import Base") + "".join(defs) + main)).stdout
    left, right = re.fullmatch(r"\[(.*Unit\{\}\)), (.*)\]\n", printed).groups()
    return left == right


def test_compiling_both_sides_would_notice_a_false_law(tmp_path):
    law = "law l:\n  for n: Nat\n  {{Nat.sub(n, {}) == n : Nat}}\n"
    assert laws_hold_when_compiled(tmp_path, "", law.format("0n"))
    assert not laws_hold_when_compiled(tmp_path, "", law.format("1n"))


def mutant(text, chance):
    """One word of a law or of an implementation changed. Half the time it changes in its proof too."""
    proofs = [found.span() for found in re.finditer(r"^def \w+\([\w, ]*\):.*(?:\n .*)*", text, re.M)]
    words = [
        (word, group)
        for word in re.finditer(r"[\w.]+(?:\{\})?|\[\]", text)
        for group in SWAPS
        if word[0] in group and not any(start <= word.start() < end for start, end in proofs)
    ]
    word, group = chance.choice(words)
    other = chance.choice([each for each in group if each != word[0]])
    if chance.random() < 0.5:
        return text[: word.start()] + other + text[word.end() :]
    end = text.find("\n\n", word.start()) % (len(text) + 1)
    return (
        text[: word.start()]
        + re.sub(rf"(?<![\w.]){re.escape(word[0])}(?!\w)", other, text[word.start() : end])
        + text[end:]
    )


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("name", ["arithmetic", "truth", "lists", "trees", "templates"])
def test_a_mutant_that_checks_is_still_true(name, seed, tmp_path):
    chance, rejected = random.Random(seed), 0
    original = (PROOFS[0].parent / f"{name}.bend").read_text()
    for _ in range(25):
        text = mutant(original, chance)
        outcome = bendlet(write(tmp_path, text, base=False), "--check-only")
        assert outcome.status in (0, 1, 3), outcome.stderr
        rejected += outcome.status == 1
        if outcome.status == 0:
            assert laws_hold_when_compiled(tmp_path, text, text), text
    assert rejected >= 15


@pytest.mark.parametrize("seed", seeds(2))
def test_no_law_of_a_template_is_its_own_premise(seed, tmp_path):
    """Each law, true or not, is given a proof that hands it back to itself through some templates."""
    chance, original = random.Random(seed), (PROOFS[0].parent / "templates.bend").read_text()
    helpers = original.partition("law ")[0] + (
        "def passed(~T: Type, ~evidence: T) -> T: given(~T, ~evidence)\n"
        "def called(~T: Type, ~make: Unit -> T) -> T: make(Unit{})\n"
        "def unerased(~T: Type, evidence: T) -> T: evidence\n"
    )
    ways = ["given(~{}, ~{})", "passed(~{}, ~{})", "called(~{}, ~(_ => {}))", "unerased(~{}, {})"]
    for law in LAW.finditer(original.replace("2n", f"{chance.randrange(3)}n")):
        names = re.findall(r"for [-+]?(~?\w+):", law[2])
        claim, proof = law[0].splitlines()[-1].strip(), f"{law[1]}({', '.join(names)})"
        for way in [ways[0], *chance.choices(ways, k=chance.randrange(3))]:
            proof = way.format(claim, proof)
        text = f"{helpers}{law[0]}\ndef {law[1]}({', '.join(names).replace('~', '')}): {proof}\n"
        outcome = bendlet(write(tmp_path, text, base=False), "--check-only")
        assert outcome.status == 1 and "a decreasing self-call" in outcome.stderr, text


FALSE = "{0n == 1n : Nat}"
CHEATS = {
    "circular": (f"def cheat() -> {FALSE}: cheat()", "a decreasing self-call"),
    "circular-in-a-rewrite": (
        f"def cheat(n: Nat) -> {FALSE}:\n  %cheat(n) : {{0n == _ : Nat}}\n  {{==}}",
        "a decreasing self-call",
    ),
    "descends-on-an-erased-number": (
        f"def cheat(-n: Nat) -> {FALSE}:\n  match n:\n    case 0n: ?TODO\n    case 1n+k: cheat(k)",
        "a live scrutinee",
    ),
    "through-a-later-law": (
        f"law one: {FALSE}\ndef other() -> {FALSE}: one()\ndef one(): other()",
        "a filled definition",
    ),
    "erased-evidence": (f"def cheat(-e: {FALSE}) -> {FALSE}: e", "- expected : -e"),
    "erased-let": (f"law one: {FALSE}\ndef cheat() -> {FALSE}:\n  -e = one()\n  e", "- expected : -e"),
    "erased-field": (
        "type Box is Data:\n  Box{-e: Empty}\ndef cheat(box: Box) -> Empty:\n  Box{e} = box\n  e",
        "- expected : -e",
    ),
    "erased-emptiness": (
        f"def cheat(-e: Empty, b: Bool) -> {FALSE}:\n  match b:",
        "cases for False, True",
    ),
    "curry": (
        "type Bad is Type:\n  Bad{run: Bad -> Empty}\n"
        "def twice(bad: Bad) -> Empty:\n  Bad{run} = bad\n  run(Bad{run})",
        "consumed more than once",
    ),
    "curry-with-a-plus": (
        "type Bad is Type:\n  Bad{run: Bad -> Empty}\n"
        "def twice(bad: Bad) -> Empty:\n  Bad{+run} = bad\n  run(Bad{run})",
        "its type must be Data",
    ),
    "function-behind-an-alias": ("def Sly() -> Data: Empty -> Empty", "- expected : Data"),
    "template-argument": (
        f"def use(~e: {FALSE}) -> {FALSE}: e\ndef cheat() -> {FALSE}: use(~cheat())",
        "a filled definition",
    ),
    "erased-evidence-for-a-template": (
        f"def use(~e: {FALSE}) -> {FALSE}: e\ndef cheat(~n: Nat, -e: {FALSE}) -> {FALSE}: use(~e)",
        "- expected : -e",
    ),
    "a-template-that-gets-its-argument-later": (
        f"def use(~e: {FALSE}) -> {FALSE}: e\ndef cheat(~n: Nat) -> {FALSE}: later = use; later(cheat(~n))",
        "a template applied to all its ~ arguments",
    ),
    "a-function-copied-by-a-template": (
        "def two(~f: Nat -> Nat) -> Nat: f(f(0n))\ndef cheat(~n: Nat, g: Nat -> Nat) -> Nat: two(~g)",
        "consumed more than once",
    ),
    "a-templates-own-argument": (
        f"def cheat(~e: Maybe<{FALSE}>, n: Nat) -> Nat:\n  match n:\n    case 0n: 0n\n"
        "    case 1n+k: cheat(~Some{later()}, k)\n"
        f"def later() -> {FALSE}: ?TODO",
        "a filled definition",
    ),
    "searches-do-not-commute": (
        "def cheat(-xs: +List<Bool>) -> {List.any(~&2, ~Bool, ~Bool.not, xs) == False{} : Bool}: {==}",
        "- observed : False{}",
    ),
    "another-arm's-knowledge": (
        "def cheat(b: Bool) -> {b == True{} : Bool}:\n  match b:\n    case True{}: {==}\n    case _: {==}",
        "- observed : True{}",
    ),
    "wrong-motive": (
        f"def cheat(e: {{0n == 0n : Nat}}) -> {FALSE}:\n  %e : {{0n == _ : Nat}}\n  {{==}}",
        "- observed : {0n == 0n : Nat}",
    ),
    "floats-stay-stuck": ("def cheat() -> {F32.add(1.0, 1.0) == 2.0 : F32}: {==}", "F32.add(1.0, 1.0)"),
    "printed-floats": ("def cheat() -> {F32.show(1.0) == F32.show(2.0) : String}: {==}", "F32.show(2.0)"),
    "no-extensionality": (
        "def cheat() -> {n => Nat.add(n, 0n) == n => n : Nat -> Nat}: {==}",
        "n => Nat.add(n, 0n)",
    ),
    "a-hole": (f"def cheat() -> {FALSE}: ?TODO", "1 TODO found"),
    "a-hole-in-a-dead-row": (
        "def f(b: Bool) -> Nat:\n  match b:\n    case _: 0n\n    case _: ?TODO",
        "1 TODO",
    ),
    "unsafe": (f"@unsafe\ndef loop() -> {FALSE}: loop()\ndef cheat() -> {FALSE}: loop()", "loop, cheat"),
}


@pytest.mark.parametrize(("text", "said"), CHEATS.values(), ids=CHEATS)
def test_a_cheat_is_rejected(text, said, tmp_path):
    outcome = check(tmp_path, text)
    assert (outcome.status, outcome.stdout) == (1, "") and said in outcome.stderr


UNDECIDED = {
    "no-equations": ("def f(-x: U32) -> {U32.div(x, 1) == x : U32}: {==}", "unfolding Base's U32.div"),
    "actions": ('def f() -> {IO.print("a") == IO.print("b") : IO(Unit)}: {==}', "unfolding Base's IO.print"),
    "past-a-compiled-nat": ('def f() -> {Nat.show(Nat.pow(10n, 20n)) == "0" : String}: {==}', "Nat.show"),
    "a-huge-number": ("def f() -> {Nat.pow(9n, 99999999n) == 0n : Nat}: {==}", "4096 bits"),
    "left-over-numbers": (
        "def g(x: U32) -> Bool:\n  match x:\n    case 0: True{}\n    case _: True{}\n"
        "def f(x: U32) -> {g(x) == True{} : Bool}:\n  match x:\n    case 0: {==}\n    case _: {==}",
        "a match's literals leave over",
    ),
    "endless": (
        "@unsafe\ndef loop() -> Nat: loop()\ndef f() -> {loop() == 0n : Nat}: {==}",
        "steps of evaluation",
    ),
}


@pytest.mark.parametrize(("text", "said"), UNDECIDED.values(), ids=UNDECIDED)
def test_what_it_cannot_decide_is_unsupported(text, said, tmp_path, monkeypatch):
    monkeypatch.setattr("bendlet.limits.EVALUATION_STEPS", 50_000)
    outcome = check(tmp_path, text)
    assert outcome.status == 3 and said in outcome.stderr and "main.bend:" in outcome.stderr


def test_a_hole_shows_its_goal_and_what_is_in_scope(tmp_path):
    text = "def f(n: Nat, +m: Nat) -> {Nat.add(n, m) == m : Nat}:\n"
    text += "  match n:\n    case 1n+k: ?here\n    case 0n: {==}"
    assert check(tmp_path, text).stderr.splitlines()[2:8] == [
        "- expected : {1n+Nat.add(k, m) == m : Nat}",
        "- observed : ?here",
        "Context:",
        "- k : Nat",
        "- m : Nat",
        "Location: f",
    ]


def test_a_law_is_filled_from_the_file_that_imports_it(tmp_path):
    laws = write(tmp_path, "law same:\n  for -n: Nat\n  {Nat.add(0n, n) == n : Nat}\n", "LAWS.bend")
    assert "1 TODO found" in bendlet(laws).stderr
    assert bendlet(write(tmp_path, "import ./LAWS.bend as L\ndef L.same(n): {==}\n", "PROOF.bend")) == CHECKS
    evading = bendlet(write(tmp_path, "def other() -> Nat: 0n\n", "PROOF.bend"))
    assert evading == Outcome(1, "", "SOME PROOFS FAIL\nError: PROOF.bend must import ./LAWS.bend\n")


NORMAL_FORMS = {
    "Nat -> Nat: n => Nat.add(2n, n)": "n => 2n+n",
    "Nat -> Nat -> Nat: n => m => Nat.add(n, m)": "n => m => Nat.add(n, m)",
    "Bool -> U32: \\{True: U32.mul(6, 7); other => 0}": "\\{True: 42; (other => 0)}",
    "Type: @-A: Data -> List<A> & Word(1n)": "@-A:Data -> Sigma<&1, &1, List<&1, A>, _ => Word.Con<0n>>",
    "{2n == Nat.double(1n) : Nat}: {==}": "{==}",
    "Word(2n): Word.inc(2n, Word.zero(2n))": "WCon{True{}, WCon{False{}, WNil{}}}",
    'String -> String & F32: s => ("a\\n" ++ s, 0.1)': "s => (SCon{'a', SCon{'\\n', s}}, 0.1)",
    "Type & Array<U32>: (Nat, Array.set(U32, [7 : U32^2n], 6, 1))": "(Nat, [7, 7, 1, 7])",
}


@pytest.mark.parametrize(("main", "printed"), NORMAL_FORMS.items())
def test_a_main_that_cannot_be_compiled_is_printed_in_normal_form(main, printed, tmp_path):
    assert bendlet(write(tmp_path, f"def main() -> {main}")) == Outcome(0, printed + "\n", "")
