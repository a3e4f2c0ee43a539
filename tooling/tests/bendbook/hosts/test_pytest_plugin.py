"""`pytest --bendbook`."""

import os
from xml.etree import ElementTree

import pytest
from book_kit import POW2


@pytest.fixture
def mixed(book):
    book.write("code/pow2.bend", POW2)
    book.counting("wrong")
    book.manifest("""
        [pow2]
        source = "pow2.bend"
        expect = 1024
        threads = [1, 4096]
        [wrong]
        source = "wrong.c"
        expect = 2
    """)
    book.chapter('{{ quote("wrong.c") }}\n\n{{ quote("gone.c") }}')
    return book


def test_each_example_and_lane_is_a_test_in_junit_and_failures_are_annotations(mixed):
    env = os.environ | {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(mixed.root)}
    ran = mixed.spawn("pytest", "--bendbook", "--junitxml=out.xml", env=env).fails("expected 2, found 1")
    cases = ElementTree.parse(mixed.root / "out.xml").iter("testcase")
    assert {case.get("name"): [child.tag for child in case] for case in cases} == {
        "pow2[cpu:1]": [],
        "pow2[cpu:4096]": ["skipped"],
        "wrong[cpu]": ["failure"],
        "chapters/index.md": ["failure"],
        "settings": [],
    }
    assert "\n::error file=chapters/index.md,line=3," in ran.stdout
    assert "\n::error file=chapters/index.md,line=5," in ran.stdout


def test_k_selects_what_is_run_and_without_the_flag_nothing_is(mixed):
    assert "1 passed, 1 skipped, 3 deselected" in mixed.spawn("pytest", "--bendbook", "-k", "pow2").ok().said
    assert mixed.spawn("pytest").code == pytest.ExitCode.NO_TESTS_COLLECTED
    assert mixed.runs() == []


@pytest.mark.parametrize(
    "directive", ['checksum("wrong")', 'quote("wrong.c")', 'checks("wrong")', "examples()"]
)
def test_a_chapters_test_fails_for_what_the_chapter_shows(mixed, directive):
    mixed.write("chapters/other.md", f"{{{{ {directive} }}}}")
    mixed.spawn("pytest", "--bendbook", "-k", "other.md").fails("expected 2, found 1", "1 failed")
