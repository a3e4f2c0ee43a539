import os
from dataclasses import dataclass

import fake_cuda
import pytest
from bendlet_harness import rts, run

from bendbook.toolchains.machine import opencl_environment, with_nvrtc


@dataclass(frozen=True)
class Device:
    choice: str
    env: dict

    def run(self, binary, *arguments):
        return run(binary, *arguments, *rts("--gpu", self.choice), env=os.environ | self.env)


@pytest.fixture(scope="session")
def fake_gpu(tmp_path_factory):
    return Device("cuda", fake_cuda.install(tmp_path_factory.mktemp("fake-cuda")))


@pytest.fixture(
    params=[
        pytest.param("on_the_cpu", marks=pytest.mark.needs("opencl")),
        pytest.param("fake_cuda", marks=pytest.mark.needs("nvrtc")),
        pytest.param("real_gpu", marks=pytest.mark.needs("gpu")),
    ]
)
def device(request):
    """Each device in turn. `pytest -k real_gpu` runs the tests that need one."""
    if request.param == "fake_cuda":
        return request.getfixturevalue("fake_gpu")
    return Device("on" if request.param == "real_gpu" else "cpu-device", with_nvrtc(opencl_environment()))
