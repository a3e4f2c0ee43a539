"""The whole path, from a chapter to a site, and each way in which a build must fail."""

import json

import pytest
from book_kit import POW2, alive, c_printing, c_program, noting_pid, pids_in, rows


def fails_twice(book, *phrases):
    book.build().fails(*phrases)
    book.run("check").fails(*phrases)


def test_a_table_shows_measured_times_with_checksum_compiler_and_machine(book):
    book.write("code/pow2.bend", POW2)
    book.chapter(
        '{{ timings("pow2.bend") }}\n\n'
        'It gives {{ checksum("pow2.bend") }} in {{ time("pow2.bend", "cpu:1") }}.'
    )
    page = book.published()
    report = json.loads(book.read("site/bendbook.json"))
    one, every = report["results"]
    assert report["format"] == 1
    assert (one["lane"], every["lane"]) == ("cpu:1", "cpu")
    assert (one["status"], one["checksum"], one["cached"]) == ("measured", "1024", False)
    assert len(one["seconds"]) >= 3 and one["cold"] > 0
    first = rows(page.one("table"))[2]
    assert first[0] == "cpu:1 1 thread" and " ms" in first[1] and first[2:] == ["baseline", "1024"]
    origin = page.select(".bb-note")[-1].text  # another may explain a ratio that is uncertain
    assert origin == f"Measured on {one['machine']} with {one['toolchain']}. Numbers as CSV"
    assert f"It gives 1024 in {first[1].split(' ms')[0]} ms." in page.words


def test_quoting_a_file_is_enough_to_run_it_untimed_and_a_module_is_checked(book):
    book.write("code/pow2.bend", POW2 + "#|1024\n")
    book.write("code/lib.bend", "import Base\n\ndef one() -> U32:\n  1\n")
    book.write("code/notes.txt", "plain\n")
    book.chapter('{{ quote("pow2.bend") }}\n\n{{ quote("lib.bend") }}\n\n{{ quote("notes.txt") }}')
    book.build().ok()
    assert {key: row["status"] for key, row in book.results().items()} == {
        ("pow2.bend", "cpu:1"): "verified",
        ("pow2.bend", "cpu"): "verified",
        ("lib.bend", "check"): "verified",
    }
    badges = [badge.text for badge in book.page().select(".bb-badge")]
    assert badges[0].startswith("verified on cpu:1 and cpu with bendlet")
    assert badges[1].endswith("it has no main to run") and badges[2] == "quoted, not run"
    assert not (book.root / "bendbook.lock").exists()


def test_only_a_proof_with_no_way_round_the_checker_is_called_proved(book):
    proof = "import Base\n\nlaw sum:\n  {Nat.add(1n, 1n) == 2n : Nat}\n\ndef sum():\n  {==}  # really?\n"
    book.write("code/proof.bend", proof)
    book.write("code/runs.bend", proof + "\ndef main() -> Nat:\n  2n\n#|2n\n")
    book.write("code/unsafe.bend", proof.replace("2n", "3n").replace("sum():\n  {==}", "sum?():\n  sum()"))
    book.write("code/leans.bend", "import ./unsafe.bend as U\n" + proof)
    book.chapter(
        "\n\n".join(f'{{{{ quote("{name}.bend") }}}}' for name in ("proof", "runs", "unsafe", "leans"))
    )
    book.build().ok()
    badges = [badge.text for badge in book.page().select(".bb-badge")]
    assert badges[0].startswith("proved by bendlet") and badges[1].startswith("proved, and verified on cpu")
    assert badges[2] == "used by leans.bend, only compiled" and badges[3].startswith("checked by")
    book.write("code/proof.bend", proof.replace("{==}", "?TODO"))
    failed = book.build()
    assert failed.code == 1 and "1 TODO found" in failed.said


