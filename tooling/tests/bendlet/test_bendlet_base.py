"""Base has three accounts of its arithmetic, and two of its lists and strings. They have to agree."""

import random
import re

import pytest
from bendlet_harness import bendlet, build_text, run, seeds, write

from bendlet import compiler
from bendlet.check import arithmetic, evaluate
from bendlet.resolve.base import DIRECTORY, read_omitted
from bendlet.resolve.program import BASE_PRIVATE


def base(directory):
    checker = compiler.check_file(write(directory, ""))
    return checker, checker.program.base


def test_all_of_base_checks_and_so_do_its_equations(tmp_path):
    checker, library = base(tmp_path)
    for name in library.places:
        declared = checker.program.find(name)
        if not checker.program.definition(name):
            checker.check_datatype(declared)
            continue
        checker.term_checker(name, declared.unsafe).type(declared.type)
        checker.check_def(declared)
        if equations := library.equations(name):
            checker.check_def(equations)
    assert len(checker.checked) > 400


def test_no_name_is_both_there_and_omitted(tmp_path):
    _, library = base(tmp_path)
    names, constructors = read_omitted()
    assert not names.keys() & library.places.keys() and not constructors.keys() & library.datatype_of.keys()


def sample(type_, chance):
    def several(of):
        return "[" + ", ".join(sample(of, chance) for _ in range(chance.randrange(4))) + "]"

    return {
        "Nat": lambda: f"{chance.randrange(5)}n",
        "U32": lambda: str(chance.choice([0, 1, 7, 2**31, 2**32 - 1, chance.getrandbits(32)])),
        "Bool": lambda: chance.choice(["True{}", "False{}"]),
        "Cmp": lambda: chance.choice(["LT{}", "EQ{}", "GT{}"]),
        "Char": lambda: chance.choice(["'a'", "'é'", "'Z'", "' '", "'7'"]),
        "String": lambda: chance.choice(['""', '"a"', '" Ba\\na "', '"bé c"']),
        "Quant": lambda: "&2",
        "Kind": lambda: "Nat",
        "List<a, A>": lambda: several("Nat"),
        "List<a, List<a, A>>": lambda: several("List<a, A>"),
        "+List<Char>": lambda: several("Char"),
        "+List<String>": lambda: several("String"),
        "Array<T>": lambda: f"ANode{{ALeaf{{{sample('Nat', chance)}}}, ALeaf{{9n}}}}",
    }[type_]()


SAME_AS = {"A": "Nat", "T": "Nat", "List<b, B>": "List<a, A>", "": "Quant", "Data": "Kind", "Type": "Kind"}
SAME_AS |= {"Kind(a)": "Kind", "Kind(b)": "Kind"}
WRITTEN_OUT = [
    ("List<Nat>", "List.map(~Nat, ~Nat, ~Nat.double, [1n, 2n])"),
    ("Bool", "List.any(~&1, ~Nat, ~(n => Nat.is_lt(n, 3n)), [4n, 1n])"),
    ("Bool", "List.all(~&1, ~Nat, ~(n => Nat.is_lt(n, 3n)), [1n, 4n])"),
    ("Bool", "List.contains(~Nat, ~Nat.is_lt, [4n, 5n], 3n)"),
    ("Maybe<&2, Nat>", "List.find(~Nat, ~(n => Nat.is_lt(n, 3n)), [4n, 2n, 1n])"),
    ("+List<Nat>", "List.sort(~Nat, ~Nat.is_le, [4n, 1n, 2n])"),
    ("String", "List.show(~&1, ~Nat, ~Nat.show, [4n, 1n])"),
    ("List<Nat>", "Array.to_list(~Nat, Array.map(~Nat, ~Nat, ~Nat.double, ANode{ALeaf{1n}, ALeaf{2n}}))"),
    ("+List<Nat>", "List.filter(~Nat, ~(n => Nat.is_lt(n, 3n)), [4n, 1n, 2n])"),
    ("Nat", "List.foldl(~&1, ~Nat, ~Nat, ~Nat.sub, [1n, 2n], 9n)"),
    ("Nat", "List.foldr(~&1, ~Nat, ~Nat, ~Nat.sub, [9n, 5n], 1n)"),
]


