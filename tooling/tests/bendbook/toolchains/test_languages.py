"""Python, C++ and Rust, and a toolchain from another package."""

import os
import re
import subprocess
import zipfile

import pytest
from book_kit import REPOSITORY

from bendbook.model.settings import Options
from bendbook.toolchains.registry import Toolchains

PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'

# The main program first. The last file holds the 7 that it prints.
PROGRAMS = {
    "python": {
        "p/main.py": "from pkg.sub import seven as s\nprint(s)\n",
        "p/pkg/__init__.py": "",
        "p/pkg/sub/__init__.py": "from ..deep import *\n",
        "p/pkg/deep.py": "def f():\n    import far\n    return far.n\nseven = f()\n",
        "p/far.py": "n = 7\n",
    },
    "cpp": {
        "p/main.cpp": '#include <cstdio>\n#include "a.hpp"\nint k=1\'000; int main() { printf("%d", n); }',
        "p/a.hpp": '#include "in/b.h"\n',
        "p/in/b.h": "constexpr auto n = 7;\n",
    },
    "rust": {
        "p/main.rs": 'mod a;\nfn main() { println!("{}", a::b::c::N); }\n',
        "p/a.rs": "pub mod b { pub mod c; }\n",
        "p/a/b/c.rs": '#[path = "odd.rs"]\nmod d;\npub use d::N;\n',
        "p/a/b/odd.rs": 'pub const N: &str = include_str!("n.txt");\n',
        "p/a/b/n.txt": "7",
    },
    "cargo": {
        "p/src/main.rs": 'fn main() { println!("{}", p::get()); }\n',
        "p/Cargo.toml": PACKAGE.format("p") + '[dependencies]\nq = { path = "../q" }\n[[test]]\nname = "t"\n',
        "p/src/lib.rs": "pub fn get() -> u32 { q::n::N }\n",
        "q/Cargo.toml": PACKAGE.format("q"),
        "q/src/lib.rs": "pub mod n;\n",
        "q/src/n.rs": "pub const N: u32 = 7;\n",
    },
}
NEEDS = {"python": "python3", "cpp": "c++", "rust": "rustc", "cargo": "cargo"}


@pytest.fixture
def book(book):
    book.configure(languages=["python", "cpp", "rust"])
    return book


def lay_out(book, kind):
    for name, text in (PROGRAMS[kind] | {"p/tests/t.rs": "broken"}).items():
        book.write(f"code/{name}", text)
    return list(PROGRAMS[kind])


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=pytest.mark.needs(NEEDS[kind])) for kind in PROGRAMS]
)
def test_imports_are_followed_into_badges_downloads_and_the_cache(book, kind):
    main, *others = lay_out(book, kind)
    quoted = [name for name in reversed(others) if PROGRAMS[kind][name]]
    book.chapter("".join(f'{{{{ quote("{name}") }}}}\n\n' for name in [*quoted, main]))
    *badges, own = (badge.text for badge in book.published().select(".bb-badge"))
    assert own.startswith("verified on cpu with") and badges == [f"used by {main}"] * len(quoted)
    (archive,) = (book.root / "site/bendbook/download").iterdir()
    zipfile.ZipFile(archive).extractall(book.root / "got")
    (folder,) = (book.root / "got").iterdir()
    book.run("verify", folder).ok()
    assert subprocess.run(["sh", folder / "run.sh"], capture_output=True, text=True).stdout.strip() == "7"
    book.edit(f"code/{others[-1]}", "7", "8")
    book.run("check").fails("expected 7, found 8")


@pytest.mark.needs("cargo")
def test_a_cargo_project_by_its_folder_and_its_other_targets(book):
    lay_out(book, "cargo")
    book.write("code/p/src/bin/two.rs", 'fn main() { println!("2"); }\n')
    book.write("code/p/examples/three.rs", 'fn main() { println!("3"); }\n')
    book.write("code/p/src/loose.rs", "pub fn f() {}\n")
    book.manifest("""
        [p]
        source = "p"
        inputs = ["p/Cargo.toml"]
        expect = "7"
        [two]
        source = "p/src/bin/two.rs"
        expect = "2"
        [three]
        source = "p/examples/three.rs"
        expect = "3"
        [lib]
        source = "q/src/n.rs"
        [bad]
        extends = "p"
        replace = { "q/src/n.rs" = { "7" = "true" } }
        fails = "mismatched types"
    """)
    book.run("check").ok()
    book.chapter('{{ quote("p/src/loose.rs") }}')
    book.run("check").fails("index.md:3: `p/src/loose.rs` is no part of the package `p/Cargo.toml`")