@pytest.mark.parametrize("expected_by", ["expect", "trailer", "lock"])
def test_a_changed_constant_fails_with_expected_and_found(book, expected_by):
    book.write("code/pow2.bend", POW2 + "#|1024\n" * (expected_by == "trailer"))
    book.manifest('[pow2]\nsource = "pow2.bend"\n' + 'expect = "1024"' * (expected_by == "expect"))
    book.chapter('{{ checksum("pow2") }}')
    book.run("accept").ok()
    book.edit("code/pow2.bend", "10n", "11n")
    fails_twice(book, "chapters/index.md:3: `pow2` on cpu:1, cpu: expected 1024, found 2048")
    assert book.run("accept").code == (0 if expected_by == "lock" else 1)
    assert book.run("check").code == (0 if expected_by == "lock" else 1)


def test_a_change_in_an_imported_module_is_seen(book):
    book.write("code/app/main.bend", "import Base\nimport ./mid.bend as M\n\ndef main() -> U32:\n  M.get()\n")
    book.write(
        "code/app/mid.bend", "import Base\nimport ../deep.bend as D  # why\n\ndef get() -> U32:\n  D.n()\n"
    )
    book.write("code/deep.bend", "import Base\n\ndef n() -> U32:\n  7\n")
    book.chapter('{{ output("app/main.bend") }}')
    book.run("accept").ok()
    book.edit("code/deep.bend", "7", "8")
    fails_twice(book, "chapters/index.md:3:", "expected 7, found 8")


@pytest.mark.parametrize(
    ("include", "flags"), [('"inc/mid.h"', []), ("<mid.h>", ["-Iinc"]), ("<mid.h>", ["-I", "inc"])]
)
def test_a_change_in_an_included_header_is_seen(book, include, flags):
    book.write("code/a.c", c_program('printf("%d", N);', f"#include {include}"))
    book.write("code/inc/mid.h", '#include "deep.h"\n')
    book.write("code/inc/deep.h", "#define N 7\n")
    book.manifest(f'[a]\nsource = "a.c"\nflags = {json.dumps(flags)}')
    book.chapter('{{ quote("a.c") }}')
    book.run("accept").ok()
    book.edit("code/inc/deep.h", "7", "8")
    fails_twice(book, "chapters/index.md:3:", "expected 7, found 8")


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ('quote("a.txt", lines="2-9")', "goes past the end of `a.txt`, which has 3 lines"),
        ('quote("a.txt", lines="4-")', "goes past the end"),
        ('quote("a.txt", lines="3-2")', 'is reversed; did you mean "2-3"?'),
        ('quote("a.txt", lines="0-2")', "counted from 1"),
        ('quote("a.txt", lines=0)', "counted from 1"),
        ('quote("a.txt", lines=1-3)', "put a range in quotation marks"),
        ('quote("a.txt", lines="")', "is not a range"),
        ('quote("a.txt", lines="1-2,2-3")', "overlap"),
        ('quote("a.txt", lines="1", highlight="2")', "line 2 is not in the quote"),
        ('quote("a.txt", lines="1", anchor="x")', "takes one of"),
        ('quote("b.txt")', "there is no file `code/b.txt`; did you mean `a.txt`?"),
        ('qoute("a.txt")', "unknown directive `qoute`; did you mean `quote`?"),
        ('quote("a.txt", line="1")', "unknown argument `line`; did you mean `lines`?"),
        ("quote()", "missing argument `source`"),
        ('quote("a.txt"', "this is not a directive"),
        ("title", "`title` is undefined"),
        ('output("a.txt")', "no toolchain knows `a.txt`"),
        ('timings("nope")', "`nope` is neither a table"),
    ],
)
def test_a_bad_directive_names_chapter_and_line(book, directive, message):
    book.write("code/a.txt", "one\ntwo\nthree\n")
    book.write("chapters/index.md", f"---\ntitle: Front\n---\n\n# Home\n\n{{{{ {directive} }}}}\n")
    for command in ("check", "accept", "check"):
        book.run(command).fails("chapters/index.md:7: ", message)


