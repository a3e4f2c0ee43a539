"""Holds bendlet to its targets. Each is a ratio of two figures from the same run; a miss exits 1.

    python tooling/benchmarks/compiler.py [SECTION...]

With no section named it runs them all, which takes about 25 minutes on two cores.
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import compiler_sources as sources
from compiler_lockstep import simd
from compiler_measure import BENDLET, BenchmarkError, Job, Report, Workshop, on_threads, timed
from compiler_sources import WORKLOADS
from compiler_twins import everyday, heap
from trials import less, over

from bendbook.toolchains.machine import find_device, opencl_environment, this_machine
from bendlet import toolchain

REFERENCE_C = Path(__file__).with_name("reference-c")
PROFILER = Path(__file__).parents[1] / "tests/bendbook/toolchains/fakes/fake_opencl_faults.h"
LONG_ROUNDS = 3  # for runs that take seconds
SHORT_ROUNDS = 7
CHECKED = "ALL PROOFS CHECK\nUse --verdict for mathematical validity."
ON_DEVICE = ["+RTS", "--gpu", "cpu-device", "--gpu-report", "-RTS"]
NO_DEVICE = "no OpenCL driver for the CPU"


def speed(workshop: Workshop, report: Report) -> None:
    """Against plain C, and two threads against one"""
    for name in ("mandelbrot", "queens", "nbody"):
        workload = WORKLOADS[name]
        binary = workshop.bend(name, workload.text())
        commands = {
            "C": [workshop.c(REFERENCE_C / f"{name}.c", "-DALL_ROUNDS"), "big"],
            "one thread": [binary, *on_threads(1)],
        }
        if this_machine().cores >= 2:
            commands["two threads"] = [binary, *on_threads(2)]
        times = timed({lane: Job(each, workload.checksum) for lane, each in commands.items()}, LONG_ROUNDS)
        report.ratio(
            f"{name}, time on one thread / time of C", over(times["one thread"], times["C"]), at_most=1.15
        )
        report.speed_up(name, times, at_least=1.8)


def launches(job: Job) -> int:
    found = re.search(r"gpu-report launches=([1-9]\d*) kind=cpu", job.run().stderr)
    if not found:
        raise BenchmarkError(f"{' '.join(job.command)} launched no kernel")
    return int(found[1])


def checksums(workshop: Workshop, report: Report) -> None:
    """Published checksums"""
    for name, small in sources.SMALL_SIZES.items():
        workload = WORKLOADS[name]
        for call, checksum in (small, (workload.call, workload.checksum)):
            binary = workshop.bend(name, workload.text(call))
            Job([binary], checksum).run()
            report.fact(f"{call} gives {checksum}")
            if find_device("opencl", "cpu"):
                count = launches(Job([binary, *ON_DEVICE], checksum))
                report.fact(f"{call} gives {checksum} on the device, in {count} launches")
            else:
                report.not_measured(f"{call} on the device", NO_DEVICE)


def launch_times(workshop: Workshop, report: Report) -> None:
    """The longest launch on an OpenCL CPU device"""
    if not find_device("opencl", "cpu"):
        report.not_measured("the longest launch", NO_DEVICE)
        return
    for name, workload in WORKLOADS.items():
        command = [str(workshop.bend(name, workload.text())), *ON_DEVICE, "+RTS", "--gpu-trace"]
        env = os.environ | opencl_environment()
        trace = subprocess.run(command, capture_output=True, text=True, check=True, env=env).stderr
        seconds = [float(each) for each in re.findall(r"seconds=(\S+)", trace)]
        longest = max(seconds[1:], default=0)  # PoCL compiles in the first
        report.fact(f"{name}: the longest of {len(seconds)} launches took {longest:.3f} s")


def device(workshop: Workshop, report: Report) -> None:
    """The kernel on an OpenCL CPU device, against the threads"""
    label = "mandelbrot, net time on the device / net time on all cores"
    if not find_device("opencl", "cpu"):
        report.not_measured(label, NO_DEVICE)
        return
    jobs = {}
    for name in ("mandelbrot", "floor"):
        binary, checksum = workshop.bend(name, WORKLOADS[name].text()), WORKLOADS[name].checksum
        jobs[f"{name} on all cores"] = Job([binary], checksum)
        jobs[f"{name} on the device"] = Job([binary, *ON_DEVICE], checksum)
        launches(jobs[f"{name} on the device"])
    times = timed(jobs, LONG_ROUNDS)
    on_device, on_cores = (
        less(times[f"mandelbrot on {lane}"], times[f"floor on {lane}"])
        for lane in ("the device", "all cores")
    )
    report.ratio(label, over(on_device, on_cores), at_most=2)


def kernel_time(workshop: Workshop, report: Report) -> None:
    """The time in kernels that a program reports, against the OpenCL driver's own profiling"""
    if not find_device("opencl", "cpu"):
        report.not_measured("time in kernels", NO_DEVICE)
        return
    for name in ("mandelbrot", "floor"):
        source = workshop.directory / f"{name}.c"
        Job([*BENDLET, str(workshop.write(f"{name}.bend", WORKLOADS[name].text())), "-o", str(source)]).run()
        job = Job(
            [workshop.c(source, "-DPROFILE", f"-include{PROFILER}"), *ON_DEVICE], WORKLOADS[name].checksum
        )
        job.run()  # the driver compiles the kernel
        said = job.run().stderr
        reported = float(re.findall(r"gpu-report seconds=(\S+)", said)[0])
        if name == "floor":
            report.ratio("floor, time in kernels / wall time", reported / job.seconds(), at_most=0.1)
        else:
            profiled = sum(map(int, re.findall(r"profiled (\d+)", said))) / 1e9
            report.ratio(f"{name}, time in kernels / the driver's", reported / profiled, 0.9, 1.1)


