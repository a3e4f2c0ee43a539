"""The run time's source files, which are pasted into every emitted program."""

from pathlib import Path

DIRECTORY = Path(__file__).parent.parent / "runtime"


def runtime_text(name: str) -> str:
    return (DIRECTORY / name).read_text(encoding="utf-8")


def setup_text(name: str) -> str:
    """A file whose speed does not matter, so that the C compiler need not optimise it."""
    return f"BEGIN_SETUP\n{runtime_text(name)}END_SETUP"
