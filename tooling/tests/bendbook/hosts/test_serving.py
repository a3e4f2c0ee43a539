"""`mkdocs serve`: it stays up, waits for nothing, and leaves nothing behind."""

import signal

import pytest
from book_kit import POW2, alive, c_printing, c_program, noting_pid, pids_in, wait_for

from bendbook.hosts.preview import Preview
from bendbook.model.settings import Options, Settings


def endless(pids):
    return c_program(f"fork(); {noting_pid(pids)} for (;;) sleep(1);")


@pytest.mark.parametrize("flags", [[], ["--dirty"], ["--clean"], ["--strict"]])
def test_edits_reach_the_page_and_problems_are_boxes(book, serve, flags):
    book.write("code/a.c", c_printing("first"))
    book.chapter('Before.\n\n{{ quote("a.c", lines="90-91") }}\n\nAfter.\n\n{{ output("a.c") }}')
    server = serve(*flags)
    page = server.shows("first", without="measuring")
    assert page.words.index("Before.") < page.words.index("goes past the end") < page.words.index("After.")
    assert "not accepted yet" in page.one(".bb-output").words
    book.edit("chapters/index.md", ', lines="90-91"', "")
    book.run("accept").ok()
    assert not server.shows("verified on cpu", without="accepted").select(".bb-problem")
    book.write("code/a.c", c_printing("second"))
    box = server.shows("expected first, found second").select(".bb-problem")[0]
    assert "chapters/index.md:5" in box.words and "bendbook accept a.c" in box.words


def test_broken_settings_are_a_box_on_the_very_first_build(book, serve):
    book.configure(timout=1)
    server = serve()
    server.shows("unknown option timout")
    book.configure()
    book.manifest("[a")
    server.shows("code/examples.toml:1", without="timout")
    book.manifest("")
    server.shows("Home", without="examples.toml")


def test_a_syntax_error_is_headed_as_one(book, serve):
    book.write("code/a.bend", POW2.replace("pow2(10n)))", "pow2(10n))"))
    book.chapter('{{ output("a.bend") }}')
    server = serve()
    server.shows("Syntax error · ")
    book.write("code/a.bend", POW2.replace("pow2(10n)", "pow3(10n)"))
    assert server.shows("pow3", without="Syntax error").select(".bb-problem")


def test_a_newer_edit_cancels_the_run_and_the_old_value_is_marked(book, serve, tmp_path):
    book.write("code/a.c", c_printing("first"))
    book.chapter('Gave {{ checksum("a.c") }}.')
    book.run("accept").ok()
    server = serve()
    server.shows("Gave first.")
    book.write("code/a.c", endless(tmp_path / "pids"))
    server.shows("Gave first old.")
    wait_for(lambda: len(pids_in(tmp_path / "pids")) == 2)
    book.write("code/a.c", c_printing("first") + "\n")
    server.shows("Gave first.")
    wait_for(lambda: not any(map(alive, pids_in(tmp_path / "pids"))))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_server(book, serve, tmp_path, number):
    book.write("code/a.c", endless(tmp_path / "pids"))
    book.chapter('{{ timings("a.c") }}')
    server = serve()
    server.shows("measuring…")
    wait_for(lambda: len(pids_in(tmp_path / "pids")) == 2)
    server.stop(number)
    wait_for(lambda: not any(map(alive, pids_in(tmp_path / "pids"))), seconds=20)


def test_a_settled_preview_has_no_news_even_after_a_failure(book):
    book.counting("a", "abort();")
    book.chapter('{{ quote("a.c") }}')
    settings, preview = Settings(book.root, Options()), Preview(book.root / ".cache")

    def rebuilt():
        verdict = preview.verdict(settings, [book.root / "chapters/index.md"], [])
        preview.built()
        return verdict

    try:
        rebuilt()
        wait_for(preview.take_news)
        wait_for(lambda: rebuilt().problems)
        assert "crashed" in rebuilt().problems[0].message
        assert not preview.take_news() and book.runs() == ["a"]
        book.prepend("code/a.c", "\n")
        assert preview.take_news()
    finally:
        preview.close()


def test_a_failure_is_not_run_again_and_a_build_measures_drafts_again(book, serve):
    book.counting("a")
    book.counting("b", "abort();")
    book.manifest('[a]\nsource = "a.c"\nexpect = 1\nruns = 5')
    book.chapter('Old. {{ timings("a") }} {{ quote("b.c") }}')
    server = serve()
    assert "Draft samples" in server.shows("crashed", without="measuring").words
    book.edit("chapters/index.md", "Old.", "New.")
    server.shows("New.", without="measuring")
    assert book.runs().count("b") == 1
    book.chapter('{{ timings("a") }}')
    book.build().ok()
    assert book.runs() == ["a"] * 6 and "Draft" not in book.page().words
    server.shows("Measured on", without="crashed")


def test_a_chapter_that_is_not_utf8_gets_a_box_and_hangs_nothing(book, serve):
    book.write("chapters/old.md", "# Café".encode("latin-1"))
    server = serve()
    server.shows("UTF-8", path="old/")
    book.write("chapters/old.md", "# Café")
    server.shows("Café", without="UTF-8", path="old/")


def test_a_build_uses_the_rounds_that_decided_a_claim_in_the_preview(book, serve):
    book.counting("a")
    book.manifest('[a]\nsource = "a.c"\nexpect = 1\nruns = 6')
    book.chapter('{{ time("a", at_most="10 s") }}')
    server = serve()
    server.shows("ms", without="draft")
    server.stop()
    said = book.run("check", "--why").ok().said
    assert "1 from the cache" in said or "its times came from a busy machine" in said
