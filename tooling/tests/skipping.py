"""What a test does on a machine that lacks something."""

import os
from pathlib import Path

import pytest

# .ci/run installs it: npm install --prefix .cache/tools axe-core
AXE = Path(__file__).parents[2] / ".cache/tools/node_modules/axe-core/axe.min.js"


def go_without(need, what):
    """Skip the test, or fail it where BENDBOOK_TESTS_NEED lists the need, as it does in CI."""
    if need in os.environ.get("BENDBOOK_TESTS_NEED", "").split():
        pytest.fail(f"{what} is missing, and BENDBOOK_TESTS_NEED forbids skipping")
    pytest.skip(f"needs {what}, which this machine lacks")
