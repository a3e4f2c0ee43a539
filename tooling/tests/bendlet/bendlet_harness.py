"""Ways to drive bendlet and the programs that it builds."""

import contextlib
import functools
import io
import os
import re
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from skipping import go_without

from bendlet import cli, toolchain

PROGRAMS = Path(__file__).parent / "programs"
CODE = Path(__file__).parents[3] / "code"
REPORT = ["+RTS", "--gpu-report", "-RTS"]
SMALL_STACKS = ["+RTS", "--stack", "64MB", "-RTS"]  # the sanitizers keep a shadow of each stack
STRICT_C = ["-Werror=implicit-function-declaration", "-Werror=return-type", *toolchain.MISTYPED]
RUN_SECONDS = 300  # only ends a hang


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str


def bendlet(*arguments) -> Outcome:
    """Check or build, in this process."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        status = cli.main([str(argument) for argument in arguments])
    return Outcome(status, stdout.getvalue(), stderr.getvalue())


def run(*command, **options) -> Outcome:
    done = subprocess.run(list(map(str, command)), capture_output=True, timeout=RUN_SECONDS, **options)
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))


def write(directory: Path, text: str, name: str = "main.bend", base: bool = True) -> Path:
    path = directory / name
    path.write_text("import Base\n" * base + textwrap.dedent(text), encoding="utf-8")
    return path


def emit(source: Path, directory: Path) -> Path:
    c_file = directory / f"{source.stem}.c"
    assert bendlet(source, "-o", c_file) == Outcome(0, "", "")
    return c_file


def own_c(source: Path, directory: Path) -> str:
    """The emitted C, less the run time that stands before the program."""
    _, mark, program = emit(source, directory).read_text().partition("/* The program. */")
    assert mark
    return program


def build(source: Path, directory: Path) -> Path:
    binary = directory / source.stem
    assert bendlet(source, "-o", binary) == Outcome(0, "", "")
    return binary


def build_text(directory: Path, text: str) -> Path:
    return build(write(directory, text), directory)


def compile_c(c_file: Path, *flags: str, compiler: str = "cc") -> Path:
    """Build emitted C by hand. Anything that the C standard forbids is an error."""
    binary = c_file.with_suffix("")
    built = run(compiler, *toolchain.FLAGS, *STRICT_C, *flags, c_file, "-o", binary, *toolchain.LIBRARIES)
    assert built.status == 0, built.stderr
    return binary


@functools.cache
def sanitizer_works(flag: str) -> bool:
    """A compiler may lack the library, and some kernels and containers do not let it run."""
    with tempfile.TemporaryDirectory() as directory:
        c_file, binary = Path(directory, "empty.c"), Path(directory, "empty")
        c_file.write_text("int main(void) { return 0; }\n")
        return run("cc", flag, c_file, "-o", binary).status == 0 and run(binary).status == 0


def sanitized(c_file: Path, sanitizers: str) -> Path:
    flag = f"-fsanitize={sanitizers}"
    if not sanitizer_works(flag):
        go_without("sanitizers", f"a working cc {flag}")
    return compile_c(c_file, "-O0", flag, "-fno-sanitize-recover=all")


def launches(outcome: Outcome) -> int:
    """The count in the report line of a run on a device."""
    report = re.search(r"^bend: gpu-report launches=(\d+) kind=[cg]pu device=\S.*\n\Z", outcome.stderr, re.M)
    assert report, outcome.stderr
    return int(report[1])


def rts(*options) -> list:
    return ["+RTS", *options, "-RTS"]


def expectation(source: Path) -> str:
    lines = source.read_text(encoding="utf-8").splitlines()
    return "".join(line.removeprefix("#|") + "\n" for line in lines if line.startswith("#|"))


def seeds(usual_count: int, first: int = 0) -> range:
    return range(first, first + int(os.environ.get("BENDLET_SEEDS", usual_count)))
