"""Real checks of two identical 50 ms programs, on a quiet machine and under bursts of load.

Usage: noise.py [TRIES]. It exits 1 if a target is missed. `docs/pages/reasons/timing.md` has the figures.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from typing import Any

from load import bursts

from bendbook.toolchains.machine import this_machine

SECONDS = 0.05
PROGRAM = """\
#include <stdio.h>
int main(void) {
  volatile unsigned long state = 1;
  for (long step = 0; step < %d; step++) state = state * 6364136223846793005ul + 1;
  puts("done");
}
"""
TRUE_CLAIM, FALSE_CLAIM = ", at_least=0.8", ", at_least=1.2"


def steps_for(folder: Path) -> int:
    """How many steps take `SECONDS` here."""
    steps = 10**8
    (folder / "trial.c").write_text(PROGRAM % steps)
    subprocess.run(["cc", "-O2", "trial.c", "-o", "trial"], cwd=folder, check=True)
    start = time.perf_counter()
    subprocess.run([folder / "trial"], check=True, capture_output=True)
    return round(steps * SECONDS / (time.perf_counter() - start))


def write_book(folder: Path) -> None:
    for name in ("code", "docs"):
        (folder / name).mkdir()
    (folder / "mkdocs.yml").write_text("site_name: Noise\nplugins: [bendbook]\n")
    program = PROGRAM % steps_for(folder)
    for name in ("one", "other"):
        (folder / f"code/{name}.c").write_text(program + "#|done\n")


def check(folder: Path, claim: str) -> dict[str, Any]:
    """The report's ratio, with the exit status and the seconds that the check took."""
    (folder / "docs/index.md").write_text(f'{{{{ speedup("one.c", against="other.c"{claim}) }}}}\n')
    start = time.perf_counter()
    command = [sys.executable, "-m", "bendbook", "check", "--fresh", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    (ratio,) = json.loads(done.stdout)["ratios"]
    return {**ratio, "exit": done.returncode, "took": time.perf_counter() - start}


def main(tries: int) -> int:
    print(f"Noise on {this_machine()}: {tries} fresh checks of each")
    missed = False

    def report(what: str, hits: int, needed: float, checks: list[dict[str, Any]]) -> None:
        nonlocal missed
        missed |= hits < needed
        values = sorted(found["value"] for found in checks)
        verdicts = ", ".join(
            f"{n} {word}" for word, n in Counter(c["verdict"] for c in checks).items() if word
        )
        took = median(found["took"] for found in checks)
        detail = f"{values[0]:.3f} to {values[-1]:.3f}; {took:.1f} s a check; {verdicts or 'no claim'}"
        print(f"  {what:44}{hits:3} of {tries} {'met' if hits >= needed else 'MISSED':7}{detail}", flush=True)

    with tempfile.TemporaryDirectory(prefix="bendbook-bench-") as name:
        write_book(folder := Path(name))
        for loaded in (False, True):
            print("Under bursts of load" if loaded else "Quiet")
            with bursts() if loaded else nullcontext():
                plain, true, false = (
                    [check(folder, c) for _ in range(tries)] for c in ("", TRUE_CLAIM, FALSE_CLAIM)
                )
            report("within 5% of 1", sum(abs(c["value"] - 1) <= 0.05 for c in plain), 0.95 * tries, plain)
            if loaded:
                report("a true claim passes", sum(c["exit"] == 0 for c in true), tries, true)
                report(
                    "a claim false by 20% does not hold",
                    sum(c["verdict"] != "holds" for c in false),
                    tries,
                    false,
                )
            else:
                report("a true claim holds", sum(c["verdict"] == "holds" for c in true), tries, true)
                report("a claim false by 20% exits 1", sum(c["exit"] == 1 for c in false), tries, false)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20))
