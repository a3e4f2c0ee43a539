"""All that a toolchain from another package needs. `docs/pages/reference/languages.md` has an example."""

from bendbook.model.book import Syntax
from bendbook.model.jobs import Job, Program, Run, Tool
from bendbook.model.problems import BookError
from bendbook.toolchains.base import (
    BINARY,
    Build,
    Compiler,
    Content,
    Entry,
    Failed,
    Files,
    Import,
    Rejected,
    Site,
    Toolchain,
    Unavailable,
    as_argument,
)
from bendbook.toolchains.commands import Command, ask

__all__ = [
    "BINARY",
    "BookError",
    "Build",
    "Command",
    "Compiler",
    "Content",
    "Entry",
    "Failed",
    "Files",
    "Import",
    "Job",
    "Program",
    "Rejected",
    "Run",
    "Site",
    "Syntax",
    "Tool",
    "Toolchain",
    "Unavailable",
    "as_argument",
    "ask",
]
