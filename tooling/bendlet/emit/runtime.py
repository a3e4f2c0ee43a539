"""The run time's source files, which are pasted into every emitted program."""

from pathlib import Path

DIRECTORY = Path(__file__).parent.parent / "runtime"


def runtime_text(name: str) -> str:
    return (DIRECTORY / name).read_text(encoding="utf-8")
