"""Files that programs write, and pictures in pages."""

import io
import zipfile

import pytest
from book_kit import c_printing, c_program
from PIL import Image

SVG = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><script>alert(1)</script></svg>"


def writing(name, expression):
    return c_program(f'FILE *f = fopen("{name}", "w"); fprintf(f, {expression}); fclose(f);')


def shown(book):
    return (book.root / "site" / book.page().one("img")["src"]).read_bytes()


@pytest.fixture
def plot(book):
    book.write("code/a.c", writing("plot.svg", f'"{SVG}"'))
    book.manifest('[a]\nsource = "a.c"\nexpect = ""\noutputs = ["plot.svg"]')
    book.chapter('{{ image("a", "plot.svg", alt="A \\"plot\\" <b>") }}')
    return book


def test_a_written_picture_is_locked_and_shown_as_an_image(plot):
    plot.run("check").fails("index.md:3: `a` wrote `plot.svg`, not accepted yet")
    page = plot.published()
    assert page.one("img")["alt"] == 'A "plot" <b>' and not page.select("svg") and not page.select("script")
    assert shown(plot) == SVG.encode()
    assert "1 from the cache" in plot.build().ok().said and shown(plot) == SVG.encode()
    plot.edit("code/a.c", "width='9'", "width='8'")
    plot.build().fails("index.md:3: `a`: `plot.svg` changed from sha256:", "bendbook accept a")
    assert shown(plot) == SVG.encode()
    assert "a, plot.svg: sha256:" in plot.run("accept").ok().said
    plot.chapter("")
    plot.manifest("")
    plot.run("accept").ok()
    assert "plot.svg" not in plot.read("bendbook.lock")


def test_a_download_and_a_recording_are_held_to_the_locked_files(plot):
    plot.published()
    zipfile.ZipFile(plot.root / "site/bendbook/download/a.zip").extractall(plot.root / "got")
    plot.run("verify", "got/a").ok()
    plot.edit("got/a/a.c", "width='9'", "width='8'")
    plot.run("verify", "got/a").fails("`plot.svg` changed")
    plot.run("record", "box").ok()
    plot.run("check").ok()
    plot.edit("book/measurements/box.json", '"plot.svg": "sha256:', '"plot.svg": "sha256:0')
    plot.run("check").fails("in book/measurements/box.json: `plot.svg` changed")


def test_plain_markdown_has_the_picture_too(plot):
    plot.run("accept").ok()
    plot.run("render", "out").ok()
    (picture,) = (plot.root / "out/bendbook/images").iterdir()
    assert f"](bendbook/images/{picture.name})" in plot.read("out/index.md")


@pytest.mark.parametrize(
    ("program", "pixels"),
    [
        (c_printing("P2\n2 1\n255\n0 200"), [0, 200]),
        (c_program('printf("P6 1 1 255 %c%c%c", 255, 0, 32);'), [(255, 0, 32)]),
        (c_program('printf("P5 400 400 255 "); for (int n = 0; n < 160000; n++) putchar(7);'), [7] * 160000),
    ],
    ids=["text", "binary", "large"],
)
def test_a_printed_picture_becomes_a_png(book, program, pixels):
    book.write("code/a.c", program)
    book.chapter('{{ image("a.c", alt="dots") }}')
    book.published()
    image = Image.open(io.BytesIO(shown(book)))
    assert image.format == "PNG"
    assert [image.getpixel((x, y)) for y in range(image.height) for x in range(image.width)] == pixels


def test_files_that_vary_are_refused(book):
    book.write("code/a.c", writing("f", '"%d", getpid()'))
    book.manifest('[a]\nsource = "a.c"\noutputs = ["f"]')
    book.run("accept").fails("writes files that differ from run to run")
    assert not (book.root / "bendbook.lock").exists()


@pytest.mark.needs("two-cores")
def test_lanes_that_write_different_files_are_refused(book):
    book.configure(toolchains={"sh": {"suffixes": [".sh"], "run": ["sh", "{source}", "{threads}"]}})
    book.write("code/b.sh", "echo $1 > f\n")
    book.manifest('[b]\nsource = "b.sh"\noutputs = ["f"]')
    book.run("accept").fails("the lanes of `b` write different files: from cpu:1 to cpu")


@pytest.mark.parametrize(
    ("written", "call", "message"),
    [
        ("x", '"a", "plto.svg"', "did you mean `plot.svg`"),
        ("x", '"a", "plot.svg"', "`plot.svg` is not a picture"),
        ("x", '"a"', "what `a` prints is not a picture"),
        ("<svg></svg>", '"a", "plot.svg"', "no browser shows it"),
        ("<svg", '"a", "plot.svg"', "not well-formed SVG"),
        ("P6 9 9 255 x", '"a", "plot.svg"', "is a damaged picture"),
    ],
)
def test_what_is_no_picture_is_refused(plot, written, call, message):
    plot.write("code/a.c", writing("plot.svg", f'"{written}"'))
    plot.chapter(f"{{{{ image({call}) }}}}")
    plot.run("accept").ok()
    plot.run("check").fails("index.md:3: ", message)


def test_a_file_that_is_not_written_is_a_problem(plot):
    plot.edit("code/a.c", "plot.svg", "plot.svgz")
    plot.run("accept").fails("did not write `plot.svg`", "did you mean `plot.svgz`")