def forks(workshop: Workshop, report: Report) -> None:
    """pow2 makes all its calls"""
    jobs = {}
    for depth in range(25, 29):
        binary = workshop.bend(f"pow2-{depth}", WORKLOADS["pow2"].text(f"pow2!({depth}n)"))
        jobs[f"depth {depth}"] = Job([binary, *on_threads(1)], str(2**depth))
    times = timed(jobs, 2 * SHORT_ROUNDS)
    for shallow, deep in itertools.pairwise(times):
        report.ratio(
            f"time at {deep} / at {shallow}", over(times[deep], times[shallow]), at_least=1.7, at_most=2.3
        )


def memory(workshop: Workshop, report: Report) -> None:
    """Building and dropping a list of a million elements"""
    peaks = {}
    for rounds in (1, 100):
        binary = workshop.bend("lists", sources.list_rounds(rounds))
        peaks[rounds] = workshop.peak_kib(Job([binary], str(rounds * sources.LIST_LENGTH)))
        print(f"    {rounds} times: peak of {peaks[rounds]} KiB")
    report.ratio("peak memory of 100 rounds / of one", peaks[100] / peaks[1], at_most=1.05)


def compiling(workshop: Workshop, report: Report) -> None:
    """The time that bendlet itself takes"""
    hello = workshop.write("hello.bend", sources.HELLO)
    c_file, binary = str(hello.with_suffix(".c")), str(hello.with_suffix(""))
    Job([*BENDLET, str(hello), "-o", c_file]).run()
    by_hand = [*toolchain.compiler_command(), "-O2", c_file, "-o", binary, "-pthread", *toolchain.LIBRARIES]
    times = timed(
        {"cc -O2": Job(by_hand), "bendlet": Job([*BENDLET, str(hello), "-o", binary])}, SHORT_ROUNDS
    )
    Job([binary], "Hello, world!").run()
    report.ratio(
        "hello world, source to binary / cc -O2 on its C", over(times["bendlet"], times["cc -O2"]), at_most=3
    )

    for shape, generate in sources.LONG_SOURCES.items():
        jobs = {}
        for lines in (10, 2_500, 10_000):
            source = workshop.write(f"long-{lines}.bend", generate(lines))
            jobs[f"{lines} lines"] = Job([*BENDLET, str(source), "--check-only"], CHECKED)
        start_up, short, long = timed(jobs, 2 * SHORT_ROUNDS).values()
        growth = over(less(long, start_up), less(short, start_up)) / 4  # 1 if linear, 4 if quadratic
        report.ratio(f"checking {shape}, time a line at 10,000 lines / at 2,500", growth, at_most=1.5)


SECTIONS = {
    each.__name__: each
    for each in (
        checksums,
        speed,
        simd,
        heap,
        everyday,
        launch_times,
        device,
        kernel_time,
        forks,
        memory,
        compiling,
    )
}


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in SECTIONS]:
        print(f"no section {unknown[0]}: choose from {', '.join(SECTIONS)}", file=sys.stderr)
        return 2
    version = subprocess.check_output([*toolchain.compiler_command(), "--version"], text=True)
    print(f"{this_machine()}\n{version.splitlines()[0]}, {' '.join(toolchain.FLAGS)}")
    report = Report()
    with tempfile.TemporaryDirectory(prefix="bendlet-bench-") as directory:
        for name in names or SECTIONS:
            print(f"\n{SECTIONS[name].__doc__} ({name})", flush=True)
            try:
                SECTIONS[name](Workshop(Path(directory)), report)
            except BenchmarkError as error:
                print(f"  MISS {error}")
                report.misses.append(name)
    print(f"\nMissed: {'; '.join(report.misses)}" if report.misses else "\nEvery measured target holds.")
    return 1 if report.misses else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
