"""What a reader can do with a built site, in a real Chromium."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from book_kit import POW2, REPOSITORY, c_program
from skipping import AXE

pytestmark = pytest.mark.needs("chromium")

DESKTOP = {"width": 1280, "height": 800}
PALETTE = [
    {"scheme": scheme, "toggle": {"icon": "material/weather-night", "name": f"Leave {scheme}"}}
    for scheme in ("default", "slate")
]


@pytest.fixture
def site(book, publish):
    theme = {"name": "material", "font": False, "palette": PALETTE}
    book.configure({"theme": theme, "plugins": ["search", {"bendbook": {"bend": "bendlet"}}]})
    book.write("code/pow2.bend", POW2 + "# more\n" * 80)
    book.manifest('[pow2]\nsource = "pow2.bend"\nexpect = 1024\nruns = 3')
    book.write("chapters/forks.md", '# Forks\n\n{{ quote("pow2", symbol="pow2") }}\n\n{{ time("pow2") }}\n')
    book.chapter('{{ quote("pow2", symbol="main") }}\n\n{{ timings("pow2", metric="user") }}')
    book.build().ok()
    return publish(book.root / "site")


def test_a_download_is_verified_by_following_its_readme_alone(site, tab, tmp_path):
    tab.goto(site)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="download").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "reader")
    folder = tmp_path / "reader/pow2"
    readme = (folder / "README.txt").read_text()
    address = re.search(r"Fetch (\S+) from the book's site", readme)[1]
    (folder / Path(address).name).write_bytes(tab.request.get(site + address).body())
    steps = re.search(r"\n\n((?:    .*\n)+)", readme)[1]
    python = Path(sys.base_prefix, "bin")  # has no bendbook
    keeps_pip_working = {
        name: value for name, value in os.environ.items() if re.match("PIP_|.*CERT|.*_CA_|HOME$", name)
    }
    env = {"PATH": f"{python}:/usr/bin:/bin", **keeps_pip_working}
    done = subprocess.run(["sh", "-e"], input=steps, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "\n1024\n" in done.stdout and "pow2 on cpu: verified: 1024" in done.stdout


def test_a_listing_follows_the_book_and_leads_back_to_its_quote(site, tab):
    tab.goto(site + "forks/")
    tab.locator('label[title="Leave default"]').click()
    tab.locator("a.bb-origin").click()
    tab.locator(".line.marked").first.wait_for()
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(30, 33, 41)"
    tab.locator("#L90").scroll_into_view_if_needed()
    assert 0 <= tab.locator("h1").bounding_box()["y"] < 40
    tab.get_by_role("link", name="← Forks").click()
    tab.wait_for_url(site + "forks/#quote-3")
    assert "pow2.bend" in tab.locator("#quote-3").inner_text()


def test_a_link_to_a_quote_opens_its_tab(book, publish, tab):
    book.configure({"markdown_extensions": [{"pymdownx.tabbed": {"alternate_style": True}}]})
    book.write("code/a.txt", "first\n")
    book.write("code/b.txt", "second\n")
    book.chapter('=== "A"\n\n    {{ quote("a.txt") }}\n\n=== "B"\n\n    {{ quote("b.txt") }}')
    book.build().ok()
    tab.goto(publish(book.root / "site") + "#quote-9")
    tab.locator(".bb-quote", has_text="second").wait_for()
    assert not tab.locator(".bb-quote", has_text="first").is_visible()


def test_search_finds_a_definition_that_no_chapter_quotes(book, publish, tab):
    book.configure({"plugins": ["search", {"bendbook": {"bend": "bendlet"}}]})
    book.write("code/a.c", c_program("", "int escape_time(void) { return 1; }"))
    book.chapter('{{ quote("a.c", symbol="main") }}')
    book.run("accept").ok()
    book.build().ok()
    tab.goto(publish(book.root / "site") + "?q=escape_time")
    tab.locator('a[href*="a.c.html"][href$="#L5"]').wait_for(state="attached")


def test_a_figure_tells_its_origin_to_the_keyboard_and_a_table_keeps_its_row_names(site, tab):
    tab.goto(site + "forks/")
    note = "getComputedStyle(document.querySelector('.bb-figure'), '::after').content"
    assert tab.evaluate(note) == "none"
    tab.locator(".bb-quote button").last.focus()
    tab.keyboard.press("Tab")
    assert re.search("Range .* Measured on .* with bendlet", tab.evaluate(note))
    tab.keyboard.press("Escape")
    assert tab.evaluate(note) == "none" and tab.locator(".bb-figure:focus").count() == 1
    tab.set_viewport_size({"width": 600, "height": int(tab.locator(".bb-figure").bounding_box()["y"]) + 40})
    tab.locator(".bb-figure").click()
    place = "(figure) => ['top', 'height'].map(side => parseFloat(getComputedStyle(figure, '::after')[side]))"
    assert sum(tab.locator(".bb-figure").evaluate(place)) + 20 < tab.locator(".bb-figure").bounding_box()["y"]
    tab.set_viewport_size({"width": 240, "height": 700})
    tab.goto(site)
    name = tab.locator("tbody .bb-name").first
    before = name.bounding_box()["x"]
    assert tab.locator(".bb-scroll").evaluate("box => (box.scrollLeft = 999, box.scrollLeft)") > 20
    assert name.bounding_box()["x"] == pytest.approx(before, abs=1)


@pytest.mark.needs("axe")
@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize(
    "folder",
    [
        pytest.param("site", marks=pytest.mark.needs("site")),
        pytest.param("docs/site", marks=pytest.mark.needs("manual")),
    ],
)
def test_no_page_has_a_serious_fault_or_spills_over(folder, scheme, publish, tab):
    built = REPOSITORY / folder
    root, faults = publish(built), []
    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size(DESKTOP)
    pages = sorted(built.rglob("index.html")) + sorted(built.glob("bendbook/**/*.html"))[::8]
    assert len(pages) > 12
    options = {"resultTypes": ["violations"]}
    if scheme == "dark":  # nothing but the colours differs
        options["runOnly"] = ["color-contrast", "link-in-text-block"]
    for page in pages:
        tab.goto(root + page.relative_to(built).as_posix())
        tab.evaluate("Promise.all(document.getAnimations().map(each => each.finished))")
        tab.evaluate(AXE.read_text())
        found = tab.evaluate("async (options) => (await axe.run(options)).violations", options)
        faults += [
            (page.parent.name, page.name, fault["id"], fault["nodes"][0]["html"][:120])
            for fault in found
            if fault["impact"] in ("serious", "critical")
        ]
        wide = "all => all.filter(b => b.scrollWidth > b.clientWidth + 1).map(b => b.innerText.slice(0, 60))"
        faults += [
            (page.parent.name, "too wide", text)
            for text in tab.locator(".bb-scroll, .bb-quote code").evaluate_all(wide)
        ]
    assert not faults, "\n".join(map(str, faults))
