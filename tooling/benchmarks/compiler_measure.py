"""Building, timing and reporting, for compiler.py."""

import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from trials import in_rounds, over

from bendbook.model.figures import Figure
from bendbook.timing.display import show_figure, show_range
from bendbook.toolchains.machine import opencl_environment
from bendlet import toolchain

ROOT = Path(__file__).resolve().parents[2]
BENDLET = [sys.executable, "-m", "bendlet"]


def on_threads(count: int) -> list[str]:
    return ["+RTS", "--threads", str(count), "--gpu", "off", "-RTS"]


class BenchmarkError(Exception):
    """A program failed or printed the wrong thing, so its time means nothing."""


@dataclass(frozen=True)
class Job:
    command: list[str]
    expected: str = ""

    def run(self) -> subprocess.CompletedProcess[str]:
        environment = os.environ | opencl_environment() | {"BENDRTS": ""}
        done = subprocess.run(self.command, capture_output=True, text=True, env=environment, check=False)
        if done.returncode or done.stdout.strip() != self.expected:
            raise BenchmarkError(
                f"{' '.join(self.command)}: expected {self.expected!r}, found {done.stdout.strip()!r}"
                f" and exit {done.returncode}\n{done.stderr}"
            )
        return done

    def seconds(self) -> float:
        start = time.perf_counter()
        self.run()
        return time.perf_counter() - start


def timed(jobs: Mapping[str, Job], rounds: int) -> dict[str, Figure]:
    figures = in_rounds({name: job.seconds for name, job in jobs.items()}, rounds)
    for name, figure in figures.items():
        print(f"    {name}: {show_figure(figure)} ({rounds} runs of {show_range(figure)})", flush=True)
    return figures


class Workshop:
    """Builds programs in a scratch directory."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def write(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.write_text(text, encoding="utf-8")
        return path

    def bend(self, name: str, text: str) -> str:
        binary = str(self.directory / name)
        Job([*BENDLET, str(self.write(f"{name}.bend", text)), "-o", binary]).run()
        return binary

    def c(self, source: Path, *flags: str) -> str:
        """Uses the compiler and the flags that bendlet uses."""
        binary = str(self.directory / re.sub(r"\W", "-", f"{source.stem}-c{''.join(flags)}"))
        compiler = [*toolchain.compiler_command(), *toolchain.FLAGS, *flags]
        Job([*compiler, str(source), "-o", binary, *toolchain.LIBRARIES]).run()
        return binary

    def output_of(self, binary: str) -> str:
        return subprocess.check_output([binary], text=True).strip()

    def peak_kib(self, job: Job) -> int:
        watcher = self.c(ROOT / "tooling/benchmarks/reference-c/peak.c")
        peak = int(Job([watcher, *job.command], job.expected).run().stderr)
        return peak // 1024 if sys.platform == "darwin" else peak


class Report:
    def __init__(self) -> None:
        self.misses: list[str] = []

    def ratio(self, label: str, value: float, at_least: float = 0, at_most: float = math.inf) -> None:
        bounds = [f"at least {at_least:g}"] * (at_least > 0) + [f"at most {at_most:g}"] * (at_most < math.inf)
        holds = at_least <= value <= at_most
        print(f"  {'ok  ' if holds else 'MISS'} {label}: {value:.2f} ({' and '.join(bounds)})", flush=True)
        if not holds:
            self.misses.append(label)

    def speed_up(self, name: str, times: Mapping[str, Figure], at_least: float) -> None:
        label = f"{name}, speed-up on two threads"
        if "two threads" in times:
            self.ratio(label, over(times["one thread"], times["two threads"]), at_least=at_least)
        else:
            self.not_measured(label, "one core")

    def fact(self, label: str) -> None:
        print(f"  ok   {label}", flush=True)

    def not_measured(self, label: str, reason: str) -> None:
        print(f"  --   {label}: not measured here ({reason})", flush=True)
