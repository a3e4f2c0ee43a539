"""Whatever is done to a source, bendlet gives a placed diagnostic or C that compiles. Never a traceback."""

import random
import re
import shutil
from collections import Counter

import pytest
from bendlet_harness import CODE, PROGRAMS, STRICT_C, bendlet, run, seeds, write
from bendlet_mutator import mutated

SOURCES = [*sorted(PROGRAMS.glob("*.bend")), CODE / "queens/main.bend", CODE / "pow2.bend"]
SOURCES += sorted(PROGRAMS.with_name("proofs").glob("*.bend"))
MUTANTS_A_SEED = 60
# Upstream refuses to build these whole programs, and no one place is to blame.
UNPLACED = re.compile(r"Error: (no main to run|a build needs import Base|main's type .* cannot be printed)")


def verdict(source, c_file):
    outcome = bendlet(source, "-o", c_file)
    complaint = f"{outcome.stderr}\n{source.read_text(errors='replace')}"
    assert outcome.status in (0, 1, 3), complaint
    if outcome.status == 0:
        # An unsafe def may be an endless loop, with no return.
        compiled = run("cc", "-std=gnu11", "-fsyntax-only", *STRICT_C, "-Wno-return-type", c_file)
        assert compiled.status == 0, compiled.stderr + complaint
    elif not UNPLACED.match(outcome.stderr):
        assert re.search(r"\| .*\^\n(.*\n)?At: .*\.bend:\d+:\d+$", outcome.stderr, re.M), complaint
    return outcome.status


@pytest.mark.parametrize("seed", seeds(6))
def test_a_mutant_is_diagnosed_or_compiles(seed, tmp_path):
    shutil.copytree(PROGRAMS / "modules", tmp_path / "modules")
    chance, statuses = random.Random(seed), Counter()
    for source in chance.choices(SOURCES, k=MUTANTS_A_SEED):
        mutant = write(tmp_path, mutated(source.read_text(encoding="utf-8"), chance), base=False)
        statuses[verdict(mutant, tmp_path / "main.c")] += 1
    assert statuses[0] > 0
    assert statuses[1] > 0


def test_a_source_cut_short_anywhere_is_diagnosed(tmp_path):
    text = (PROGRAMS / "literals.bend").read_bytes().partition(b"#|")[0].rstrip()
    source = tmp_path / "main.bend"
    for length in range(text.index(b"type"), len(text), 3):
        source.write_bytes(text[:length])
        assert verdict(source, tmp_path / "main.c") == 1


def test_random_bytes_are_diagnosed(tmp_path):
    source = tmp_path / "main.bend"
    for seed in range(40):
        source.write_bytes(b"import Base\ndef main() -> U32: (" + random.Random(seed).randbytes(200))
        assert verdict(source, tmp_path / "main.c") in (1, 3)
