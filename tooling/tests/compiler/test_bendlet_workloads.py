"""The book's programs, at sizes whose checksums are published or come from plain C."""

import pytest
from bendlet_harness import CODE, ON_DEVICE, SMALL_STACKS, Outcome, build, emit, launches, rts, run, sanitized

BIG_CALLS = {
    "pow2": ("pow2.bend", "pow2!(26n)"),
    "nothing": ("floor.bend", "nothing!(0)"),
    "render": ("mandelbrot/main.bend", "render!(18n, 51n)"),
    "queens": ("queens/main.bend", "queens!(17n, 17, 11730)"),
    "nbody": ("nbody/main.bend", "nbody!(17n, 300n)"),
    "bitonic": ("tree-bitonic/main.bend", "bitonic!(23n)"),
}
FLAT = {
    "pow2!(2n)": 4,
    "pow2!(20n)": 1048576,
    "nothing!(0)": 0,
    "render!(2n, 7n)": 887240761,
    "render!(16n, 16n)": 1317326172,
    "queens!(10n, 5, 625)": 774553824,
    "queens!(12n, 8, 4096)": 3689922158,
    "nbody!(7n, 300n)": 2215450620,
}
CHECKSUMS = FLAT | {"bitonic!(8n)": 971629740}


def calling(call, directory):
    name, big = BIG_CALLS[call.partition("!")[0]]
    text = (CODE / name).read_text()
    assert text.count(big) == 1
    source = directory / "resized.bend"
    source.write_text(text.replace(big, call))
    return source


@pytest.mark.parametrize("call", CHECKSUMS)
def test_gives_its_checksum(call, tmp_path):
    binary = build(calling(call, tmp_path), tmp_path)
    for threads in (1, 3):
        assert run(binary, *rts("--threads", threads)) == Outcome(0, f"{CHECKSUMS[call]}\n", "")


@pytest.mark.needs("opencl")
@pytest.mark.parametrize("call", FLAT)
def test_gives_its_checksum_on_the_device(call, tmp_path):
    outcome = run(build(calling(call, tmp_path), tmp_path), *ON_DEVICE)
    assert (outcome.status, outcome.stdout) == (0, f"{FLAT[call]}\n")
    assert launches(outcome) > 0


def test_cells_that_move_between_threads_are_clean_under_the_thread_sanitizer(tmp_path):
    source = calling("bitonic!(13n)", tmp_path)
    expected = run(build(source, tmp_path), *rts("--threads", 1))
    binary = sanitized(emit(source, tmp_path), "thread")
    assert run(binary, *rts("--threads", 4), *SMALL_STACKS) == Outcome(0, expected.stdout, "")
