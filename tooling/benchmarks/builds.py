"""bendbook's builds beside its peers', in one run. `docs/pages/reasons/benchmarks.md` gives the method.

Usage: builds.py [CASE…]. It exits 1 if a target is missed.
"""

import compileall
import json
import math
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from builds_books import Flavour, long_program, spinning, write_book, write_chained_book, write_large_book
from trials import Trial, in_rounds

import bendbook
from bendbook.model.figures import Figure
from bendbook.timing.arithmetic import speedup
from bendbook.timing.display import show_interval
from bendbook.toolchains.machine import this_machine

ROUNDS = 21
SLOW_ROUNDS = 3


@dataclass
class Finding:
    case: str
    value: float
    most: float
    unit: str
    basis: str

    def __str__(self) -> str:
        verdict = "met" if self.value <= self.most else "MISSED"
        return f"{self.case:<34}{self.value:6.2f} {self.unit:<18}≤ {self.most:<5g}{verdict:<7}{self.basis}"


def tool(book: Path, *args: str) -> tuple[float, float]:
    """The seconds and the peak MiB of one command."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([sys.executable, "-m", *args], cwd=book, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{' '.join(args)} failed in {book.name}:\n{log.read().decode()}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def build(book: Path) -> float:
    return tool(book, "mkdocs", "build")[0]


def alternate(rounds: int, *trials: Trial) -> list[Figure]:
    return list(in_rounds({str(number): trial for number, trial in enumerate(trials)}, rounds).values())


def versus(case: str, mine: Figure, theirs: Figure, most: float, unit: str) -> Finding:
    ratio = speedup(mine, theirs)
    basis = f"{mine.value:.2f} s against {theirs.value:.2f} s; 95% interval {show_interval(ratio)}"
    return Finding(case, ratio.value, most, unit, basis)


def programs_run(book: Path) -> int:
    return sum(not row["cached"] for row in json.loads((book / "site/bendbook.json").read_text())["results"])


def append(path: Path, text: str) -> None:
    path.write_text(path.read_text() + text)


def spinning_book(root: Path, flavour: Flavour, chapters: int) -> Path:
    programs = [[spinning(2 * n, 0.1), spinning(2 * n + 1, 0.1)] for n in range(chapters)]
    book = write_book(root / f"{flavour}-{chapters}", flavour, programs)
    if flavour == "bendbook":
        tool(book, "bendbook", "accept")
    build(book)
    return book


def small(root: Path) -> Iterator[Finding]:
    ours, peer, floor = (spinning_book(root, name, 20) for name in ("bendbook", "exec", "floor"))
    if "program 39" not in (peer / "site/c019/index.html").read_text():
        sys.exit("markdown-exec did not run the programs")

    def after(change: Callable[[], None], expected_runs: int) -> Callable[[], float]:
        def trial() -> float:
            change()
            seconds = build(ours)
            if programs_run(ours) != expected_runs:
                sys.exit(f"{programs_run(ours)} programs ran, where {expected_runs} should have")
            return seconds

        return trial

    cold, executed = alternate(7, after(lambda: shutil.rmtree(ours / ".cache"), 40), lambda: build(peer))
    yield versus("cold", cold, executed, 0.75, "of markdown-exec")
    least, same, prose, source = alternate(
        ROUNDS,
        lambda: build(floor),
        after(lambda: None, 0),
        after(lambda: append(ours / "docs/c007.md", "\nMore prose.\n"), 0),
        after(lambda: append(ours / "code/p7-0.c", "// edited\n"), 1),
    )
    yield versus("nothing changed", same, least, 1.15, "of the floor")
    yield versus("a prose edit", prose, least, 1.15, "of the floor")
    yield versus("one source edited, one rerun", source, least, 1.5, "of the floor")


def large(root: Path) -> Iterator[Finding]:
    books = [spinning_book(root, "bendbook", chapters) for chapters in (20, 200)]
    few, many = alternate(SLOW_ROUNDS, lambda: build(books[0]), lambda: build(books[1]))
    yield versus("200 chapters, warm", many, few, 11, "of 20 chapters")
    least, most = (tool(book, "mkdocs", "build")[1] for book in books)
    yield Finding(
        "200 chapters, memory", most / least, 10, "of 20 chapters", f"{most:.0f} against {least:.0f} MiB"
    )


def moved(root: Path) -> Iterator[Finding]:
    ours, plain = (
        write_large_book(root / str(checked), "mkdocs", checked=checked) for checked in (True, False)
    )
    tool(ours, "bendbook", "accept")

    def cold() -> float:
        shutil.rmtree(ours / ".cache", ignore_errors=True)
        return build(ours)

    least, first, later = alternate(7, lambda: build(plain), cold, lambda: build(ours))
    yield versus("600 pages, 700 includes, cold", first, least, 1.1, "of Snippets")
    yield versus("600 pages, 700 includes, warm", later, least, 1.1, "of Snippets")


def mdbook(root: Path) -> Iterator[Finding]:
    if not shutil.which("mdbook"):
        sys.exit("the case `mdbook` needs mdbook")
    ours, plain = (
        write_large_book(root / str(checked), "mdbook", checked=checked) for checked in (True, False)
    )
    tool(ours, "bendbook", "accept")

    def timed(book: Path) -> float:
        start = time.perf_counter()
        subprocess.run(["mdbook", "build"], cwd=book, check=True, capture_output=True)
        return time.perf_counter() - start

    least, mine = alternate(5, lambda: timed(plain), lambda: timed(ours))
    yield versus("the same under mdBook, warm", mine, least, math.inf, "of plain mdBook")


def chain(root: Path) -> Iterator[Finding]:
    def chained(fences: int) -> Path:
        book = write_chained_book(root / str(fences), fences)
        build(book)
        return book

    def cold(book: Path) -> float:
        shutil.rmtree(book / ".cache")
        return build(book)

    few, many = chained(200), chained(2000)
    trials = [lambda: tool(few, "whole")[0] + build(few), lambda: cold(few), lambda: cold(many)]
    least, short, long = alternate(5, *trials)
    yield versus("200 chained fences, cold", short, least, 3, "of once + warm")
    yield versus("2,000 chained fences, cold", long, short, 12, "of 200")


def wait_to_see(url: str, text: str, without: str = "measuring…") -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        with suppress(OSError), opener.open(url) as response:
            page = response.read().decode()
            if text in page and without not in page:
                return
        time.sleep(0.02)
    sys.exit(f"{url} never showed {text!r}")


@contextmanager
def served(book: Path) -> Iterator[Callable[[], float]]:
    """Gives a trial: the time from saving a prose edit to getting the page that shows it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"

    def trial() -> float:
        time.sleep(0.3)
        mark = f"Edit {time.time_ns()}."
        start = time.perf_counter()
        append(book / "docs/c050.md", f"\n{mark}\n")
        wait_to_see(f"http://{address}/c050/", mark)
        return time.perf_counter() - start

    args = [sys.executable, "-m", "mkdocs", "serve", "--dev-addr", address]
    with subprocess.Popen(args, cwd=book, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_to_see(f"http://{address}/c050/", "Chapter 50")
            time.sleep(1)  # its watcher starts after its first answer
            yield trial
        finally:
            server.terminate()


def serve(root: Path) -> Iterator[Finding]:
    chapters = [[long_program(n)] for n in range(100)]
    ours, plain = (write_book(root / name, name, chapters) for name in ("bendbook", "floor"))
    tool(ours, "bendbook", "accept")
    with served(ours) as our_trial, served(plain) as plain_trial:
        mine, theirs = alternate(5, our_trial, plain_trial)
    yield versus("serve, prose edit to new page", mine, theirs, 0.5, "of plain Material")


def clock(root: Path) -> Iterator[Finding]:
    if not shutil.which("hyperfine"):
        sys.exit("the case `clock` needs hyperfine")
    for seconds in (0.005, 0.5):
        book = write_book(root / str(seconds), "bendbook", [[spinning(0, seconds, "CLOCK_MONOTONIC")]])
        append(book / "docs/index.md", '\n{{ time("p0-0.c") }}\n')
        tool(book, "bendbook", "accept")
        subprocess.run(["cc", "-O2", "code/p0-0.c", "-o", "bin/p"], cwd=book, check=True)

        def reported(book: Path = book) -> float:
            shutil.rmtree(book / ".cache")
            build(book)
            return float(
                median(json.loads((book / "site/bendbook.json").read_text())["results"][0]["seconds"])
            )

        def hyperfine(book: Path = book) -> float:
            args = ["hyperfine", "-N", "--warmup", "1", "--export-json", "times.json", "bin/p"]
            subprocess.run(args, cwd=book, check=True, capture_output=True)
            return float(json.loads((book / "times.json").read_text())["results"][0]["median"])

        mine, theirs = (1000 * figure.value for figure in alternate(SLOW_ROUNDS, reported, hyperfine))
        most, basis = round(max(0.5, 0.02 * theirs), 1), f"{mine:.2f} ms against {theirs:.2f} ms"
        yield Finding(
            f"median of a {seconds * 1000:g} ms run", abs(mine - theirs), most, "ms from hyperfine", basis
        )


CASES = {
    "small": small,
    "large": large,
    "moved": moved,
    "mdbook": mdbook,
    "chain": chain,
    "serve": serve,
    "clock": clock,
}


def main(names: list[str]) -> int:
    if unknown := set(names) - CASES.keys():
        sys.exit(f"unknown case {unknown.pop()}; the cases are {', '.join(CASES)}")
    # pip gave the peers their bytecode. A checkout has none where PYTHONDONTWRITEBYTECODE is set.
    compileall.compile_dir(bendbook.__path__[0], quiet=1)
    print(f"Builds on {this_machine()}")
    missed = False
    for name in names or CASES:
        with tempfile.TemporaryDirectory(prefix="bendbook-bench-") as folder:
            for finding in CASES[name](Path(folder)):
                print(finding, flush=True)
                missed |= finding.value > finding.most
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