def test_a_crash_shows_its_signal_and_stderr(book):
    book.write("code/a.c", c_program('fputs("last words", stderr); abort();'))
    book.chapter('{{ quote("a.c") }}')
    fails_twice(book, "chapters/index.md:3: `a.c` on cpu crashed with signal 6", "| last words")


def test_the_right_output_with_a_bad_status_fails(book):
    book.write("code/a.c", c_program('puts("1"); return 3;'))
    book.manifest('[a]\nsource = "a.c"\nexpect = 1')
    book.run("check").fails("code/examples.toml:1: `a` on cpu exited with status 3")


def test_a_hang_is_stopped_with_all_that_it_started(book, tmp_path):
    pids = tmp_path / "pids"
    book.write("code/a.c", c_program(f"if (!fork()) setsid(); {noting_pid(pids)} for (;;) sleep(1);"))
    book.chapter('{{ quote("a.c") }}')
    book.configure(timeout=1)
    fails_twice(book, "chapters/index.md:3: `a.c` on cpu was stopped at the time limit of 1 s")
    assert len(pids_in(pids)) == 4 and not any(map(alive, pids_in(pids)))


@pytest.mark.needs("two-cores")
def test_lanes_that_disagree_fail_and_cannot_be_accepted(book):
    source = "import Base\n\ndef main() -> IO(Unit):\n  do IO<Unit>:\n"
    source += "    n : U32 <- IO.thread_count()\n    IO.print(U32.show(n))\n"
    book.write("code/n.bend", source)
    book.manifest('[n]\nsource = "n.bend"\nthreads = [1, 2]')
    book.chapter('{{ output("n") }}')
    book.run("accept").fails("disagree")
    fails_twice(book, "chapters/index.md:3: the lanes of `n` disagree: cpu:1 gave 1; cpu:2 gave 2")


def test_an_expected_failure_shows_its_diagnostic_until_it_compiles(book):
    book.write("code/bad.bend", "import Base\n\ndef double(x: U32) -> U32:\n  (x + x : U32)\n")
    book.manifest('[bad]\nsource = "bad.bend"\nfails = "consumed more than once"')
    book.chapter('{{ output("bad") }}')
    shown = book.published().one("pre").text
    assert "consumed more than once" in shown and "bad.bend" in shown and "/tmp" not in shown
    book.edit("code/examples.toml", "consumed more", "eaten more")
    book.run("check").fails("chapters/index.md:3:", "but bendlet", "| - observed")
    book.edit("code/bad.bend", "(x: U32)", "(+x: U32)")
    fails_twice(book, "chapters/index.md:3: `bad` was expected to fail", "now compiles")


def test_what_bendlet_does_not_support_is_no_expected_failure(book):
    book.write(
        "code/p.bend", "import Base\n\ndef shut(socket: Socket) -> IO(Unit):\n  Socket.close(socket)\n"
    )
    book.manifest('[p]\nsource = "p.bend"\nfails = "unsupported"')
    book.chapter('{{ quote("p.bend") }}')
    book.run("check").fails("uses what bendlet does not support", 'needs = "upstream"')
    book.manifest('[p]\nsource = "p.bend"\nneeds = "upstream"')
    assert "not verified here: it needs upstream Bend" in book.published().words


def test_a_misspelt_manifest_key_names_the_chapter_and_its_own_line(book):
    book.write("code/a.c", c_printing(1))
    book.manifest('[a]\nsource = "a.c"\nexpcet = "1"')
    book.chapter('{{ quote("a.c") }}')
    fails_twice(
        book, "chapters/index.md:3: code/examples.toml:3: [a]: unknown key `expcet`; did you mean `expect`?"
    )


def test_a_misspelt_option_names_its_line(book):
    book.configure(timout=3)
    line = book.read("mkdocs.yml").split("\n").index("    timout: 3") + 1
    fails_twice(book, f"mkdocs.yml:{line}: unknown option `timout`; did you mean `timeout`?")


