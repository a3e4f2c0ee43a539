"""Generated include lines and sources: our text against real Snippets' and real mdBook's."""

import random
import subprocess

import markdown
import pymdownx
import pytest
from book_kit import article

from bendbook.hosts.project import open_project
from bendbook.pipeline import check
from bendbook.render.walk import views_of

CASES = 400
NAMES = ["a", "b", "a-b", "A"]
CODE = ["x", "let y = 1;", "", "  ", "<b>&amp;", "*z* `q`", "{{ v }}", "é", "#[test]"]


def source(rng, marks):
    lines = [
        rng.choice(["", "  ", "    "])
        + (rng.choice(marks).format(rng.choice(NAMES)) if rng.random() < 0.4 else rng.choice(CODE))
        for _ in range(rng.randint(4, 14))
    ]
    return "\n".join(lines) + rng.choice(["\n", "\n", "end"])


def ours(book, config):
    """The text of each chapter's fence, or None where bendbook refuses the line."""
    project = open_project(book.root / config)
    verdict = check(project.settings, sorted(project.chapters))
    refused = {problem.place.file: problem.message for problem in verdict.problems if problem.kind == "error"}
    for message in refused.values():  # where the other tool shows nothing, or less than was asked for
        assert any(
            why in message for why in ("past the", "reversed", "no `ANCHOR", "no lines", "not open", "line 0")
        ), message
    return {
        chapter.name: views_of(chapter.spans[0], verdict)[0].text
        for chapter in verdict.book.chapters
        if chapter.spans and chapter.name not in refused
    }


def snippets_line(rng, name):
    def number():
        return rng.choice(["", 0, 1, 2, 3, 4, 6, -1, -2, -3, -5])

    def part():
        return rng.choice([f"{number()}:{number()}", str(number() or 1)])

    selection = rng.choice(
        ["", f":{rng.choice(NAMES)}", f":{rng.choice(NAMES)}", f":{part()}", f":{part()},{part()}"]
    )
    indent, target = rng.choice(["", "", "  "]), f"code/{name}{selection}"
    return rng.choice([f'{indent}--8<-- "{target}"', f"-8<-\n{indent}{target}\n-8<-"])


@pytest.mark.parametrize("dedent", [False, True])
def test_snippets(book, dedent):
    options = {"base_path": [str(book.root)], "dedent_subsections": dedent}
    book.configure(includes=["snippets"], site={"markdown_extensions": [{"pymdownx.snippets": options}]})
    marks = ["# --8<-- [start:{}]", "# --8<-- [end:{}]", "x # -8<- [ start : {} ]", "# ;--8<-- [end:{}]"]
    if pymdownx.__version_info__ < (14,):  # which obeyed an escaped mark outside a section
        marks.pop()
    bodies = {}
    for seed in range(CASES):
        rng = random.Random(seed)
        book.write(f"code/{seed}.txt", source(rng, marks))
        bodies[f"chapters/{seed}.md"] = f"top\n{snippets_line(rng, f'{seed}.txt')}\nbottom"
        book.write(f"chapters/{seed}.md", f"```\n{bodies[f'chapters/{seed}.md']}\n```\n")
    snippets = markdown.Markdown(
        extensions=["pymdownx.snippets"], extension_configs={"pymdownx.snippets": options}
    )
    found = ours(book, "mkdocs.yml")
    assert len(found) > CASES / 2
    for name, text in found.items():
        theirs = snippets.preprocessors["snippet"].run(bodies[name].split("\n"))
        assert [line.rstrip() for line in text.split("\n")] == [line.rstrip() for line in theirs], bodies[
            name
        ]


def mdbook_line(rng, name):
    first, last, anchor = rng.randint(0, 4), rng.randint(2, 7), rng.choice(NAMES)
    selection = rng.choice(
        ["", ":", f":{first}", f":{first}:", f"::{last}", f":{first}:{last}", *[f":{anchor}"] * 5]
    )
    command, space = rng.choice(["include", "rustdoc_include"]), rng.choice(["", " "])
    before, after = rng.choice([("", ""), ("", ""), ("  ", ""), ("f(", ");")])
    return f"{before}{{{{{space}#{command} ../code/{name}{selection}{space}}}}}{after}"


@pytest.mark.needs("mdbook")
def test_mdbook(book):
    def built(names, *preprocessor):
        book.write("src/SUMMARY.md", "".join(f"- [x]({name.removeprefix('src/')})\n" for name in names))
        book.write("book.toml", "\n".join(["[output.markdown]", *preprocessor]))
        subprocess.run(["mdbook", "build"], cwd=book.root, check=True, capture_output=True)
        return {name: book.read(name.replace("src/", "book/")) for name in names}

    def fence(text):
        return text[text.index("```rust") :].rstrip()

    own = ("[preprocessor.bendbook]", 'command = "bendbook mdbook"', 'before = ["links"]')
    marks = [
        "// ANCHOR: {}",
        "// ANCHOR: {}",
        "// ANCHOR_END: {}",
        "x /* ANCHOR_END:{} */",
        "y // ANCHOR:  {}",
    ]
    for seed in range(CASES):
        rng = random.Random(seed)
        book.write(f"code/{seed}.rs", source(rng, marks))
        book.write(f"src/{seed}.md", f"```rust\ntop\n{mdbook_line(rng, f'{seed}.rs')}\nbottom\n```\n")
    theirs = built([f"src/{seed}.md" for seed in range(CASES)])
    book.write("book.toml", "\n".join(own))
    found = ours(book, "book.toml")
    assert len(found) > CASES / 2
    for name, text in found.items():  # the lines that a reader sees, as under MkDocs
        visible = [line for line in theirs[name].split("\n")[1:-2] if not line.lstrip().startswith("# ")]
        if "rustdoc" not in book.read(name) or ("\n{{" in book.read(name) and ");" not in book.read(name)):
            assert text.split("\n") == visible, name
    book.write("src/SUMMARY.md", "".join(f"- [x]({name.removeprefix('src/')})\n" for name in found))
    book.run("accept", "-f", "book.toml").ok()
    for name, text in built(found, *own).items():
        assert fence(text) == fence(theirs[name]), name
        assert article(text).one(".bb-origin").text.startswith(name[4:-3] + ".rs")
