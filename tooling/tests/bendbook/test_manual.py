"""The manual's examples build, and its reference leaves nothing out."""

import json
import os
import re
import shutil
import tomllib

import jsonschema
import pytest
import yaml
from book_kit import REPOSITORY, article, c_printing

from bendbook.directives.registry import DIRECTIVES
from bendbook.hosts import cli
from bendbook.model.examples import Table
from bendbook.model.settings import Options, Recipe

# A path in backticks, alone on its line, names the file that the next fence holds.
FILE = re.compile(r"^`([\w/.-]+)`:\n\n(`{3,})\w*\n(.*?\n)\2$", re.M | re.S)
MANUAL = REPOSITORY / "docs/pages"
PAGES = [*REPOSITORY.glob("*.md"), *sorted(MANUAL.rglob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if FILE.search(page.read_text())], ids=lambda p: p.stem
)
def test_a_pages_files_build_in_the_starter_book(book, page):
    book.become_the_starter()
    for name, _, text in FILE.findall(page.read_text()):
        book.write(name, text)
    book.run("accept").ok()
    assert "; 0 problems" in book.build("--strict").ok().said


def test_the_reference_names_every_directive_key_option_and_flag():
    wanted = {
        "directives figures charts": [
            word for name, record in DIRECTIVES.items() for word in (name, *record.__struct_fields__)
        ],
        "manifest": Table.__struct_fields__,
        "options languages": Options.__struct_fields__ + Recipe.__struct_fields__,
        "commands": [
            word
            for name, command in cli.main.commands.items()
            for word in (name, *(flag for option in command.params for flag in option.opts if flag[0] == "-"))
        ],
    }
    for page, words in wanted.items():
        text = "".join((MANUAL / f"reference/{name}.md").read_text() for name in page.split())
        spans = re.findall(r"`([^`\n]+)`", text)
        assert not set(words) - set(re.findall(r"[\w-]+", " ".join(spans))), page


def test_every_directive_and_key_is_shown_beside_its_result():
    demos = "".join(
        demo
        for page in PAGES
        for demo in re.findall(r"^!!! demo\n((?:(?:    .*)?\n)*)", page.read_text(), re.M)
    )
    assert not DIRECTIVES.keys() - set(re.findall(r"\{\{ (\w+)\(", demos))
    comments = "".join(re.findall(r"<!-- bendbook: example.*", demos))
    keys = re.findall(r"(\w+) ?=", comments + (REPOSITORY / "docs/code/examples.toml").read_text())
    assert not set(Table.__struct_fields__) - set(keys)


@pytest.mark.needs("manual")
def test_a_demo_has_its_source_and_then_its_result():
    source, result = article((REPOSITORY / "docs/site/index.html").read_text()).select(".demo")
    assert '{{ checksum("sum") }}' in source.text and "It prints 4290772992" in result.words


def test_the_schemas_take_our_own_books_and_refuse_a_typo(book):
    manifest, options = (
        jsonschema.Draft202012Validator(json.loads(book.run("schema", name).ok().stdout))
        for name in ("manifest", "options")
    )
    manifest.validate(tomllib.loads((REPOSITORY / "code/examples.toml").read_text()))
    for wrong in ({"source": "a.c", "expcet": 1}, {"source": "a.c", "runs": 0}, {"args": []}):
        assert not manifest.is_valid({"a": wrong})
    options.validate(yaml.safe_load((REPOSITORY / "docs/mkdocs.yml").read_text()))
    options.validate({"plugins": ["search", "bendbook", {"bendbook": None}]})
    assert not options.is_valid({"plugins": [{"bendbook": {"langauges": []}}]})
    assert not options.is_valid(
        {"preprocessor": {"bendbook": {"command": "bendbook mdbook", "timeout": "x"}}}
    )


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_manuals_directive_takes_one_module_and_one_entry(book, tmp_path):
    package = shutil.copytree(REPOSITORY / "tooling/bendbook", tmp_path / "copy/bendbook")
    module = re.search(r"```python\n(.*?)```", (MANUAL / "reasons/extending.md").read_text(), re.S)[1]
    (package / "directives/printed.py").write_text(module)
    registry = package / "directives/registry.py"
    entered = registry.read_text().replace("    Quote,\n", "    Quote,\n    Printed,\n")
    registry.write_text("from bendbook.directives.printed import Printed\n" + entered)
    env = os.environ | {"PYTHONPATH": str(package.parent)}
    book.write("code/a.c", c_printing("1\n2") + "#|1\n#|2\n")
    book.chapter('It prints {{ printed("a.c", at_most=2) }} lines.')
    book.spawn("mkdocs", "build", "--strict", env=env).ok()
    assert "It prints 2 lines." in book.page().words
    book.edit("chapters/index.md", "=2", "=1")
    book.spawn("bendbook", "check", env=env).fails("index.md:3: expected at most 1 lines, found 2")