def test_all_problems_are_reported_at_once_and_the_last_good_site_stays(book):
    book.write("code/a.c", c_printing(1))
    book.chapter('{{ output("a.c") }}')
    book.published()
    before = {path: path.read_bytes() for path in book.root.rglob("*") if path.is_file()}
    book.write("code/a.c", c_printing(2))
    book.write("chapters/more.md", '{{ quote("gone.c") }}\n\n{{ nope() }}\n')
    book.build("--strict", "-q").fails("3 problems", "index.md:3:", "more.md:1:", "more.md:3:")
    kept = [path for path in before if "site" in path.parts or path.name == "bendbook.lock"]
    assert all(path.read_bytes() == before[path] for path in kept)


def test_a_rebuild_runs_only_what_an_edit_touched(book):
    book.counting("a")
    book.counting("b")
    book.manifest('[a]\nsource = "a.c"\nexpect = 1\nruns = 3\n[b]\nsource = "b.c"\nexpect = 1')
    book.chapter('{{ time("a") }} {{ quote("b.c") }}')
    book.build().ok()
    assert book.runs() == ["a"] * 5 + ["b"]
    book.edit("chapters/index.md", "# Home", "# Home\n\nMore prose.")
    book.edit("code/examples.toml", "expect = 1", 'expect = "1"')
    book.build().ok()
    assert book.runs() == []
    book.prepend("code/b.c", "// edited\n")
    book.build().ok()
    assert book.runs() == ["b"]
    book.run("check", "--fresh").ok()
    assert book.runs() == ["a"] * 5 + ["b"]


def test_the_expected_value_is_not_in_the_cache_key(book):
    book.write("code/pow2.bend", POW2 + "#|1024\n")
    book.chapter('{{ quote("pow2.bend") }}')
    book.run("check").ok()
    book.edit("code/pow2.bend", "#|1024", "#|1024  \n")
    assert all(row["cached"] for row in book.results().values())


def test_another_compiler_or_a_damaged_entry_is_a_miss(book, tmp_path, monkeypatch):
    book.counting("a")
    book.manifest('[a]\nsource = "a.c"\nexpect = 1')
    book.run("check").ok()
    (entry,) = (book.root / ".cache/bendbook/outcomes").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"\xa11", b"\xa12"))
    book.run("check").ok()
    assert book.runs() == ["a", "a"]
    wrapper = tmp_path / "newer-cc"
    wrapper.write_text('#!/bin/sh\n[ "$1" = --version ] && exec echo "cc 99.0.0"\nexec cc "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("CC", str(wrapper))
    assert book.results()["a", "cpu"]["toolchain"] == "cc 99.0.0"
    assert book.runs() == ["a"]


def test_a_missing_c_compiler_fails_the_build(book, monkeypatch):
    book.write("code/a.c", c_printing(1))
    book.chapter('{{ quote("a.c") }}')
    monkeypatch.setenv("CC", "no-such-compiler")
    book.run("check").fails("chapters/index.md:3:", "needs a C compiler")


def test_a_wrong_command_line_exits_2(book):
    for args in (
        ["chekc"],
        ["check", "--nope"],
        ["accept", "nothing"],
        ["accept", "--here", "x"],
        ["record", "../x"],
    ):
        assert book.run(*args).code == 2


def test_failures_become_annotations_under_github_actions(book, monkeypatch):
    book.write("code/a.c", c_program('fputs("100%\\n::warning::forged", stderr); return 1;'))
    book.chapter('{{ quote("a.c") }}')
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(book.root.parent))
    for ran in (book.build(), book.spawn("bendbook", "check")):
        (line,) = [line for line in ran.said.split("\n") if line.lstrip().startswith("::")]
        assert line.startswith(
            "::error file=book/chapters/index.md,line=3,title=bendbook::`a.c` on cpu exited"
        )
        assert line.endswith("%0A100%25%0A::warning::forged")
    assert json.loads(book.run("check", "--json").stdout)["problems"][0]["line"] == 3
