"""More outcomes than an output, output that varies, an example's surroundings, and how all that is shown."""

import subprocess
import zipfile

import pytest
from book_kit import article, c_printing, c_program, mdbook

FILES = {
    "forever.c": c_program("for (;;) pause();"),
    "aborts.c": c_program('fputs("no\\n", stderr); abort();'),
    "count.c": c_program('int n = 0; while (getchar() != EOF) n++; printf("%d\\n", n);'),
    "rows.txt": "abc",
    "env.c": c_program('printf("%s\\n", getenv("WORD")); fputs(getenv("N"), stderr);'),
    "address.c": c_program('printf("pid %d\\n", getpid());'),
    "order.c": c_program('puts(getpid() % 2 ? "a\\nb" : "b\\na");'),
    "plot.c": c_program(
        """fprintf(fopen("p.svg", "w"), "<svg xmlns='http://www.w3.org/2000/svg' id='%d'/>", getpid());"""
    ),
    "shell.c": c_program("{fragment}"),
}
MANIFEST = r"""
forever = { source = "forever.c", run = false }
aborts = { source = "aborts.c", exit = "SIGABRT", stderr = "no", expect = "" }
count = { source = "count.c", stdin_file = "rows.txt", expect = "3" }
env = { source = "env.c", env = { WORD = "a 'b", N = "{threads}" }, threads = [1], expect = "a 'b" }
address = { source = "address.c", filters = { 'pid \d+' = "pid N" }, expect = "pid N" }
order = { source = "order.c", unordered = true, expect = "b\na" }
plot = { source = "plot.c", outputs = ["p.svg"], varies = true, expect = "" }
"""
CHAPTER = """
{{ quote("forever") }} {{ output("aborts") }} {{ output("count") }} {{ output("env") }}
{{ output("address") }} {{ output("order") }} {{ image("plot", "p.svg") }}

<!-- bendbook: example("one", wrap="shell.c", expect="1") -->
```c
int n = 1; printf("%d\\n", n);
```

<!-- bendbook: example("two", continues="one", expect="2") -->
```c
printf("%d\\n", 2 * n);
```

<!-- bendbook: example("start", expect="") -->
```python
n = 5
```

<!-- bendbook: example("end", continues="start", expect="5") -->
```python
print(n)
```

<!-- bendbook: example("typed", inputs=["rows.txt"]) -->
```console
$ cat rows.txt
abc
```
"""
SAID = [
    "and not run",
    "it ends by SIGABRT",
    "verified on cpu:1",
    "output that varies is replaced by “pid N”",
    "its lines may come in any order",
    "the files that it writes vary, and are not compared",
    "it continues one",
    "its commands ran",
]


@pytest.fixture
def varied(book):
    book.configure(languages=["python"])
    for name, text in FILES.items():
        book.write(f"code/{name}", text)
    book.manifest(MANIFEST)
    book.chapter(CHAPTER)
    return book


def test_each_key_is_said_on_the_page_and_works_in_a_download(varied, tmp_path):
    varied.build("--strict").ok()
    assert [words for words in SAID if words not in varied.page().words] == []
    archives = sorted(varied.root.glob("site/bendbook/download/*.zip"))
    assert len(archives) == 11  # the two Python fences share one
    for archive in archives:
        zipfile.ZipFile(archive).extractall(tmp_path)
        done = subprocess.run(["sh", tmp_path / archive.stem / "run.sh"], capture_output=True, text=True)
        assert done.returncode == 0, archive.stem + done.stderr
    for name, file, old in [
        ("end", "start.py", "5"),
        ("typed", "rows.txt", "abc"),
        ("count", "rows.txt", "abc"),
    ]:
        path = tmp_path / name / file
        path.write_text(path.read_text().replace(old, "66"))
        assert subprocess.run(["sh", path.with_name("run.sh")], capture_output=True).returncode == 1


@pytest.mark.needs("mdbook")
def test_each_key_works_under_mdbook(varied):
    varied.become_an_mdbook('languages = ["python"]')
    mdbook(varied).ok()
    assert [words for words in SAID if words not in article(varied.read("book/index.html")).words] == []


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('exit = "ABRT"', "did you mean `SIGABRT`?"),
        ('exit = "SIGSEGV"', "exited with status 0, where SIGSEGV was expected"),
        ('run = false, expect = "1"', "a program with `run = false` has no `expect`"),
        ('stdin_file = "gone"', "there is no file `code/gone`"),
        ('stdin = "a", stdin_file = "a.c"', "say the same thing"),
        ('env = { "A B" = "1" }', "`A B` cannot name a variable"),
        ("threads = [2]", 'env = { OMP_NUM_THREADS = "{threads}" }'),
        ('filters = { "(" = "" }', "is no replacement"),
        ('filters = { "x*" = "y" }', "matches an empty text"),
        ("varies = true", "`varies` is for a list of `outputs`"),
        ("tests = true", "`tests` is for Rust"),
        ('workdir = "."', "only a transcript has a `workdir`"),
        ('unordered = "yes"', "expected `bool`"),
    ],
)
def test_a_wrong_use_of_a_key_is_an_error(book, keys, message):
    book.write("code/a.c", c_printing(1))
    book.manifest(f'a = {{ source = "a.c", {keys} }}')
    book.run("check").fails("code/examples.toml:1:", message)


