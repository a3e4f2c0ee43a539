"""Generated programs print what an independent evaluator says they must, on every lane.

BENDLET_SEEDS=100 tries that many seeds in each test, in place of the usual few.
"""

import pytest
from bendlet_generator import generate
from bendlet_harness import (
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
    seeds,
    write,
)

from bendlet.emit import primitives


def generated(directory, seed, flat, defs=8, offloaded=False):
    text, output = generate(seed, flat, defs, offloaded)
    return write(directory, text, base=False), Outcome(0, output, "")


@pytest.mark.parametrize("flat", [False, True], ids=["heap", "flat"])
@pytest.mark.parametrize("seed", seeds(3))
def test_one_thread_and_many_agree_with_the_evaluator(seed, flat, tmp_path):
    source, expected = generated(tmp_path, seed, flat)
    binary = build(source, tmp_path)
    for threads in (1, 2, 5):
        assert run(binary, *rts("--threads", threads)) == expected


@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
@pytest.mark.parametrize("seed", seeds(3, first=1000))
def test_is_clean_under_the_sanitizers(seed, sanitizers, tmp_path):
    source, expected = generated(tmp_path, seed, flat=False)
    binary = sanitized(emit(source, tmp_path), sanitizers)
    assert run(binary, *rts("--threads", 3), *SMALL_STACKS) == expected


@pytest.mark.parametrize("flat", [False, True], ids=["heap", "flat"])
@pytest.mark.parametrize("seed", seeds(1, first=2000))
def test_the_device_agrees_with_the_evaluator(seed, flat, device, tmp_path):
    source, expected = generated(tmp_path, seed, flat, defs=3, offloaded=True)  # drivers compile slowly
    outcome = device.run(build(source, tmp_path), *REPORT)
    assert (outcome.status, outcome.stdout) == (0, expected.stdout)
    assert launches(outcome) >= 3


def test_a_seed_always_gives_the_same_program():
    assert generate(7, flat=False, defs=3) == generate(7, flat=False, defs=3) != generate(8, False, 3)


def test_the_evaluator_would_notice_a_wrong_primitive(tmp_path, monkeypatch):
    monkeypatch.setitem(primitives.TEMPLATES, "U32.add", "{0} ^ {1}")
    source, expected = generated(tmp_path, 0, flat=False)
    outcome = run(compile_c(emit(source, tmp_path), "-O0"))
    assert outcome.status == 0
    assert outcome != expected
