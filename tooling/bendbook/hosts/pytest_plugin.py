"""`pytest --bendbook`: each example on each lane is a test, and so is each chapter."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bendbook")
    group.addoption("--bendbook", action="store_true", help="also test the book's examples and chapters")
    group.addoption(
        "--bendbook-config", type=Path, help="the book's mkdocs.yml or book.toml (default: the nearest)"
    )


@pytest.hookimpl(tryfirst=True)  # before `-k` and `--deselect` choose
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    if config.getoption("bendbook"):
        from bendbook.hosts.pytest_items import (
            collect,  # every pytest run loads this module, so it stays light
        )

        items.extend(collect(session, config.getoption("bendbook_config")))
