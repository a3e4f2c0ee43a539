"""Metrics: what a run gives beside its wall time."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

WALL = "wall"
COLD = "cold"
USER = "user"
MEMORY = "memory"

Unit = Literal["s", "ms", "us", "µs", "μs", "ns", "B", "kB", "MB", "GB", "KiB", "MiB", "GiB"]

_IN_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9}
_IN_BYTES = {"B": 1.0, "kB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 2.0**10, "MiB": 2.0**20, "GiB": 2.0**30}


class Metric(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A number that a program prints. The pattern's one group holds it."""

    pattern: Annotated[str, Meta(pattern=r"\S")]
    unit: Unit = "s"

    @property
    def is_size(self) -> bool:
        return self.unit in _IN_BYTES

    def scaled(self, printed: float) -> float:
        """In seconds, or in bytes. The rounding keeps 44 ms from becoming 0.044000000000000004."""
        return float(f"{printed * (_IN_SECONDS | _IN_BYTES)[self.unit]:.15g}")
