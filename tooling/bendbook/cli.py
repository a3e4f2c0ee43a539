"""The entry point of the `bendbook` command."""

from bendbook.hosts.cli import main

__all__ = ["main"]
