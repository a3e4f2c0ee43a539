"""The entry point of the pytest plugin."""

from bendbook.hosts.pytest_plugin import pytest_addoption, pytest_collection_modifyitems

__all__ = ["pytest_addoption", "pytest_collection_modifyitems"]
