"""Small real books for tests, and ways to read what they publish."""

import contextlib
import copy
import json
import os
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import yaml
from bs4 import BeautifulSoup, Tag
from click.testing import CliRunner

from bendbook.hosts import cli

REPOSITORY = Path(__file__).parents[3]
MATERIAL = {"name": "material", "font": False}
BARE = {"name": None, "custom_dir": str(Path(__file__).with_name("bare_theme"))}  # builds in half the time

POW2 = """\
import Base

# Two to the power of depth.
def pow2(+depth: Nat) -> U32:
  match depth:
    case 0n:
      1
    case 1n+below:
      left right = pow2(below) pow2(below)
      (left + right : U32)

def main() -> IO(Unit):
  IO.print(U32.show(pow2(10n)))
"""
POW2_ON_DEVICE = POW2.replace("pow2(10n)", "pow2!(10n)")


def c_program(body, before=""):
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "string", "unistd"))
    return f"{headers}{before}\nint main(int argc, char **argv) {{\n  {body}\n  return 0;\n}}\n"


def c_printing(text):
    return c_program(f"puts({json.dumps(str(text))});")


@dataclass
class Ran:
    code: int
    stdout: str
    stderr: str

    @property
    def said(self):
        return self.stdout + self.stderr

    def ok(self):
        assert self.code == 0, self.said
        return self

    def fails(self, *phrases):
        assert self.code == 1, self.said
        assert "Traceback" not in self.said.replace("| Traceback", "")  # an example's own is shown
        for phrase in phrases:
            assert phrase in self.said, self.said
        return self


class Book:
    def __init__(self, root, theme=BARE):
        self.root, self.theme = root, theme
        self.counter = root.parent / f"{root.name}-runs"
        self.configure()
        self.write("chapters/index.md", "# Home\n")
        (root / "code").mkdir()

    def configure(self, site=None, **options):
        config = {
            "site_name": "Test",
            "docs_dir": "chapters",
            "theme": self.theme,
            "plugins": [{"bendbook": {"bend": "bendlet", **options}}],
            **(site or {}),
        }
        self.write("mkdocs.yml", yaml.safe_dump(config, sort_keys=False))

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_text()

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def prepend(self, name, text):
        self.write(name, text + self.read(name))

    def chapter(self, text):
        """The home page: a title, a blank line, then `text` from line 3."""
        self.write("chapters/index.md", "# Home\n\n" + textwrap.dedent(text).strip("\n") + "\n")

    def manifest(self, text):
        self.write("code/examples.toml", textwrap.dedent(text).lstrip("\n"))

    def become_the_starter(self):
        """With a set number of rounds: beside other tests, retakes would run to their limit."""
        self.run("init", self.root.with_name("starter")).ok()
        self.root = self.root.with_name("starter")
        self.manifest(self.read("code/examples.toml") + "runs = 3\n")

    def become_an_mdbook(self, options=""):
        (self.root / "mkdocs.yml").unlink()
        own = (
            f'[preprocessor.bendbook]\ncommand = "bendbook mdbook"\nbefore '
            f'= ["links"]\nbend = "bendlet"\n{options}\n'
        )
        self.write("book.toml", f'[book]\nsrc = "chapters"\n{own}')
        self.write("chapters/SUMMARY.md", "[Home](index.md)\n")

    def counting(self, name, then='puts("1");'):
        """A C program that leaves its name in a log outside the book each time that it runs."""
        log = f'FILE *log = fopen("{self.counter}", "a"); fputs("{name}\\n", log); fclose(log);'
        self.write(f"code/{name}.c", c_program(f"{log}\n  {then}"))

    def runs(self):
        """What has run since the last call."""
        names = self.counter.read_text().split() if self.counter.exists() else []
        self.counter.unlink(missing_ok=True)
        return sorted(names)

    def run(self, *args):
        with contextlib.chdir(self.root):
            result = CliRunner().invoke(cli.main, list(map(str, args)), catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    def git(self, *args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        done = subprocess.run(
            ["git", *identity, *map(str, args)], cwd=self.root, capture_output=True, text=True
        )
        return Ran(done.returncode, done.stdout, done.stderr)

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main").ok()
            self.write(".gitignore", "site/\n.cache/\n")
        self.git("add", "-A").ok()
        self.git("commit", "--allow-empty", "-m", "All").ok()

    def clone(self, name):
        other = copy.copy(self)
        other.root = self.root.with_name(name)
        self.git("clone", ".", other.root).ok()
        return other

    def start(self, module, *args, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([sys.executable, "-m", module, *args], cwd=self.root, **options)

    def spawn(self, module, *args, **options):
        return finish(self.start(module, *args, **options))

    def build(self, *args):
        return self.spawn("mkdocs", "build", *args)

    def results(self, *args):
        """The report's rows by example and lane."""
        rows = json.loads(self.run("check", "--json", *args).stdout)["results"]
        return {(row["example"], row["lane"]): row for row in rows if "origin" not in row}

    def page(self, name="index.html"):
        return article(self.read(f"site/{name}"))

    def published(self):
        self.run("accept").ok()
        self.build("--strict").ok()
        return self.page()


def mdbook(book, *args):
    command = ["mdbook", *(args or ["build"])]
    done = subprocess.run(command, cwd=book.root, capture_output=True, text=True, timeout=180)
    return Ran(min(done.returncode, 1), done.stdout, done.stderr)


def finish(process):
    stdout, stderr = process.communicate(timeout=180)
    return Ran(process.returncode, stdout or "", stderr or "")


class Element(Tag):
    """BeautifulSoup's, with two conveniences."""

    @property
    def words(self):
        return " ".join(self.text.split())

    def one(self, selector):
        (found,) = self.select(selector)
        return found


def article(html):
    """A page's article, or all of a page that has none."""
    options = {"multi_valued_attributes": None, "preserve_whitespace_tags": {"main", "pre"}}
    soup = BeautifulSoup(f"<main>{html}</main>", "html.parser", element_classes={Tag: Element}, **options)
    return soup.article or soup.main


def rows(table):
    return [[cell.words for cell in row.select("th, td")] for row in table.select("tr")]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def noting_pid(path):
    """C that appends the process's id to a file."""
    return f'{{ FILE *f = fopen("{path}", "a"); fprintf(f, "%d\\n", getpid()); fclose(f); }}'


def pids_in(path):
    return [int(word) for word in path.read_text().split()] if path.exists() else []


def put_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
