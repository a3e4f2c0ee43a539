"""The section of compiler.py that holds `--gpu simd` against C that was vectorised by hand."""

import re
import subprocess
from pathlib import Path

from compiler_measure import Job, Report, Workshop, on_threads, timed
from compiler_sources import WORKLOADS
from trials import over

from bendbook.toolchains.machine import this_machine

VECTOR_C = Path(__file__).with_name("vector-c")
FLAGS = {"avx512": ["-mavx512dq", "-mavx512vl", "-mprefer-vector-width=512"], "avx2": ["-mavx2"]}
WAYS = (1, 2, 4)
ROUNDS = 5


def in_lockstep(threads: int, *options: str) -> list[str]:
    return ["+RTS", "--threads", str(threads), "--gpu", "simd", *options, "-RTS"]


def instruction_sets(workshop: Workshop) -> list[str]:
    """Those that this processor has, widest first."""
    floor = workshop.bend("floor", WORKLOADS["floor"].text())
    tries = {name: [floor, *in_lockstep(1, "--simd", name)] for name in FLAGS}
    return [
        name
        for name, command in tries.items()
        if subprocess.run(command, capture_output=True, check=False).returncode == 0
    ]


def best_by_hand(workshop: Workshop, name: str, instructions: str) -> Job:
    source, checksum = VECTOR_C / f"{name}.c", WORKLOADS[name].checksum
    builds = [workshop.c(source, "-O3", f"-DWAYS={ways}", *FLAGS[instructions]) for ways in WAYS]
    return min((Job([binary], checksum) for binary in builds), key=Job.seconds)


def simd(workshop: Workshop, report: Report) -> None:
    """Lockstep, against hand-vectorised C and against one thread"""
    if not (sets := instruction_sets(workshop)):
        report.not_measured("lockstep against hand-vectorised C", "neither AVX-512 nor AVX2")
        return
    for name in ("mandelbrot", "nbody"):
        binary, checksum = workshop.bend(name, WORKLOADS[name].text()), WORKLOADS[name].checksum
        jobs = {"cpu:1": Job([binary, *on_threads(1)], checksum)}
        for each in sets:
            jobs[f"{each} by hand"] = best_by_hand(workshop, name, each)
            jobs[each] = Job([binary, *in_lockstep(1, "--simd", each)], checksum)
            jobs[each].run()  # the first run compiles
        if this_machine().cores >= 2:
            jobs["two threads"] = Job([binary, *in_lockstep(2)], checksum)
        times = timed(jobs, ROUNDS)
        for each in sets:
            by_hand = over(times[each], times[f"{each} by hand"])
            report.ratio(f"{name}, {each}: simd:1 / the best C by hand", by_hand, at_most=1.5)
            report.ratio(f"{name}, {each}: cpu:1 / simd:1", over(times["cpu:1"], times[each]), at_least=5)
        report.speed_up(f"{name} in lockstep", times | {"one thread": times[sets[0]]}, at_least=1.8)
    divergent(workshop, report)


def divergent(workshop: Workshop, report: Report) -> None:
    binary, checksum = workshop.bend("queens", WORKLOADS["queens"].text()), WORKLOADS["queens"].checksum
    job = Job([binary, *in_lockstep(1, "--gpu-report")], checksum)
    lanes = re.findall(r"lanes=\d+ useful=\S+", job.run().stderr)[0]
    times = timed({"cpu:1": Job([binary, *on_threads(1)], checksum), "simd:1": job}, 3)
    report.fact(
        f"queens is right, with {lanes}; simd:1 / cpu:1 is {over(times['simd:1'], times['cpu:1']):.2f}"
    )
