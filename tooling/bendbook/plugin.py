"""The entry point of the MkDocs plugin."""

from bendbook.hosts.plugin import BendbookPlugin

__all__ = ["BendbookPlugin"]
