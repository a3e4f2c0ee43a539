"""Lanes: the ways in which one program is run."""

import re
from enum import StrEnum

from msgspec import Struct

from bendbook.model.problems import BookError
from bendbook.text.words import suggest

LANE_NAME = r"(cpu|simd)(?::([1-9][0-9]{0,3}))?|gpu-on-cpu|gpu"


class Kind(StrEnum):
    CPU = "cpu"
    SIMD = "simd"  # the `!` calls in lockstep, on the CPU's vector units
    GPU_ON_CPU = "gpu-on-cpu"
    GPU = "gpu"
    CHECK = "check"  # for what is compiled but has nothing to run: modules and expected failures
    COMPILE = "compile"  # its runs are builds, which give the metric `compile` and the compiler's products


class Lane(Struct, frozen=True):
    kind: Kind
    threads: int | None = None  # the N of `cpu:N` and `simd:N`

    @staticmethod
    def parse(typed: str) -> "Lane":
        if match := re.fullmatch(LANE_NAME, typed):
            return Lane(Kind(match[1] or typed), int(match[2]) if match[2] else None)
        known = suggest(typed, ["cpu", "cpu:1", "cpu:2", "simd", "simd:1", "gpu-on-cpu", "gpu"])
        raise BookError(f"unknown lane `{typed}`{known}")

    @property
    def on_cpu(self) -> bool:
        return self.kind is Kind.CPU

    @property
    def in_lockstep(self) -> bool:
        return self.kind is Kind.SIMD

    @property
    def on_device(self) -> bool:
        return self.kind in (Kind.GPU_ON_CPU, Kind.GPU)

    def with_cores(self, cores: int) -> "Lane":
        """What it comes to on a machine: `cpu` is `cpu:N` for all N cores."""
        return Lane(self.kind, cores) if self in (CPU, SIMD) else self

    def __str__(self) -> str:
        return f"{self.kind}:{self.threads}" if self.threads else str(self.kind)

    def __lt__(self, other: "Lane") -> bool:
        """Fewest threads first, devices last."""
        return self._rank() < other._rank()

    def _rank(self) -> tuple[int, bool, int]:
        return list(Kind).index(self.kind), self.threads is None, self.threads or 0


CPU = Lane(Kind.CPU)
SIMD = Lane(Kind.SIMD)
GPU_ON_CPU = Lane(Kind.GPU_ON_CPU)
GPU = Lane(Kind.GPU)
CHECK = Lane(Kind.CHECK)
COMPILE = Lane(Kind.COMPILE)
DEVICE_LANES = (GPU_ON_CPU, GPU)
