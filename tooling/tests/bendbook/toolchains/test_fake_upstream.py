"""The adapter for upstream's `bend`, against a fake of each generation of its command line."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from book_kit import POW2, POW2_ON_DEVICE, put_on_path

from bendbook.toolchains.bend.compilers import find_bend

FAKES = Path(__file__).with_name("fakes")
# The first; `version` and `--check-only`; new verdicts; new refusals; `+RTS`.
GENERATIONS = ["2.0.8", "2.0.17", "2.0.32", "2.0.36", "2.0.40"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fakes imitate upstream on Linux")


def install_fake_bend(folder, release, built_for="cpu"):
    folder.mkdir(parents=True)
    command = shlex.join([sys.executable, "-IS", str(FAKES / "fake_bend.py"), release, built_for])
    (folder / "bend").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (folder / "bend").chmod(0o755)
    return folder


@pytest.fixture
def upstream(book, tmp_path, monkeypatch):
    """Installs a fake, with a fake driver that has a device, has none, or is absent."""

    def install(release, built_for="cpu", driver="device", script=(), **options):
        put_on_path(monkeypatch, install_fake_bend(tmp_path / "bin", release, built_for))
        if driver:
            status = f"-DSTATUS={0 if driver == 'device' else 100}"
            shared = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", tmp_path / "libcuda.so.1"]
            subprocess.run(["cc", status, FAKES / "fake_libcuda.c", *shared], check=True)
            (tmp_path / "libcuda.so").symlink_to("libcuda.so.1")
            monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
        book.configure(bend="auto", **options)
        book.write("code/p.bend", "".join(f"# fake: {word}\n" for word in script) + POW2_ON_DEVICE)
        book.manifest('[p]\nsource = "p.bend"\nexpect = 1024\nruns = 1\nargs = ["--threads", "x"]')
        book.chapter('{{ timings("p") }}')

    return install


def check(book):
    """In a process of its own, since a process looks for devices only once."""
    ran = book.spawn("bendbook", "check", "--json")
    return ran, {row["lane"]: row for row in json.loads(ran.stdout)["results"]}


@pytest.mark.parametrize("release", GENERATIONS)
def test_each_lane_is_forced_in_the_syntax_of_the_release(book, upstream, release):
    upstream(release, "cuda", require=["gpu"])
    ran, lanes = check(book)
    ran.ok()
    assert list(lanes) == ["cpu:1", "cpu", "gpu"]
    assert lanes["cpu:1"]["stderr"] == "argument --threads\nargument x\nthreads=1 device=cpu"
    assert lanes["cpu"]["stderr"].endswith("device=cpu")
    gpu = lanes["gpu"]
    assert (gpu["status"], gpu["device"], gpu["launches"]) == ("measured", "Fake GPU", 1)
    assert all(
        0.02 <= kernel < wall for kernel, wall in zip(gpu["metrics"]["device"], gpu["seconds"], strict=True)
    )
    assert gpu["toolchain"] == f"bend {release}" and "spoiled" not in gpu


@pytest.mark.parametrize("release", GENERATIONS)
@pytest.mark.parametrize(
    ("built_for", "driver", "script", "status", "reason"),
    [
        ("cpu", "device", [], "unavailable", "this binary"),
        ("cuda", "no device", [], "unavailable", ""),
        ("cuda", "device", ["DEAD_BANG"], "unavailable", "holds no `!` call"),
        ("cuda", "device", ["BANG_ON_THE_CPU_POOL"], "failed", "launched no kernel"),
        ("cuda", "device", ["DEAF"], "failed", "ignores runtime options"),
    ],
)
def test_a_fallback_to_the_cpu_never_yields_a_gpu_time(
    book, upstream, release, built_for, driver, script, status, reason
):
    upstream(release, built_for, driver, script)
    ran, lanes = check(book)
    assert ran.code == (status == "failed")
    assert lanes["gpu"]["status"] == status and reason in lanes["gpu"]["reason"]
    assert "seconds" not in lanes["gpu"] and "cold" not in lanes["gpu"]


def test_runs_that_compile_the_gpu_program_are_shown_and_not_counted(book, upstream):
    upstream("2.0.40", "cuda", script=["STALE_GPU_FILE"])
    ran, lanes = check(book)
    ran.ok()
    assert "seconds" not in lanes["gpu"] and len(lanes["gpu"]["spoiled"]) == 4
    book.build().ok()
    words = book.page().words
    assert (
        "every run compiled the GPU program" in words and "Runs that were compiling the GPU program" in words
    )


@pytest.mark.needs("clang", "no-gpu")
def test_a_toolkit_without_a_driver_still_gives_the_cpu_lanes(book, upstream):
    upstream("2.0.40", "cuda", driver=None)
    ran, lanes = check(book)
    ran.ok()
    assert lanes["cpu"]["status"] == "measured" and "no CUDA driver" in lanes["gpu"]["reason"]


@pytest.mark.needs("clang")
@pytest.mark.parametrize("named", ["clang", "clang-18", "$CC"])
def test_a_clang_too_old_for_the_gpu_still_gives_the_cpu_lanes(book, upstream, tmp_path, monkeypatch, named):
    clang = shutil.which("clang")
    upstream("2.0.40", "cuda", script=["OLD_CLANG"])
    if named != "clang":
        (tmp_path / "bin/clang").symlink_to(shutil.which("false"))
        (tmp_path / "bin/clang-18").symlink_to(clang)
    if named == "$CC":
        monkeypatch.setenv("CC", str((tmp_path / "bin/clang-18").rename(tmp_path / "bin/own-clang")))
    ran, lanes = check(book)
    ran.ok()
    assert lanes["cpu"]["status"] == "measured" and "needs clang 19" in lanes["gpu"]["reason"]


def test_libnvrtc_is_found_off_the_loaders_path(book, upstream, tmp_path, monkeypatch):
    toolkit = tmp_path / "toolkit"
    for folder in ("include", "lib64"):
        (toolkit / folder).mkdir(parents=True)
    (toolkit / "include/nvrtc.h").touch()
    fake_nvrtc = ["-shared", "-Wl,-soname,libnvrtc.so.1", "-o", toolkit / "lib64/libnvrtc.so.1"]
    subprocess.run(["cc", "-xc", os.devnull, *fake_nvrtc], check=True)
    (toolkit / "lib64/libnvrtc.so").symlink_to("libnvrtc.so.1")
    monkeypatch.setenv("CUDA_HOME", str(toolkit))
    upstream("2.0.40", "cuda", script=["NVRTC"])
    ran, lanes = check(book)
    ran.ok()
    assert [row["status"] for row in lanes.values()] == ["measured"] * 3


@pytest.mark.parametrize("release", GENERATIONS)
def test_modules_unsafe_code_and_rejections(book, upstream, release):
    upstream(release)
    book.write("code/lib.bend", "import Base\n\n@unsafe\ndef spin(n: U32) -> U32:\n  spin(n)\n")
    book.write("code/bad.bend", "# fake: REJECT\n" + POW2)
    book.manifest('[bad]\nsource = "bad.bend"\nfails = "consumed more than once"')
    book.chapter('{{ quote("lib.bend") }}')
    assert [row["status"] for row in book.results().values()] == ["verified", "verified"]
    book.run("check").ok()
    book.manifest('[lib]\nsource = "lib.bend"\nfails = "SOME PROOFS FAIL"')
    book.run("check").fails("now compiles")


def test_a_missing_clang_is_no_expected_failure(book, upstream):
    upstream("2.0.40", script=["NO_CLANG"])
    book.manifest('[p]\nsource = "p.bend"\nfails = "Error"')
    book.chapter('{{ output("p") }}')
    book.run("check").fails("could not be built by bend 2.0.40", "needs clang")


def test_bend_1_is_passed_over_and_named(book, tmp_path, monkeypatch):
    tools = [folder for folder in os.get_exec_path() if not Path(folder, "bend").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(tools))
    monkeypatch.setenv("BEND_HOME", str(tmp_path / "home"))
    put_on_path(monkeypatch, install_fake_bend(tmp_path / "old", "0.2.38"))
    book.write("code/p.bend", POW2 + "#|1024\n")
    book.chapter('{{ quote("p.bend") }}')
    book.configure(bend="upstream")
    book.run("check").fails("needs Bend 2", "is Bend 1, bend-lang 0.2.38")
    assert "this is not Bend 2" in book.run("doctor").said
    book.configure(bend="auto")
    assert book.results()["p.bend", "cpu"]["toolchain"].startswith("bendlet")
    install_fake_bend(tmp_path / "home/bin", "2.0.36")
    assert book.results()["p.bend", "cpu"]["toolchain"] == "bend 2.0.36"
    install_fake_bend(book.root / "tools", "2.0.17")
    book.configure(bend="tools/bend")
    assert book.results()["p.bend", "cpu"]["toolchain"] == "bend 2.0.17"


def test_a_version_may_end_in_a_build_tag(tmp_path):
    (tmp_path / "bend").write_text("#!/bin/sh\necho bend 2.0.40+win\n")
    (tmp_path / "bend").chmod(0o755)
    assert find_bend(str(tmp_path / "bend")).label == "bend 2.0.40+win"
