"""`bendbook render` overwrites nothing of the author's."""

import pytest

TOML = (
    '[book]\nsrc = "."\n[preprocessor.bendbook]\n'
    'command = "bendbook mdbook"\nbefore = ["links"]\ncode_dir = "."\n'
)


def refuses(book, target):
    def files():
        return {p: p.read_bytes() for p in book.root.rglob("*") if p.is_file() and ".cache" not in p.parts}

    before = files()
    book.run("render", target).fails("render into another folder")
    assert files() == before


@pytest.mark.parametrize(
    "target", [".", "..", "chapters", "chapters/x", "code", "book", "book/measurements", "link"]
)
def test_the_books_own_folders_are_refused(book, target):
    book.write("book/templates/inline.html", "mine")
    (book.root / "link").symlink_to("chapters")
    refuses(book, target)


@pytest.mark.parametrize("own", ["chapters/index.md", "mkdocs.yml", "code/a.txt"])
def test_a_link_in_either_direction_is_refused(book, own):
    book.write("code/a.txt", "mine")
    book.run("render", "out").ok()
    book.run("render", "out").ok()
    written = book.root / "out/index.md"
    written.unlink()
    written.symlink_to(book.root / own)
    refuses(book, "out")
    if own != "code/a.txt":  # which is not read through a link
        (book.root / own).replace(written)
        (book.root / own).symlink_to(written)
        refuses(book, "out")


def test_a_book_in_one_folder_renders_only_into_a_folder_without_its_files(book):
    (book.root / "mkdocs.yml").unlink()
    book.write("book.toml", TOML)
    book.write("SUMMARY.md", "- [A](index.md)\n- [B](chapters/index.md)\n")
    book.write("index.md", "# A")
    book.write("drafts/index.md", "Not yet in the summary.")
    for target in (".", "chapters", "drafts"):
        refuses(book, target)
    book.run("render", "out").ok()
    assert book.read("out/index.md") == "# A"
