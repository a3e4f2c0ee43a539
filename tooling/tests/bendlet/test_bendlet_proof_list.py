"""The list of proofs that `BENDLET_PROOFS` asks for."""

import pytest

from bendlet import cli

SOURCE = """\
import Base
import ./laws.bend as Laws

def Claim() -> Type:
  {1n == 1n : Nat}

def named() -> Claim():
  {==}

def Laws.same(n):
  {==}

def IfTrue(b: Bool) -> Type:
  match b:
    case True{}: Unit
    case False{}: Empty

def denial() -> {True{} != False{} : Bool}:
  e =>
    %e : IfTrue(_)
    Unit{}

def witness() -> Exists(Nat, n => {n == 1n : Nat}):
  (1n, {==})

def none() -> Maybe<&1, {0n == 1n : Nat}>:
  None{}

def other_side() -> Or({0n == 1n : Nat}, Unit):
  Inr{Unit{}}

def assumes(e: {0n == 1n : Nat}) -> Nat:
  0n
"""
LAWS = "import Base\n\nlaw same:\n  for n: Nat\n  {n == n : Nat}\n\ndef own() -> {0n == 0n : Nat}:\n  {==}\n"


@pytest.fixture
def proofs(tmp_path, monkeypatch):
    (tmp_path / "a.bend").write_text(SOURCE)
    (tmp_path / "laws.bend").write_text(LAWS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENDLET_PROOFS", "proofs")
    return tmp_path / "proofs"


def test_it_names_the_files_own_proofs_and_leaves_the_verdict_alone(proofs, capsys):
    assert cli.main(["./a.bend", "--check-only"]) == 0
    assert proofs.read_text().split() == ["laws.same", "named", "denial", "witness"]
    assert capsys.readouterr() == ("ALL PROOFS CHECK\nUse --verdict for mathematical validity.\n", "")


def test_it_is_empty_where_an_import_is_unsafe(proofs):
    proofs.with_name("laws.bend").write_text(LAWS + "\n@unsafe\ndef spin(n: U32) -> U32:\n  spin(n)\n")
    assert cli.main(["a.bend", "--check-only"]) == 1
    assert proofs.read_text() == ""


def test_it_is_never_written_over_a_source(proofs, monkeypatch):
    monkeypatch.setenv("BENDLET_PROOFS", "laws.bend")
    assert cli.main(["a.bend", "--check-only"]) == 1
    assert proofs.with_name("laws.bend").read_text() == LAWS
