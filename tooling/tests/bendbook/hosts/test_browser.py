"""What an author and a reader see in a real Chromium."""

import re

import pytest
from book_kit import POW2, c_program

pytestmark = pytest.mark.needs("chromium")


def sees(tab, text, within="article"):
    tab.locator(within, has_text=text).first.wait_for()


def test_each_state_arrives_without_a_manual_reload(book, serve, tab, tmp_path):
    gate = tmp_path / "gate"  # the slow example runs until the test has seen everything else
    book.write("code/slow.c", c_program(f'while (access("{gate}", F_OK)) usleep(50000); puts("late");'))
    book.write("code/pow2.bend", POW2)
    book.manifest('[pow2]\nsource = "pow2.bend"\nexpect = 1024\n[slow]\nsource = "slow.c"\nexpect = "late"')
    book.chapter('Old prose.\n\n{{ quote("pow2.bend") }}\n\n{{ timings("slow") }}')
    book.configure(timeout=600)
    server = serve()
    server.shows("Old prose.")
    tab.goto(server.url)
    sees(tab, "measuring…", ".bb-timings")
    book.edit("chapters/index.md", "Old prose", "New prose")
    sees(tab, "New prose.")
    book.edit("code/pow2.bend", "# Two to", "# Exactly two to")
    sees(tab, "# Exactly two to", ".bb-quote")
    sees(tab, "verified on cpu:1 and cpu", ".bb-badge")
    book.edit("code/pow2.bend", "10n", "11n")
    sees(tab, "expected 1024, found 2048", ".bb-problem")
    book.edit("code/pow2.bend", "11n", "10n")
    sees(tab, "verified on cpu:1 and cpu", ".bb-badge")
    assert tab.locator(".bb-problem").count() == 0
    sees(tab, "measuring…", ".bb-timings")
    gate.touch()
    sees(tab, "late", ".bb-timings code")


def test_copying_listing_and_no_outside_request(book, serve, tab):
    lines = ["first", '\t<b>&amp; "two"  ', "", "left out", "last {{ x }}"]
    book.write("code/a.txt", "\n".join(lines) + "\n")
    book.write("code/pow2.bend", POW2)
    book.manifest('pow2 = { source = "pow2.bend", inputs = ["a.txt"] }')
    book.chapter('{{ quote("a.txt", lines="1-3,5", highlight="2") }}\n\n{{ chart("pow2.bend") }}')
    book.run("accept").ok()
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    server = serve()
    server.shows("Measured on", without="measuring")
    tab.goto(server.url)
    tab.locator(".bb-quote [data-clipboard-target]").click()
    copied = tab.evaluate("navigator.clipboard.readText()")
    assert copied.removesuffix("\n") == "\n".join(lines[:3] + lines[4:])
    tab.locator("a.bb-origin").click()
    tab.locator(".line.marked").first.wait_for()
    assert [line.get_attribute("id") for line in tab.locator(".line.marked").all()] == [
        "L1",
        "L2",
        "L3",
        "L5",
    ]
    assert requested and all(url.startswith((server.url, "data:")) for url in requested)


def test_a_false_claim_on_slow_programs_gets_a_box(book, serve, tab):
    for name, micros in (("fast", 1_000_000), ("slow", 1_500_000)):
        book.write(f"code/{name}.c", c_program(f"usleep({micros});"))
    book.chapter('It wins by {{ speedup("fast.c", against="slow.c", at_least=100) }}.')
    book.run("accept").ok()
    server = serve()
    server.shows("It wins by")
    tab.goto(server.url)
    sees(tab, "in draft samples", ".bb-claim")
    tab.locator(".bb-claim", has_not_text="draft").wait_for()


def test_a_page_is_served_while_anothers_program_hangs(book, serve, tab):
    book.configure(timeout=600)
    book.write("code/hang.c", c_program("for (;;) sleep(1);"))
    book.write("code/quick.c", c_program('puts("first");'))
    book.chapter('{{ time("hang.c") }}')
    book.write("chapters/other.md", '{{ checksum("quick.c") }} in {{ time("quick.c") }}')
    server = serve()
    server.shows("This page waits for hang.c")
    tab.goto(server.url + "other/")
    sees(tab, re.compile(r"first.* in [\d.]+\s[mµ]s"))
    book.edit("code/quick.c", "first", "second")
    sees(tab, re.compile(r"second.* in [\d.]+\s[mµ]s"))
    tab.goto(server.url)
    sees(tab, "Now running: hang.c", ".bb-waiting")
