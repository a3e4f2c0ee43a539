"""Fences that continue each other, and fragments that a wrapper makes whole."""

import pytest


def fence(name, text, keys="", language="python"):
    return f'<!-- bendbook: example("{name}"{keys and ", "}{keys}) -->\n```{language}\n{text}\n```\n\n'


def chain(*texts, language="python", first=""):
    """Each is a text, or a text and its keys. The texts start at lines 5, 10, 15 and so on."""
    found = ""
    for number, each in enumerate(texts):
        text, keys = each if isinstance(each, tuple) else (each, "")
        keys = ", ".join(filter(None, [f'continues="f{number - 1}"' if number else first, keys]))
        found += fence(f"f{number}", text, keys, language)
    return found


@pytest.fixture
def book(book):
    book.configure(languages=["python"], toolchains={"sh": {"suffixes": [".sh"], "run": ["sh", "{source}"]}})
    return book


@pytest.mark.parametrize(
    ("language", "start", "step"),
    [
        ("python", "n = 0; open('{}', 'a').write('ran ')", "n += 1; print(n)"),
        ("sh", "n=0; echo ran >> {}", "n=$((n + 1)); echo $n"),
    ],
)
def test_a_chain_costs_one_run_and_each_fence_has_its_own_output(book, language, start, step):
    steps = ((step, f'expect="{n}"') for n in range(1, 20))
    book.chapter(
        chain((start.format(book.counter), 'expect=""'), *steps, language=language) + '{{ output("f7") }}'
    )
    book.build("--strict").ok()
    assert book.runs() == ["ran"] and book.page().one(".bb-output pre").text == "7"
    book.edit("chapters/index.md", 'expect="12"', 'expect="13"')
    book.run("check").fails("`f12` on cpu: expected 13, found 12", "; 1 problem")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("print(1 / 0)", "exited with status 1"),
        ("print(1 +)", "has a syntax error"),
        ("raise SystemExit", "ends the run, so what follows it never runs"),
        ("while True: pass", "was stopped at the time limit"),
    ],
)
def test_one_fault_in_a_chain_is_one_problem_at_its_own_fence(book, fault, message):
    book.chapter(
        chain(*((text, 'expect=""') for text in ("a = 1", fault, "b = 2", "c = 3")), first="timeout=2")
    )
    ran = book.run("check").fails("`f1`", message, "; 1 problem")
    assert ran.said.count("chapters/index.md:10:" if "1" in fault else "chapters/index.md:8:")


def test_chains_may_branch_and_a_block_may_go_on(book):
    text = fence("a", "n = 1\nif n:\n    print('one')", 'expect="one"')
    text += fence("b", "    print('two')", 'continues="a", expect="two"')
    text += fence("c", "n / 0", 'continues="a", exit=1, stderr="ZeroDivision", expect=""')
    book.chapter(text + fence("d", "print(n)", 'continues="b", expect="1"'))
    assert "4 verified" in book.run("check").ok().said


def test_fragments_of_c_run_inside_their_wrapper_and_errors_name_the_chapter(book):
    book.write("code/shell.c", '#include <stdio.h>\nint main(void) {\n    {fragment}\n    puts("end");\n}\n')
    texts = [
        ('int n = 2; printf("%d\\n", n);', 'expect="2\\nend"'),
        ('printf("%d\\n", n * n);', 'expect="4"'),
    ]
    book.chapter(chain(*texts, language="c", first='wrap="shell.c"') + '{{ quote("shell.c") }}')
    badges = [badge.words for badge in book.published().select(".bb-badge")]
    assert (
        badges[1].endswith("it continues f0; it is a fragment, put into shell.c")
        and badges[2] == "used by f0"
    )
    book.edit("chapters/index.md", "n * n", "n * m")
    book.run("check").fails("chapters/index.md:10: `f1` on cpu does not compile", "| chapters/index.md:10:")


def test_bend_definitions_can_come_before_their_main(book):
    texts = ["import Base\ndef nine() -> U32: 9", ("def main() -> U32: nine()", 'expect="9"')]
    book.chapter(chain(*texts, language="bend"))
    assert "3 verified" in book.run("check").ok().said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (fence("a", "1", 'continues="b"'), "there is no table or fence `b` to continue"),
        (fence("a", "1", 'continues="b"') + fence("b", "1", 'continues="a"'), "goes in a circle"),
        (chain("1", "2", first="exit=1"), "nothing can continue `f0`, since that has `exit`"),
        (fence("a", "1") + fence("b", "true", 'continues="a"', "sh"), "`a` is in another language"),
        (chain("1", "2") + '{{ time("f1") }}', "has no time of its own"),
        (fence("a", "1", 'wrap="w.py"'), "`w.py` must hold `{fragment}` once, not 0 times"),
        (fence("a", "1", 'wrap="gone.py"'), "there is no file `code/gone.py`"),
    ],
)
def test_a_chain_or_wrapper_that_makes_no_sense_is_refused(book, text, message):
    book.write("code/w.py", "pass\n")
    book.chapter(text)
    book.run("check").fails("chapters/index.md:", message)


def test_a_command_that_fails_in_the_middle_of_a_shell_chain_is_a_problem(book):
    book.chapter(chain(*((text, 'expect=""') for text in ("true", "false", "true")), language="sh"))
    book.run("check").fails("index.md:8: `f1` on cpu exited with status 1", "; 1 problem")


def test_a_traceback_names_the_lines_of_its_own_fence(book):
    book.chapter(chain("def f():\n    1 / 0", ("n = 1\nf()", "exit=1")) + '{{ output("f1") }}')
    words = book.published().one(".bb-output").words
    assert 'File "f1.py", line 2, in <module>' in words and 'File "f0.py", line 2, in f' in words


def test_a_wrapper_indents_no_string_and_filters_apply_before_outputs_are_told_apart(book):
    book.write("code/w.py", "import os\nif True:\n    {fragment}\n")
    first = 'wrap="w.py", filters={"[0-9]+": "N"}, expect="N"'
    book.chapter(chain("print(os.getpid())", ('print("""a\nb""")', 'expect="a\\nb"'), first=first))
    book.run("check").ok()


@pytest.mark.needs("rustc")
def test_a_rust_fences_attribute_keeps_the_wrapper_that_it_inherits(book):
    book.configure(languages=["rust"])
    book.write("code/w.rs", "use std::collections::HashMap;\nfn main() { {fragment} }\n")
    text = fence("a", "let m = HashMap::<u8, u8>::new();", 'wrap="w.rs", expect=""', "rust")
    book.chapter(text + fence("b", "m.len();", 'continues="a"', "rust,compile_fail"))
    book.run("check").fails("`b` was expected to fail with `error`, but now compiles")
    book.edit("chapters/index.md", "compile_fail", "compilefail")
    book.run("check").fails("did you mean `compile_fail`?")
