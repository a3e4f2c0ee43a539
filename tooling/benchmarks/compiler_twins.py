"""The sections of compiler.py that hold the programs of `heap/` and `everyday/` against their twins in C."""

import statistics
from pathlib import Path

from compiler_measure import Job, Report, Workshop, on_threads, timed
from trials import over

from bendbook.toolchains.machine import this_machine

ROUNDS = 5
SPARE_KIB = 2048


def jobs_of(source: Path, workshop: Workshop) -> dict[str, Job]:
    twin = workshop.c(source.with_suffix(".c"), "-O3")
    binary, checksum = (
        workshop.bend(source.stem, source.read_text(encoding="utf-8")),
        workshop.output_of(twin),
    )
    jobs = {"C": Job([twin], checksum), "one thread": Job([binary, *on_threads(1)], checksum)}
    if this_machine().cores >= 2:
        jobs["two threads"] = Job([binary, *on_threads(2)], checksum)
    return jobs


def everyday(workshop: Workshop, report: Report) -> None:
    """Shapes of code that people often write, against C at -O3"""
    for source in sorted(Path(__file__).with_name("everyday").glob("*.bend")):
        times = timed(jobs_of(source, workshop), ROUNDS)
        ratio = over(times["one thread"], times["C"])
        report.ratio(f"{source.stem}, time on one thread / time of C", ratio, at_most=1.3)
        report.speed_up(source.stem, times, at_least=1.7)


def heap(workshop: Workshop, report: Report) -> None:
    """Programs that use the heap, against C at -O3"""
    ratios = []
    for source in sorted(Path(__file__).with_name("heap").glob("*.bend")):
        name, jobs = source.stem, jobs_of(source, workshop)
        times = timed(jobs, ROUNDS)
        ratios.append(over(times["one thread"], times["C"]))
        report.ratio(f"{name}, time on one thread / time of C", ratios[-1], at_most=1.5)
        report.speed_up(name, times, at_least=1.7)
        ours, theirs = workshop.peak_kib(jobs["one thread"]), workshop.peak_kib(jobs["C"])
        print(f"    peak memory: {ours} KiB, and C's {theirs} KiB")
        report.ratio(f"{name}, peak memory less 2 MiB / C's", max(ours - SPARE_KIB, 0) / theirs, at_most=1.5)
    report.ratio("geometric mean of the times / C's", statistics.geometric_mean(ratios), at_most=1.2)
