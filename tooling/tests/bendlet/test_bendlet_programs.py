"""Each file in programs/ ends with what it must print, and prints it cleanly under the sanitizers too."""

import pytest
from bendlet_harness import (
    PROGRAMS,
    SMALL_STACKS,
    Outcome,
    build,
    compile_c,
    emit,
    expectation,
    own_c,
    rts,
    run,
    sanitized,
)

each_program = pytest.mark.parametrize("source", sorted(PROGRAMS.glob("*.bend")), ids=lambda path: path.stem)


@each_program
def test_prints_what_it_expects(source, tmp_path):
    binary = build(source, tmp_path)
    for threads in (1, 4):
        assert run(binary, *rts("--threads", threads)) == Outcome(0, expectation(source), "")


@each_program
def test_is_clean_under_the_address_and_leak_sanitizers(source, tmp_path):
    binary = sanitized(emit(source, tmp_path), "address,undefined")
    assert run(binary, *rts("--threads", 3), *SMALL_STACKS) == Outcome(0, expectation(source), "")


@pytest.mark.needs("linux")  # Apple's clang has no LeakSanitizer
def test_the_leak_sanitizer_would_notice_a_missing_drop(tmp_path):
    c_file = emit(PROGRAMS / "closures.bend", tmp_path)
    text = c_file.read_text()
    assert "value->destroy(value);" in text
    c_file.write_text(text.replace("value->destroy(value);", ";"))
    assert "LeakSanitizer" in run(sanitized(c_file, "address"), *SMALL_STACKS).stderr


@pytest.mark.parametrize("name", ["forks", "borrowing"])
def test_shared_values_are_clean_under_the_thread_sanitizer(name, tmp_path):
    source = PROGRAMS / f"{name}.bend"
    binary = sanitized(emit(source, tmp_path), "thread")
    assert run(binary, *rts("--threads", 4), *SMALL_STACKS) == Outcome(0, expectation(source), "")


@pytest.mark.needs("two-cores")
def test_the_thread_sanitizer_would_notice_a_count_that_is_not_atomic(tmp_path):
    c_file = emit(PROGRAMS / "borrowing.bend", tmp_path)
    text = c_file.read_text()
    assert "options.threads == 1 ?" in text
    c_file.write_text(text.replace("options.threads == 1 ?", "1 ?"))
    assert "ThreadSanitizer" in run(sanitized(c_file, "thread"), *rts("--threads", 4), *SMALL_STACKS).stderr


@pytest.mark.needs("clang")
@each_program
def test_clang_agrees(source, tmp_path):
    binary = compile_c(emit(source, tmp_path), "-O0", compiler="clang")
    assert run(binary) == Outcome(0, expectation(source), "")


def test_the_idioms_are_rewritten_and_the_near_misses_are_not(tmp_path):
    program = own_c(PROGRAMS / "idioms.bend", tmp_path)
    assert (program.count("(u32)((int)"), program.count(") >> 63)")) == (5, 4)
