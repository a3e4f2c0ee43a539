"""What a reviewer gets: `bendbook diff`, and GitHub's summary and workflow."""

import random
import re
import subprocess

import pytest
import yaml
from book_kit import article, rows
from markdown_it import MarkdownIt

from bendbook.model.measurements import Times
from bendbook.timing.changes import has_changed
from bendbook.timing.figures import figure_of

pytestmark = pytest.mark.needs("git")


def test_diff_gives_outputs_quotes_and_times_and_runs_nothing(book):
    book.counting("a", 'usleep(150000); puts("<b>old</b>");')
    book.write("code/t.txt", "one\ntwo\nthree\n")
    book.manifest('[a]\nsource = "a.c"\nruns = 5')
    book.chapter('{{ time("a") }}\n\n{{ quote("t.txt", lines="2") }}\n\n{{ quote("t.txt", lines="3") }}')
    book.run("accept").ok()
    book.run("record", "desk").ok()
    book.commit()
    assert "No output, quote or recorded time differs" in book.run("diff").ok().stdout
    book.counting("a", 'usleep(300000); puts("```new");')
    book.write("code/t.txt", "zero\none\n2\nthree\n")
    book.chapter('{{ time("a") }}\n\n{{ quote("t.txt", lines="3") }}\n\n{{ quote("t.txt", lines="4") }}')
    book.run("accept").ok()
    book.run("record", "desk").ok()
    book.commit()
    book.runs()
    page = article(MarkdownIt().enable("table").render(book.run("diff", "HEAD^").ok().stdout))
    assert [each.text for each in page.select("pre")] == ["-<b>old</b>\n+```new\n", "-two\n+2\n"]
    assert re.fullmatch(r"(1\.[89]|2\.[012])× slower", rows(page.one("table"))[1][-1]) and book.runs() == []
    assert book.run("diff", "nowhere").code == 2


def test_diff_needs_a_repository(book):
    book.run("diff").fails("is not in a Git repository")


def test_recordings_of_one_program_differ_by_noise_and_one_twice_as_slow_does_not():
    chance = random.Random(1)

    def recorded(seconds):
        day = chance.lognormvariate(0, 0.08)
        runs = tuple(seconds * day * chance.lognormvariate(0, 0.05) for _ in range(chance.choice([3, 5, 9])))
        return figure_of(
            Times(seconds=runs, sitting="s", rounds=tuple(range(len(runs))), lost=(0,) * len(runs))
        )

    same = [has_changed(recorded(0.1), recorded(0.1), is_same_program=True, is_wall=True) for _ in range(200)]
    slower = [
        has_changed(recorded(0.1), recorded(0.2), is_same_program=False, is_wall=True) for _ in range(200)
    ]
    assert sum(same) <= 2 and sum(slower) >= 198


def test_all_problems_and_the_diff_go_into_the_steps_summary(book, tmp_path, monkeypatch):
    book.commit()
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
    book.run("diff").ok()
    book.chapter("\n\n".join(f'{{{{ quote("missing{n}.c") }}}}' for n in range(12)))
    book.build().fails()
    assert "The book since HEAD" in summary.read_text()
    assert all(f"missing{n}.c" in summary.read_text() for n in range(12))


@pytest.mark.needs("actionlint")
@pytest.mark.parametrize("host", ["mkdocs", "mdbook"])
def test_the_workflow_for_github_is_valid_and_overwrites_nothing(book, host):
    if host == "mdbook":
        book.become_an_mdbook()
    book.commit()
    book.run("init", "--github").ok()
    assert subprocess.run(["actionlint"], cwd=book.root).returncode == 0
    steps = yaml.safe_load(book.read(".github/workflows/book.yml"))["jobs"]["check"]["steps"]
    install, _, build = (step["run"] for step in steps if "run" in step)
    assert (book.root / install.split()[2]).is_file() and build.startswith(f"{host} build")
    book.run("init", "--github").fails("already exists")
