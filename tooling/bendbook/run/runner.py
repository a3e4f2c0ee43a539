"""Running one built job, a sample at a time, and reading what it printed."""

import math
import re
import shutil
import threading
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.checksums import MAX_STORED_OUTPUT, Value, checked_part, digest_of, value_of
from bendbook.model.jobs import Job, Limits, Run
from bendbook.model.measurements import STDOUT, Ending, Machine, Measurement, Sample
from bendbook.run.process import Supervisors
from bendbook.text.plain import printable
from bendbook.text.terminal import on_screen
from bendbook.text.words import suggest
from bendbook.timing.units import in_base_unit
from bendbook.toolchains.base import Build, Compiler, Failed
from bendbook.toolchains.commands import environment


class Runner:
    """Drivers keep compiled kernels in `home`, so a new runner's first sample is a cold one."""

    def __init__(
        self,
        job: Job,
        compiler: Compiler,
        build: Build,
        home: Path,
        supervisors: Supervisors,
        machine: Machine,
    ) -> None:
        self._job, self._compiler, self._home, self._supervisors = job, compiler, home, supervisors
        self._processor = machine.processor
        command = compiler.command(job, build, job.lane.threads or machine.cores, home)
        env = {"HOME": str(home), "TMPDIR": str(home)} | environment(job.env) | command.env
        self._command = replace(command, env=env)
        (home / "stdin").write_bytes(job.run.stdin.encode())

    def sample(self, stop: threading.Event, *, timed: bool) -> Sample:
        job, home = self._job, self._home
        lay_out(home / "code", job.program.inputs)
        finished = self._supervisors.run(
            self._command, home / "code", job.limits, stop, home / "stdin", timed
        )
        evidence = self._compiler.examine(job, finished, home)
        if fault := finished.fault(job.limits, job.run.exit):
            raise Failed(fault, evidence.stderr or finished.stdout)
        if evidence.launches == 0:
            raise Failed("launched no kernel, so its work was not done on the device", evidence.stderr)
        stderr = without_scratch(evidence.stderr, home.parent)
        if job.run.stderr and job.run.stderr not in printable(stderr):
            raise Failed(f"did not print `{job.run.stderr}` on stderr, as its `stderr` says", stderr)
        written = {name: _written(home / "code", name, job.limits) for name in job.run.outputs}
        outcome = Measurement(
            Ending.RAN,
            device=evidence.device or self._processor,
            compiled=True,
            values=(_value(job.run, finished.stdout),),
            runs=1,
            stdout=shown_text(finished.stdout),
            stderr=shown_text(stderr),
            stderr_texts=(shown_text(stderr),),
            stderr_values=(_value(replace(job.run, checksum=None), stderr),),
            digests=(tuple((name, digest_of(data)) for name, data in written.items()),) if written else (),
            written=written | {STDOUT: finished.stdout} if job.run.prints_picture else written,
            launches=evidence.launches,
            lockstep=evidence.lockstep,
        )
        metrics, usage = _metrics(job.run, finished.stdout, evidence.stderr), (finished.user, finished.memory)
        return Sample(finished.seconds, finished.lost, *usage, metrics, evidence.spoiled, outcome)

    def close(self) -> None:
        shutil.rmtree(self._home, ignore_errors=True)


def lay_out(folder: Path, files: Mapping[str, bytes]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def without_scratch(data: bytes, scratch: Path) -> bytes:
    """Messages name files as the book does."""
    return re.sub(re.escape(bytes(scratch)) + rb"/job-\w+/(?:code/)?", b"", data)


def shown_text(data: bytes) -> str:
    shown = on_screen(data).rstrip().encode()
    if len(shown) <= MAX_STORED_OUTPUT:
        return shown.decode()
    kept = shown[: shown.rfind(b"\n", 0, MAX_STORED_OUTPUT) + 1 or MAX_STORED_OUTPUT]
    return f"{kept.decode(errors='ignore').rstrip()}\n… and {len(shown) - len(kept):,} more bytes"


def _written(folder: Path, name: str, limits: Limits) -> bytes:
    path = folder / name
    if not path.is_file():
        there = (str(other.relative_to(folder)) for other in folder.rglob("*") if other.is_file())
        raise Failed(f"did not write `{name}`, which its `outputs` lists{suggest(name, there)}")
    if path.stat().st_size > limits.output_mib * 2**20:
        raise Failed(
            f"wrote more to `{name}` than the output limit of {limits.output_mib} MiB (`max_output`)"
        )
    return path.read_bytes()


def _value(run: Run, stdout: bytes) -> Value:
    checked = checked_part(stdout, run.checksum, [metric.pattern for metric in run.metrics.values()])
    if checked is None:
        raise Failed(f"printed nothing that matches its `checksum` pattern `{run.checksum}`", stdout)
    return value_of(checked)


def _metrics(run: Run, stdout: bytes, stderr: bytes) -> dict[str, float]:
    found = {}
    for name, metric in run.metrics.items():
        match = re.search(metric.pattern, (stdout + b"\n" + stderr).decode(errors="replace"), re.MULTILINE)
        try:
            printed = float(match[1]) if match and match[1] else math.nan
        except ValueError:
            printed = math.nan
        if not 0 <= printed < math.inf:
            what = "seconds that match" if metric.unit == "s" else "number that matches"
            raise Failed(f"printed no {what} its metric `{name}` (`{metric.pattern}`)", stdout)
        found[name] = in_base_unit(printed, metric.unit)
    return found
