"""The book's programs, at sizes whose checksums are published or come from plain C."""

import os
import shutil

import pytest
from bendlet_harness import (
    CODE,
    REPORT,
    SMALL_STACKS,
    Outcome,
    build,
    compile_c,
    emit,
    launches,
    rts,
    run,
    sanitized,
)

from bendbook.toolchains.machine import with_nvrtc

BIG_CALLS = {
    "pow2": ("pow2.bend", "pow2!(26n)"),
    "nothing": ("floor.bend", "nothing!(0)"),
    "render": ("mandelbrot/main.bend", "render!(18n, 51n)"),
    "queens": ("queens/main.bend", "queens!(17n, 17, 11730)"),
    "nbody": ("nbody/main.bend", "nbody!(17n, 300n)"),
    "bitonic": ("tree-bitonic/main.bend", "bitonic!(23n)"),
}
CHECKSUMS = {
    "pow2!(2n)": 4,
    "pow2!(20n)": 1048576,
    "nothing!(0)": 0,
    "render!(2n, 7n)": 887240761,
    "render!(16n, 16n)": 1317326172,
    "queens!(10n, 5, 625)": 774553824,
    "queens!(12n, 8, 4096)": 3689922158,
    "nbody!(7n, 300n)": 2215450620,
    "bitonic!(8n)": 971629740,
}
TINY = [
    ("pow2.bend", "26n", "6n"),
    ("floor.bend", "!(0)", "!(1)"),
    ("floor-twice.bend", "!(0)", "!(1)"),
    ("mandelbrot/main.bend", "18n, 51n", "1n, 7n"),
    ("mandelbrot/early.bend", "18n, 51n", "1n, 7n"),
    ("queens/main.bend", "17n, 17, 11730", "6n, 5, 60"),
    ("nbody/main.bend", "17n, 300n", "2n, 3n"),
    ("calls/main.bend", "16n, 0", "2n, 0"),
    ("tree-bitonic/main.bend", "23n", "4n"),
]


def resized(name, big, small, directory):
    shutil.copytree(CODE, directory / "code")
    source = directory / "code" / name
    assert source.read_text().count(big) == 1
    source.write_text(source.read_text().replace(big, small))
    return source


def calling(call, directory):
    return resized(*BIG_CALLS[call.partition("!")[0]], call, directory)


@pytest.mark.parametrize("call", CHECKSUMS)
def test_gives_its_checksum(call, tmp_path):
    binary = build(calling(call, tmp_path), tmp_path)
    for threads in (1, 3):
        assert run(binary, *rts("--threads", threads)) == Outcome(0, f"{CHECKSUMS[call]}\n", "")


@pytest.mark.parametrize("call", CHECKSUMS)
def test_gives_its_checksum_on_the_device(call, device, tmp_path):
    outcome = device.run(build(calling(call, tmp_path), tmp_path), *REPORT)
    assert (outcome.status, outcome.stdout) == (0, f"{CHECKSUMS[call]}\n")
    assert launches(outcome) > 0


def test_the_checked_calls_cover_the_books_kernels():
    with_bangs = {
        path.relative_to(CODE).as_posix() for path in CODE.rglob("*.bend") if "!(" in path.read_text()
    }
    assert with_bangs == {name for name, *_ in TINY}


@pytest.mark.needs("oclgrind")
@pytest.mark.parametrize(("name", "big", "tiny"), TINY, ids=[name for name, *_ in TINY])
def test_oclgrind_finds_no_race_and_no_bad_access(name, big, tiny, tmp_path):
    c_file = emit(resized(name, big, tiny, tmp_path), tmp_path)
    c_file.write_text(c_file.read_text().replace("NEEDS_F32 1", "NEEDS_F32 0"))  # Oclgrind does not claim it
    binary = compile_c(c_file, "-O0")
    oclgrind = ["oclgrind", "--data-races", "--uniform-writes", "--check-api", "--compute-units", 4]
    assert run(*oclgrind, binary, *rts("--gpu", "cpu-device", "--heap", "1MB")) == run(binary)


@pytest.mark.needs("gpu", "compute-sanitizer")
@pytest.mark.parametrize(("name", "big", "tiny"), TINY, ids=[name for name, *_ in TINY])
def test_compute_sanitizer_is_clean_on_a_real_gpu(name, big, tiny, tmp_path):
    binary = build(resized(name, big, tiny, tmp_path), tmp_path)
    sanitizer = ["compute-sanitizer", "--error-exitcode", 9, "--log-file", tmp_path / "log"]
    outcome = run(*sanitizer, binary, *rts("--gpu", "64MB"), env=os.environ | with_nvrtc({}))
    assert outcome == run(binary), (tmp_path / "log").read_text()


def test_cells_that_move_between_threads_are_clean_under_the_thread_sanitizer(tmp_path):
    source = calling("bitonic!(13n)", tmp_path)
    expected = run(build(source, tmp_path), *rts("--threads", 1))
    binary = sanitized(emit(source, tmp_path), "thread")
    assert run(binary, *rts("--threads", 4), *SMALL_STACKS) == Outcome(0, expected.stdout, "")
