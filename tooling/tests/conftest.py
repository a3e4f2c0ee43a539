"""What all tests share: the `needs` marker, and seeded property-based tests."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

PRESENT = {
    "opencl": lambda: any(Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")).glob("*.icd")),
    "two-cores": lambda: len(os.sched_getaffinity(0)) >= 2,
}


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for tool in marker.args:
            if PRESENT[tool]() if tool in PRESENT else shutil.which(tool):
                continue
            if tool in os.environ.get("BENDBOOK_TESTS_NEED", "").split():
                pytest.fail(f"{tool} is missing, and BENDBOOK_TESTS_NEED forbids skipping")
            pytest.skip(f"needs {tool}, which this machine lacks")