def test_a_program_that_is_not_run_must_still_compile(book):
    book.write("code/a.c", c_program("nonsense"))
    book.manifest('a = { source = "a.c", run = false }')
    book.run("check").fails("does not compile")


@pytest.mark.parametrize(
    ("body", "key"),
    [
        ('printf("at %p\\n", (void *)(long)getpid());', """`filters = { '0x[0-9a-fA-F]+' = "0x…" }`"""),
        (
            'FILE *f = fopen("COUNTER", "a"); puts(ftell(f) % 2 ? "a\\nb" : "b\\na"); fputc(0, f);',
            "`unordered = true`",
        ),
    ],
)
def test_output_that_varies_comes_with_the_key_that_would_do(book, body, key):
    book.write("code/a.c", c_program(body.replace("COUNTER", str(book.counter))))
    book.chapter('{{ output("a.c") }}')
    book.run("accept").fails("differs from run to run", key)


@pytest.mark.needs("rustc")
def test_rust_fences_need_no_table(book):
    book.configure(languages=["rust"], includes=["mdbook"], timeout=5)
    book.write("code/loops.rs", "fn main() { loop {} }\n")
    book.write("code/broken.rs", "fn main() {\n")
    book.write("code/panics.rs", 'fn main() { println!("{}", 255 + std::env::args().count() as u8); }\n')
    fences = {"no_run": "loops", "ignore": "broken", "should_panic": "panics"}
    text = "".join(
        f"```rust,{word}\n{{{{#include ../code/{name}.rs}}}}\n```\n\n" for word, name in fences.items()
    )
    inline = (
        '<!-- bendbook: example("moved") -->\n```rust,compile_fail\n# let '
        "a = String::new();\ndrop(a); drop(a);\n```"
    )
    book.chapter(f'{text}{inline}\n\n{{{{ output("panics.rs") }}}}')
    page = book.published()
    assert [badge.words.split()[0] for badge in page.select(".bb-badge")][:4] == [
        "compiled",
        "quoted,",
        "verified",
        "rejected",
    ]
    assert "thread 'main' panicked" in page.words
    book.edit("chapters/index.md", "drop(a); drop(a);", "drop(a);")
    book.run("check").fails("now compiles")


@pytest.mark.needs("cargo")
def test_cargos_tests_and_other_profiles_can_be_run(book):
    book.configure(languages=["rust"])
    book.write("code/p/Cargo.toml", '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n')
    book.write(
        "code/p/src/lib.rs", "pub fn two() -> u8 { 3 }\n#[test]\nfn is_two() { assert_eq!(two(), 2); }\n"
    )
    book.write("code/p/tests/outside.rs", "#[test]\nfn some() { p::two(); }\n")
    book.write("code/p/src/main.rs", 'fn main() { println!("{}", cfg!(debug_assertions)); }\n')
    book.manifest("""
        dev = { source = "p", flags = ["--profile", "dev"], expect = "true" }
        tests = { source = "p/src/lib.rs", tests = true, exit = 101 }
    """)
    book.chapter('{{ quote("dev") }} {{ output("tests") }} {{ quote("p/tests/outside.rs") }}')
    words = book.published().words
    assert "(dev profile)" in words and "test is_two ... FAILED" in words and "(test profile)" in words


def test_a_quote_can_be_dedented_or_show_a_change(book):
    lines = [f"    line {number}" for number in range(1, 21)]
    book.write("code/old.txt", "\n".join(lines))
    book.write("code/new.txt", "\n".join([*lines[:9], "      <ten>", *lines[10:19]]))
    book.chapter('{{ quote("new.txt", diff="old.txt", dedent=true) }}')
    quote = book.published().one(".bb-quote")
    assert [line.text for line in quote.select("del, ins")] == ["line 10", "  <ten>", "line 20"]
    assert "line 10" not in quote.one(".highlight")["data-copy"] and "line 6\n" not in quote.text
    assert quote.one(".bb-origin").text == "new.txt, lines 7–13, 17–19, changed from old.txt"
    book.run("render", "out").ok()
    assert "```diff\n line 7" in book.read("out/index.md") and "-line 10\n+  <ten>" in book.read(
        "out/index.md"
    )
    book.chapter('{{ quote("new.txt", diff="new.txt") }}')
    book.run("check").fails("index.md:3: what this shows of `new.txt` does not differ from `new.txt`")


def test_colours_are_kept_as_spans(book):
    book.write("code/a.c", c_program('puts("\\33[32mpassed\\33[0m <3>\\n\\33[1;91mfailed\\ntwice\\33[m");'))
    typed = "<!-- bendbook: example(\"t\") -->\n```console\n$ printf '\\33[34mblue\\n'\nblue\n```"
    book.chapter('{{ output("a.c") }}\n\n' + typed)
    page = book.published()
    assert page.one(".bb-output pre").text == "passed <3>\nfailed\ntwice"
    spans = [(span["class"], span.text) for span in page.select("pre span[class^=bb-]")]
    assert spans == [
        ("bb-green", "passed"),
        ("bb-bold bb-red", "failed"),
        ("bb-bold bb-red", "twice"),
        ("bb-blue", "blue"),
    ]
