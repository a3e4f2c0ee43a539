"""The adapter against upstream's own `bend`, where that is installed, and the workflow that installs it."""

import subprocess

import pytest
from book_kit import POW2_ON_DEVICE, REPOSITORY


@pytest.mark.needs("bend")
def test_a_program_is_measured_and_only_real_launches_give_a_gpu_time(book):
    book.configure(bend="upstream")
    book.write("code/p.bend", POW2_ON_DEVICE + "#|1024\n")
    book.chapter('{{ timings("p.bend") }}')
    book.run("check").ok()
    results = book.results()
    assert results["p.bend", "cpu:1"]["status"] == results["p.bend", "cpu"]["status"] == "measured"
    assert results["p.bend", "cpu"]["toolchain"].startswith("bend 2.")
    gpu = results["p.bend", "gpu"]
    assert gpu["status"] == "unavailable" or gpu.get("launches") or "Metal" in gpu["device"]


@pytest.mark.needs("bend")
def test_rejections_and_unsafe_modules(book):
    book.configure(bend="upstream")
    book.write("code/bad.bend", "import Base\n\ndef double(x: U32) -> U32:\n  (x + x : U32)\n")
    book.write("code/lib.bend", "import Base\n\n@unsafe\ndef spin(n: U32) -> U32:\n  spin(n)\n")
    book.manifest('[bad]\nsource = "bad.bend"\nfails = "consumed more than once"\n[lib]\nsource = "lib.bend"')
    book.run("check").ok()
    assert [row["status"] for row in book.results().values()] == ["verified", "verified"]


@pytest.mark.needs("actionlint")
def test_the_workflow_is_valid():
    workflows = list(REPOSITORY.glob(".github/workflows/*.yml"))
    linted = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert workflows and linted.returncode == 0, linted.stdout
