"""The lane `gpu` through CUDA, with the real nvcc and NVRTC, and fakes of NVIDIA's driver and runtime."""

import json
import os
import re
import sys
from pathlib import Path

import fake_cuda
import pytest
from book_kit import POW2_ON_DEVICE, rows

CUDA = """\
#include <stdio.h>
__global__ void nothing() {}
int main() { nothing<<<1, 1>>>(); cudaDeviceSynchronize(); puts("done"); }
"""
FAKE_RUNTIME = f"-cudart none {Path(__file__).with_name('fakes') / 'fake_cudart.c'}"


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """bendbook must find NVRTC by itself."""

    def install(*faults):
        monkeypatch.setenv(
            "LD_LIBRARY_PATH", fake_cuda.install(tmp_path / "driver", *faults, nvrtc=False)["LD_LIBRARY_PATH"]
        )

    return install


def gpu_row(book):
    """From a process of its own, since a process looks for devices only once."""
    ran = book.spawn("bendbook", "check", "--json")
    (row,) = (row for row in json.loads(ran.stdout)["results"] if row["lane"] == "gpu")
    assert ran.code == (row["status"] == "failed"), ran.said
    return row


@pytest.mark.needs("nvcc", "no-gpu")
def test_cuda_is_compiled_but_not_run_without_a_device(book):
    book.write("code/k.cu", CUDA)
    book.chapter('{{ quote("k.cu") }}')
    badge = book.published().one(".bb-badge").text
    assert re.match(r"not verified here \(compiled by nvcc [\d.]+\): the CUDA driver finds no GPU", badge)
    book.edit("code/k.cu", "nothing<<<", "nothign<<<")
    book.run("check").fails("chapters/index.md:3: `k.cu` on gpu does not compile with nvcc", "nothign")


@pytest.mark.needs("nvrtc")
def test_a_bend_program_takes_cuda_and_its_row_says_so(book, driver):
    driver()
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.manifest('[p]\nsource = "p.bend"\nexpect = 1024\nruns = 1')
    book.chapter('{{ timings("p") }}')
    book.configure(require=["gpu"])
    book.build("--strict").ok()
    assert [row[0] for row in rows(book.page().one("table"))][-1] == "gpu Fake GPU (CUDA)"
    row = gpu_row(book)
    assert (row["status"], row["launches"]) == ("measured", 21) and "stderr" not in row
    assert "✓ gpu " in book.spawn("bendbook", "doctor").ok().said


@pytest.mark.needs("nvrtc", "nvcc", "no-gpu")
@pytest.mark.parametrize("source", ["p.bend", "k.cu"])
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("DRIVER_VERSION=11080", "is newer than NVIDIA's driver, which is for CUDA 11.8"),
        ("ARCHITECTURE=35", "cannot compile for this card, sm_35"),
    ],
)
def test_a_toolkit_that_does_not_fit_makes_the_lane_unavailable(book, driver, source, fault, reason):
    driver(fault)
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.write("code/k.cu", CUDA)
    book.manifest(f'[p]\nsource = "{source}"\nlanes = ["gpu"]')
    row = gpu_row(book)
    assert row["status"] == "unavailable" and reason in row["reason"]


@pytest.mark.needs("nvrtc", "nvcc")
@pytest.mark.parametrize(("flags", "built_for"), [([], 890), (["-arch=sm_80"], 800)])
def test_cuda_is_built_for_the_card_and_its_launches_are_counted(book, driver, monkeypatch, flags, built_for):
    driver("ARCHITECTURE=89")
    monkeypatch.setenv("NVCC_APPEND_FLAGS", FAKE_RUNTIME)
    twice = CUDA.replace('puts("done")', 'nothing<<<2, 2>>>(); printf("%d", __CUDA_ARCH_LIST__)')
    book.write("code/k.cu", twice)
    book.manifest(f'[k]\nsource = "k.cu"\nflags = {flags}\nexpect = {built_for}')
    row = gpu_row(book)
    assert (row["status"], row["device"], row["launches"]) == ("verified", "Fake GPU", 2)


@pytest.mark.needs("nvrtc", "nvcc")
def test_a_cuda_program_whose_launch_is_refused_fails_though_it_exits_0(book, driver):
    driver()  # the real runtime cannot work with it
    book.write("code/k.cu", CUDA)
    book.manifest('[k]\nsource = "k.cu"\nexpect = "done"')
    assert "launched no kernel" in gpu_row(book)["reason"]


def test_advice_fits_the_system(book, monkeypatch, tmp_path):
    (tmp_path / "fake_mac.py").write_text(
        "import sys\nfrom bendbook.hosts.cli import main\nsys.platform = 'darwin'\nmain(['doctor'])"
    )
    env = os.environ | {"PYTHONPATH": str(tmp_path), "OCL_ICD_VENDORS": str(book.root / "code")}
    said = book.spawn("fake_mac", env=env).ok().said
    assert "xcode-select" in said and "apt-get" not in said and "micromamba" not in said
    assert sys.platform == "darwin" or "apt-get" in book.spawn("bendbook", "doctor", env=env).said


@pytest.mark.needs("nvrtc", "nvcc")
@pytest.mark.parametrize("ending", ["", "cudaDeviceReset();"])
def test_cudas_launches_are_timed_by_events(book, driver, monkeypatch, ending):
    driver()
    monkeypatch.setenv("NVCC_APPEND_FLAGS", FAKE_RUNTIME)
    book.write("code/k.cu", CUDA.replace("puts", f"nothing<<<2, 2>>>(); {ending} puts"))
    book.manifest('[k]\nsource = "k.cu"\nexpect = "done"\nruns = 1')
    book.chapter('{{ time("k", "gpu", metric="device") }}')
    assert gpu_row(book)["metrics"] == {"device": [pytest.approx(0.006)]}


@pytest.mark.needs("nvrtc")
def test_untimed_runs_take_turns_on_the_card(book, driver):
    driver("ONE_USER", "START_MS=1000")
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.manifest(
        '[p]\nsource = "p.bend"\nexpect = 1024\nlanes = ["gpu"]\nsweep = { n = [1, 2] }\nargs = ["{n}"]'
    )
    assert "2 verified" in book.spawn("bendbook", "check").ok().said


@pytest.mark.needs("nvrtc")
def test_a_lane_that_cannot_run_is_not_called_available_and_is_not_recorded(book, driver):
    driver("ARCHITECTURE=35")
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.chapter('{{ timings("p.bend") }}')
    assert re.search(r"✗ gpu .*cannot compile for this card", book.spawn("bendbook", "doctor").ok().said)
    book.spawn("bendbook", "record", "box", "--lane", "gpu").fails("the lane gpu cannot run: ", "sm_35")
    assert not (book.root / "book").exists()
