"""What all tests share: the `needs` marker, and seeded property-based tests."""

import shutil
import sys

import fake_cuda
import pytest
from hypothesis import settings
from skipping import AXE, go_without

from bendbook.toolchains.base import Unavailable
from bendbook.toolchains.bend.compilers import installed_bends, version_of
from bendbook.toolchains.c.compilers import OpenCLCc
from bendbook.toolchains.machine import find_device, opencl_environment, this_machine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def has_opencl_headers():
    try:
        return OpenCLCc()
    except Unavailable:
        return None


PRESENT = {
    "opencl": lambda: find_device("opencl", "cpu"),
    "opencl-headers": has_opencl_headers,
    "nvrtc": fake_cuda.nvidia_headers,
    "gpu": lambda: find_device("cuda", "gpu") or find_device("opencl", "gpu"),
    "no-gpu": lambda: not find_device("opencl", "gpu") and not find_device("cuda", "gpu"),
    "bend": lambda: any(version_of(path).startswith("bend 2.") for path in installed_bends()),
    "axe": AXE.exists,
    "site": (AXE.parents[4] / "site/bendbook.json").exists,
    "manual": (AXE.parents[4] / "docs/site/bendbook.json").exists,
    "linux": lambda: sys.platform == "linux",
    "two-cores": lambda: this_machine().cores >= 2,
}


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for tool in marker.args:
            if not (PRESENT[tool]() if tool in PRESENT else shutil.which(tool)):
                go_without(tool, tool)


@pytest.fixture(autouse=True)
def opencl_driver(request, monkeypatch):
    """Let a test that starts binaries itself find the driver that `make` installed."""
    if any("opencl" in marker.args for marker in request.node.iter_markers("needs")):
        for name, value in opencl_environment().items():
            monkeypatch.setenv(name, value)