def calls(directory, chance):
    """A call of each def that has both a compiled form and equations, with its type."""
    checker, library = base(directory)
    for name, place in library.equation_places.items():
        declared = checker.program.definition(name)
        if place == library.places[name] or declared.template_count or name.startswith(("F32", BASE_PRIVATE)):
            continue
        type_, arguments = declared.type, []
        for _ in declared.parameters:
            written = "" if type_.domain.span is type_.binder.span else type_.domain.span.text
            arguments.append(sample(SAME_AS.get(written, written), chance))
            type_ = type_.codomain
        if name.endswith("_hi"):  # the equations count to 2^32 in unary; the next test has these
            continue
        if name in ("U32.to_nat", "Array.new"):  # the equations count in unary
            arguments[name == "Array.new"] = "37" if name == "U32.to_nat" else "2n"
        result = re.sub(r"\b[ab]\b", "&2", re.sub(r"\b[ABT]\b", "Nat", type_.span.text))
        yield result, f"{name}({', '.join(arguments)})"
    yield from WRITTEN_OUT


@pytest.mark.parametrize("seed", seeds(3))
def test_the_equations_give_what_the_compiled_forms_give(seed, tmp_path, monkeypatch):
    types, terms = zip(*calls(tmp_path, random.Random(seed)), strict=True)
    assert len(terms) > 80
    fields = ", ".join(f"f{place}: {type_}" for place, type_ in enumerate(types))
    text = f"type All is Type:\n  All{{{fields}}}\ndef main() -> All: All{{{', '.join(terms)}}}\n"
    compiled = run(build_text(tmp_path, text)).stdout

    def in_the_checker():
        return compiler.with_deep_stack(
            lambda: compiler.normal_form(compiler.check_file(tmp_path / "main.bend"))
        )

    assert in_the_checker() + "\n" == compiled
    monkeypatch.setattr(evaluate, "NATIVE", {})
    assert in_the_checker() + "\n" == compiled


@pytest.mark.parametrize("seed", seeds(1))
def test_wide_products_are_pythons(seed, tmp_path):
    chance, terms, wanted = random.Random(seed), [], []
    for _ in range(8):
        words = [chance.choice([0, 1, 2**32 - 1, chance.getrandbits(32)]) for _ in range(8)]
        a, b, c, d = (low + (high << 32) for low, high in zip(words[::2], words[1::2], strict=True))
        terms += [f"U32.mac64({place}, {str(words)[1:-1]})" for place in range(5)]
        wanted += [(a * b + c + d) >> 32 * place & 2**32 - 1 for place in range(5)]
        a, b, c, d = words[:4]
        terms += [f"U32.mul_hi({a}, {b})", f"U32.add_hi({a}, {b})", f"U32.mac_hi({a}, {b}, {c}, {d})"]
        wanted += [a * b >> 32, (a + b) >> 32, (a * b + c + d) >> 32]
    assert run(build_text(tmp_path, f"def main() -> List<U32>: [{', '.join(terms)}]")).stdout == f"{wanted}\n"
    law = f"def same() -> {{[{', '.join(terms)}] == {wanted} : List<U32>}}: {{==}}"
    assert bendlet(write(tmp_path, law)).status == 0


def test_division_in_the_checker_is_the_compiled_one(tmp_path):
    pairs = [(7, 2), (7, 0), (2**32 - 1, 10)]
    terms = [f"U32.{name}({a}, {b})" for name in ("div", "mod") for a, b in pairs]
    printed = run(build_text(tmp_path, f"def main() -> List<U32>: [{', '.join(terms)}]")).stdout.strip()
    law = f"def same() -> {{[{', '.join(terms)}] == {printed} : List<U32>}}: {{==}}"
    assert bendlet(write(tmp_path, law)).status == 0
    written = "".join(path.read_text() for path in DIRECTORY.glob("equations/*.bend"))
    assert {name for name in arithmetic.NATIVE if f"def {name}(" not in written} == {"U32.div", "U32.mod"}
