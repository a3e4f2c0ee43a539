"""`bendbook pack`, which fetches wheels as `make test` does, and the folder that it fills."""

import importlib.metadata
import json
import os
import platform
import signal
import subprocess
import sys

import fake_cuda
import pytest
from book_kit import POW2, POW2_ON_DEVICE, wait_for
from packaging.specifiers import SpecifierSet

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


@pytest.mark.skipif(sys.platform != "linux", reason="a pack is for Linux")
def test_a_pack_records_with_nothing_installed_and_the_book_shows_the_result(book, tmp_path):
    book.configure(site={"plugins": [{"bendbook": {"bend": "bendlet"}}, "markdown-exec"]})
    book.write("code/p.bend", POW2)
    book.manifest('[p]\nsource = "p.bend"\nexpect = 1024\nruns = 1\nlanes = ["cpu:1"]')
    book.chapter('{{ timings("p") }}')
    book.write("test_it.py", "import bendbook\ndef test_it():\n    assert 'rented' in bendbook.__file__\n")
    book.write(".env", "a secret")
    book.run(
        "pack", "out", "--python", PYTHON, "--processor", platform.machine(), "--test", "-q test_it.py"
    ).ok()
    book.run("pack", "out").fails("is not empty")
    rented = (book.root / "out").rename(tmp_path / "rented")
    assert not (rented / "book/.env").exists()
    bare = {"PATH": os.defpath, "HOME": str(tmp_path), "BENDBOOK_LOCK_DIR": os.environ["BENDBOOK_LOCK_DIR"]}
    command = [os.path.realpath(sys.executable), "-I", rented / "record.py", "box"]
    done = subprocess.run(command, env=bare, capture_output=True, text=True)
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout + done.stderr
    book.write("book/measurements/box.json", (rented / "book/book/measurements/box.json").read_bytes())
    book.chapter('{{ timings("p", machine="box") }}')
    book.build("--strict").ok()
    assert "Recorded as “box”" in book.page().words
    (rented / "pack.json").write_text(json.dumps({"python": PYTHON, "oldest": 99}))
    assert f"needs Python {PYTHON}.99" in subprocess.run(command, capture_output=True, text=True).stderr
    (rented / "pack.json").write_text(json.dumps({"python": "3.99"}))
    assert "packed for Python 3.99" in subprocess.run(command, capture_output=True, text=True).stderr


def test_what_cannot_be_packed_is_refused_and_leaves_nothing(book, tmp_path):
    assert book.run("pack", "out", "--python", "3").code == 2
    book.run("pack", "out", "--with", "./no-such-wheel.whl").fails("pip could not fetch", "no-such-wheel")
    (tmp_path / "elsewhere").mkdir()
    book.configure(code_dir="../elsewhere")
    book.run("pack", "out").fails("lies outside")
    assert not (book.root / "out").exists()


def test_a_pack_for_an_old_release_of_python_has_only_what_runs_there(book):
    book.run("pack", "out", "--python", "3.11.2").ok()
    packages = list(importlib.metadata.distributions(path=list(map(str, book.root.glob("out/wheels/*.whl")))))
    assert len(packages) > 10
    assert all("3.11.2" in SpecifierSet(each.metadata.get("Requires-Python", "")) for each in packages)


@pytest.mark.needs("nvrtc")
def test_a_pack_finds_the_wheel_of_nvrtc_records_the_gpu_first_and_goes_on_after_a_kill(book, tmp_path):
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.manifest(
        "".join(
            (
                f'[{name}]\nsource = "p.bend"\nexpect = 1024\nruns = 1\nargs '
                f'= ["{name}"]\nlanes = ["cpu", "gpu"]\n'
            )
            for name in "ab"
        )
    )
    book.chapter('{{ time("a") }} {{ time("a", "gpu") }} {{ time("b", "gpu") }}')
    book.run(
        "pack", tmp_path / "out", "--python", PYTHON, "--processor", platform.machine(), "--lane", "gpu"
    ).ok()
    env = {"PATH": os.defpath, "HOME": str(tmp_path), "BENDBOOK_LOCK_DIR": os.environ["BENDBOOK_LOCK_DIR"]}
    env |= fake_cuda.install(tmp_path / "driver", "START_MS=500", nvrtc=False)
    command, file = (
        [sys.executable, "-I", tmp_path / "out/record.py", "box"],
        tmp_path / "out/book/book/measurements/box.json",
    )

    def timed():
        found = json.loads(file.read_text())["results"] if file.exists() else []
        return {(row["example"], row["lane"]): row for row in found if "seconds" in row}

    process = subprocess.Popen(command, env=env, start_new_session=True)
    try:
        first = wait_for(timed, seconds=240)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    assert list(timed()) == [("a", "gpu")] and first["a", "gpu"]["metrics"]["device"][0] < 0.5
    assert subprocess.run(command, env=env).returncode == 0
    assert set(timed()) == {("a", "gpu"), ("b", "gpu"), ("a", "cpu")}
