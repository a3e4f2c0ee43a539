"""Running one built job, a sample at a time, and reading what it printed."""

import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path, PurePath

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.checksums import digest_of
from bendbook.model.examples import THREADS
from bendbook.model.jobs import Job, Limits
from bendbook.model.measurements import STDOUT, Ending, Machine, Measurement, Sample, Seen
from bendbook.model.metrics import DEVICE
from bendbook.model.outcomes import outcome_of, parts_of
from bendbook.run.printed_metrics import read_metrics
from bendbook.run.process import Supervisors
from bendbook.run.scratch import LAID_OUT_AT, Snapshot, empty, files_in, lay_out
from bendbook.run.shown import ShortNames
from bendbook.run.stamps import Stamps
from bendbook.text.words import suggest
from bendbook.toolchains.base import Build, Compiler, Failed
from bendbook.toolchains.commands import Finished, environment
from bendbook.toolchains.registry import CODE_SUFFIXES

DRIVER_CACHES = (".cache", ".nv")  # all that a run finds of earlier ones, so a runner's first is a cold one


class Built(Struct, frozen=True):
    """A program that is ready to run."""

    compiler: Compiler
    build: Build
    snapshot: Snapshot
    short_names: ShortNames


class Runner:
    def __init__(
        self, job: Job, built: Built, folder: Path, supervisors: Supervisors, machine: Machine, stamps: Stamps
    ) -> None:
        self._job, self._built, self._folder, self._supervisors = job, built, folder, supervisors
        self._machine, self._stamps = machine, stamps
        build = replace(built.build, copy=folder / "code")
        threads = job.lane.threads or machine.cores
        args = tuple(word.replace(THREADS, str(threads)) for word in job.run.args)
        command = built.compiler.command(
            replace(job, run=replace(job.run, args=args)), build, threads, folder
        )
        env = {"HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp")} | environment(job.env)
        own = {name: value.replace(THREADS, str(threads)) for name, value in job.run.env.items()}
        self._command = replace(
            command, env=env | command.env | own, folder=job.run.workdir or command.folder
        )
        self._is_interpreted = any(str(build.copy) in word for word in command.args)

    def sample(self, stop: threading.Event, *, timed: bool) -> Sample:
        job, code, command = self._job, self._folder / "code", self._command
        self._start_clean()
        if not timed:  # Python would miss a second change to a library within the same second
            command = replace(command, env={"PYTHONDONTWRITEBYTECODE": "1"} | command.env)
        finished = self._supervisors.run(command, code, job.limits, stop, self._folder / "stdin", timed)
        evidence = self._built.compiler.examine(job, finished, self._folder)
        finished = finished if evidence.stdout is None else replace(finished, stdout=evidence.stdout)
        stdout, stderr = map(self._built.short_names, (finished.stdout, evidence.stderr))
        stdout = finished.stdout if job.run.prints_picture else stdout
        parts = (parts_of(stdout, stderr, finished.code),) if job.run.divided else ()
        seen, fault = Seen() if timed else self._seen(finished), finished.fault(job.limits, job.run.exit)
        if fault and parts and not timed:  # the checks say which example or step is to blame
            stopped = fault if finished.stopped else ""
            outcome = Measurement(
                Ending.RAN,
                evidence.tool,
                reason=stopped,
                compiled=True,
                runs=0 if stopped else 1,
                parts=parts,
                seen=seen,
            )
            return Sample(finished.seconds, outcome=outcome)
        if fault:
            raise Failed(fault, evidence.stderr or finished.stdout)
        if evidence.launches == 0:
            raise Failed("launched no kernel, so its work was not done on the device", evidence.stderr)
        outcome = outcome_of(job.run, stdout, stderr)
        if outcome.ending is Ending.FAILED:
            raise Failed(outcome.reason, outcome.stderr.encode())
        written = {name: _written(code, name, job.limits) for name in job.run.outputs}
        digests = tuple((name, digest_of(data)) for name, data in written.items())
        outcome = replace(
            outcome,
            toolchain=evidence.tool,
            device=evidence.device or self._machine.processor,
            shortened=stdout != finished.stdout,
            digests=(digests,) if digests and not job.run.varies else (),
            written=written | {STDOUT: finished.stdout} if job.run.prints_picture else written,
            parts=parts,
            launches=evidence.launches,
            lockstep=evidence.lockstep,
            seen=seen,
        )
        metrics, units = read_metrics(job.run, finished, evidence.stderr, self._machine.cores)
        if evidence.kernel_seconds is not None:
            metrics.setdefault(DEVICE, evidence.kernel_seconds)
        usage = finished.user, finished.memory
        return Sample(finished.seconds, finished.lost, *usage, metrics, units, evidence.spoiled, outcome)

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start_clean(self) -> None:
        job, folder, snapshot = self._job, self._folder, self._built.snapshot
        snapshot.restore()
        empty(folder, keep=["home"])
        empty(folder / "home", keep=DRIVER_CACHES)
        (folder / "tmp").mkdir()
        stdin = job.program.inputs[job.run.stdin_file] if job.run.stdin_file else job.run.stdin.encode()
        (folder / "stdin").write_bytes(stdin)
        lay_out(folder / "code", snapshot.files if self._is_interpreted else job.program.inputs)
        (folder / "code" / job.run.workdir).mkdir(parents=True, exist_ok=True)
        for name in job.run.outputs:
            with suppress(FileNotFoundError):
                os.utime(folder / "code" / name, (LAID_OUT_AT, LAID_OUT_AT))

    def _seen(self, finished: Finished) -> Seen:
        """An input is data, unless it is code in a transcript, or in a language whose imports are unknown."""
        seen, program = seen_by(finished, self._folder / "code", self._stamps), self._job.program
        if self._command.terminal:
            return replace(seen, code=frozenset(name for name in seen.code if name.endswith(CODE_SUFFIXES)))
        kin = PurePath(program.source).suffix if program.tool.recipe else None
        code = (name for name in seen.code if name in program.files or PurePath(name).suffix == kin)
        return replace(seen, code=frozenset(code if self._is_interpreted else ()))


def seen_by(finished: Finished, code: Path, stamps: Stamps) -> Seen:
    if finished.seen is None:
        return Seen(blind=True)
    looks, opened = finished.seen
    own = (path.removeprefix(f"{code}/") for path in opened if path.startswith(f"{code}/"))
    return Seen(stamps.of(looks), frozenset(filter(str.isprintable, own)))


def _written(folder: Path, name: str, limits: Limits) -> bytes:
    path = folder / name
    if not path.is_file() or path.stat().st_mtime == LAID_OUT_AT:
        there = (str(other.relative_to(folder)) for other in files_in(folder) if other != path)
        raise Failed(f"did not write `{name}`, which its `outputs` lists{suggest(name, there)}")
    if path.stat().st_size > limits.output_mib * 2**20:
        raise Failed(
            f"wrote more to `{name}` than the output limit of {limits.output_mib} MiB (`max_output`)"
        )
    return path.read_bytes()