def test_a_language_that_is_off_is_only_quoted(book):
    book.configure()
    book.write("code/a.py", "raise SystemExit(1)\n")
    book.chapter('{{ quote("a.py") }}')
    assert book.published().one(".bb-badge").text == "quoted, not run"
    book.chapter('{{ output("a.py") }}')
    book.run("check").fails("index.md:3: ", "add `python` to the option `languages`")


def test_python_modules_that_import_each_other_and_a_syntax_error(book):
    book.write("code/a.py", "import b\nprint(1)\n")
    book.write("code/b.py", "def f():\n    import a\n")
    book.write("code/c.py", "print(\n")
    book.manifest('[c]\nsource = "c.py"\nfails = "SyntaxError"')
    book.chapter('{{ quote("a.py") }} {{ quote("b.py") }}')
    book.run("accept").ok()
    assert set(book.results()) == {("a.py", "cpu"), ("c", "check")}


SOURCES = {
    "a.py": """\
#!/usr/bin/env python3
LIMIT = 3

# Doubles.
@cache
@other(1)
async def twice(n):
    return 2 * n

class Shelf:
    @property
    def count(self): ...
    def twice(self): ...
class Box:
    def size(self): ...
class Bag:
    def size(self): ...
def broken(:
""",
    "a.cpp": """\
namespace shop {
// A stack.
template <typename T>
class Stack {
 public:
  Stack() : n{1} {}
  [[nodiscard]] int size() const { return n; }
  void push(T);
  int n;
};
template <typename T>
void Stack<T>::push(T) {}
}
using Id = int;
int add(int a) { return a; }
bool operator<(A a, A b) { return true; }
int add(int a, int b) { return a + b; }
""",
    "a.rs": """\
//! The crate.
use std::fmt;
/// A shelf.
#[derive(Debug)]
// Between.
#[repr(C)]
pub struct Shelf<T>(T);
impl<T> Shelf<T> {
    #[inline]
    fn count(&self) -> u32 { 3 }
}
impl<T> fmt::Display for Shelf<T> {}
macro_rules! m { () => {} }
mod inner { pub const N: u32 = 1; }
""",
}


LINES = {
    "a.py": {
        "LIMIT": "2",
        "twice": "4-8",
        "Shelf": "10-13",
        "count": "11-12",
        "Shelf.twice": "13",
        "size": "",
    },
    "a.cpp": {
        "shop": "1-13",
        "Stack": "2-10",
        "size": "7",
        "Stack::push": "11-12",
        "Id": "14",
        "add": "15,17",
        "operator<": "16",
    },
    "a.rs": {
        "Shelf": "3-7",
        "impl Shelf": "8-11",
        "Shelf::count": "9-10",
        "impl Display for Shelf": "12",
        "m": "13",
        "N": "14",
    },
}


@pytest.mark.parametrize(("source", "wanted"), LINES.items())
def test_symbols_take_their_decorators_attributes_and_comments(source, wanted):
    found = Toolchains(Options()).definitions_in(source, SOURCES[source])
    for name, lines in wanted.items():
        ends = (sorted({part[0], part[-1]}) for part in found.get(name, []))
        assert ",".join("-".join(map(str, pair)) for pair in ends) == lines, name


@pytest.mark.needs("awk")
def test_the_manuals_third_party_toolchain_works(book, tmp_path):
    manual = (REPOSITORY / "docs/pages/reference/languages.md").read_text()
    (module,) = re.findall(r"^```python\n(from bendbook.*?)^```", manual, re.M | re.S)
    (tmp_path / "bendbook_awk.py").write_text(module)
    (info := tmp_path / "bendbook_awk-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: bendbook-awk\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[bendbook.toolchains]\nawk = bendbook_awk:Awk\nodd = bendbook_awk:Awk\n"
    )
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    book.configure(languages=["awk"])
    book.chapter('<!-- bendbook: example("a", expect="42") -->\n```awk\nBEGIN { print 6 * 7 }\n```')
    book.spawn("mkdocs", "build", "--strict", env=env).ok()
    assert book.page().one(".bb-badge").text.startswith("verified on cpu with ")
    book.edit("chapters/index.md", "6 * 7", "6 * 8")
    book.spawn("bendbook", "check", env=env).fails("expected 42, found 48")
    book.configure(languages=["odd"])
    book.spawn("bendbook", "check", env=env).fails("whose `name` is `odd`")
