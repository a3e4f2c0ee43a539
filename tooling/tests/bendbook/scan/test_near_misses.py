"""What nearly is a tying comment or a directive is read or refused, and never passed over."""

import pytest
from book_kit import c_printing

from bendbook.hosts.project import open_project
from bendbook.scan.chapters import read_chapters


@pytest.fixture
def book(book):
    book.write("code/a.c", c_printing(42) + "#|42\n")
    return book


def read(book, text):
    book.chapter(text)
    project = open_project(book.root / "mkdocs.yml")
    (chapter,), problems = read_chapters(project.settings, project.chapters)
    return chapter, problems


@pytest.mark.parametrize(
    "comment",
    [
        "<!--- bendbook: @ --->",
        "<!-- bendbook: @ --->",
        "<!-- bendbook: {{ @ }} -->",
        "<!-- {{ bendbook: @ }} -->",
        "<!-- bendbok: @ -->",
        "<!-- bend-book: @ -->",
        "<!-- Bend Book: @ -->",
        "<!-- bend: @ -->",
        "<!-- bendbook @ -->",
        "<!--BENDBOOK:@-->",
        "<!-- bendbook; @ -->",
        "<!-- bendbook:: @ -->",
        "<!-- bendbook.@ -->",
        "<!-- bendbook\uff1a @ -->",
        "<!--\xa0bendbook\xa0:\xa0@\xa0-->",
        "<!--\u200b bendbook: @ -->",
        "<!--\nbendbook:\n@\n-->",
        "<!\u2014 bendbook: @ \u2014>",
        "<!-- bendbook: @ \u2013>",
        "<!- bendbook: @ ->",
        "<-- bendbook: @ -->",
        "<! -- bendbook: @ -- >",
        "<!-- @ -->",
        '<!-- bendbook: Output("a.c") -->',
        '<!-- bendbook: ouput "a.c" -->',
        '<!-- bendbook: prints("a.c") -->',
        "<!-- bendbook: output a.c -->",
        "<!-- bendbook output a.c -->",
        "<!-- bendbok: output a.c -->",
    ],
)
def test_a_near_miss_of_a_tie_is_read_or_refused(book, comment):
    chapter, problems = read(book, comment.replace("@", 'output("a.c")') + "\n```text\n41\n```")
    assert {found.place.line for found in (*chapter.uses, *problems)} == {3}


@pytest.mark.parametrize(
    "text",
    [
        "<!-- bendbook: a note -->",
        "<!-- bendbook: examples are below -->",
        '<!-- bendbook: see "Timing" -->',
        "<!-- bendbook quotes this file -->",
        "<!-- handbook: example of a loop -->",
        '<!-- TODO: output("a.c") -->',
        '<!-- {{ output("a.c") }} -->',
        '`<!--- bendbok: output("a.c") --->`',
    ],
)
def test_a_note_stays_a_note(book, text):
    chapter, problems = read(book, f"{text}\n```text\n41\n```")
    assert not chapter.spans and not problems


@pytest.mark.parametrize(
    "expression",
    [
        *("@ ** 2", "@ // @", '"a" + @', "@ % 2", "not @", "@ == 42", "@ or 1", '"4" in @', "@ | upper"),
        *(
            "@ is string",
            "@ if true else 1",
            "1 if @ else 2",
            "[@] | first",
            '(@ ~ "a") * 2',
            "2 * output('a')",
        ),
    ],
)
def test_a_directives_result_is_not_computed_with(book, expression):
    _, (problem,) = read(book, "{{ " + expression.replace("@", 'checksum("a.c")') + " }}")
    assert problem.place.line == 3 and "cannot be computed with" in problem.message


def test_text_can_be_joined_and_arguments_computed(book):
    chapter, problems = read(book, '{{ "(" ~ time("a" ~ ".c", per=2 ** 24) ~ (2 * 3 ~ ")") }}')
    opening, use, *rest = chapter.spans[0].parts
    assert not problems and (opening, *rest) == ("(", "6", ")")
    assert (use.directive.example, use.directive.per) == ("a.c", 2**24)


@pytest.mark.parametrize(
    "text",
    [
        '{{ output("a.c", "cpu", lines="3-4") }}',
        '{{ quote("a.c", "3-4") }}',
        '<!-- bendbook: output("a.c", "cpu", lines = "3-4") -->\n```\n```',
    ],
)
def test_a_use_knows_where_its_line_numbers_are_written(book, text):
    chapter, _ = read(book, text)
    (numbers,) = chapter.uses[0].numbers
    assert (numbers.argument, chapter.text[numbers.start : numbers.end]) == ("lines", '"3-4"')


@pytest.mark.parametrize("text", ['{ checksum("a.c") }}', '{ { checksum("a.c") } }', '{checksum("a.c")}}'])
def test_a_directive_with_a_mistyped_opening_is_refused_in_prose_alone(book, text):
    _, (problem,) = read(book, f"It prints {text}.")
    assert problem.place.line == 3 and "is not opened" in problem.message
    assert not read(book, f'`{text}`, \\{{{{ checksum("a.c") }}}} and {{ sqrt(2) }}}}')[1]
