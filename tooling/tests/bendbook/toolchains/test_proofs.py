"""A badge says "proved" only where the checker reported a proof in the file, and nothing unsafe."""

import pytest
from book_kit import put_on_path
from test_fake_upstream import install_fake_bend

PROOF = "\ndef sum() -> {Nat.add(1n, 1n) == 2n : Nat}:\n  {==}\n"
MAIN = "\ndef main() -> Nat:\n  2n\n#|2n\n"
SPIN = "\n@unsafe\ndef spin(u: Unit) -> {0n == 1n : Nat}:\n  spin(u)\n"
VERDICT = "Error: 1 def relies on unsafe or foreign code"


def badge_of(book, text, library=""):
    book.write("code/lib.bend", "import Base\n" + library)
    book.write("code/a.bend", "import Base\nimport ./lib.bend as Lib\n" + text)
    book.chapter('{{ quote("a.bend") }}')
    book.build().ok()
    return book.page().select(".bb-badge")[0].text


@pytest.mark.parametrize(
    ("text", "library"),
    [
        ("\ndef ZeroIsOne() -> Type:\n  {0n == 1n : Nat}\n", ""),
        ("\ndef quotes() -> List<Char>:\n  [''','\"']\n" + SPIN + "\ndef q() -> Char:\n  '\"'\n" + PROOF, ""),
        (PROOF + MAIN, SPIN),
        (MAIN, PROOF),
    ],
    ids=["only stated", "unsafe between quotation marks", "unsafe import", "another file's proof"],
)
def test_what_the_checker_did_not_prove_is_not_called_proved(book, text, library):
    assert "proved" not in badge_of(book, text, library)


def test_a_proof_stays_proved_when_it_comes_from_the_cache(book):
    for _ in range(2):
        assert badge_of(book, PROOF + MAIN).startswith("proved, and verified")


@pytest.mark.parametrize(
    ("library", "message"),
    [
        (f"\ndef wrong() -> {{0n == 1n : Nat}}:\n  {{==}}  # {VERDICT}\n", "expected"),
        (f"\ndef hole() -> {{0n == 1n : Nat}}:\n  ?TODO  # {VERDICT}\n", "1 TODO found"),
        (f'\ndef foreign() -> IO(Unit):\n  import "./x.c"  # {VERDICT}\n', "foreign defs"),
    ],
    ids=["false", "hole", "foreign"],
)
def test_a_diagnostic_that_echoes_the_unsafe_verdict_still_fails(book, library, message):
    book.write("code/lib.bend", "import Base\n" + library)
    book.write("code/a.bend", "import Base\nimport ./lib.bend as Lib\n" + PROOF)
    book.chapter('{{ quote("a.bend") }}')
    book.run("check").fails(message)


def test_upstreams_verdict_does_not_show_that_there_is_a_proof(book, tmp_path, monkeypatch):
    put_on_path(monkeypatch, install_fake_bend(tmp_path / "bin", "2.0.40"))
    book.configure(bend="upstream")
    assert badge_of(book, PROOF).startswith("checked by bend 2.0.40")
