"""Compiling and running on this machine. It is told what to run, and is safe to use from several threads."""

import os
import shutil
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.jobs import Job, Limits, Tool
from bendbook.model.measurements import Ended, Ending, Measurement
from bendbook.run.dependencies import Checker, Stamps, Watch, header_log, logged_headers
from bendbook.run.machine_lock import machine_lock
from bendbook.run.process import CannotStart, Supervisors
from bendbook.run.runner import Runner, lay_out, shown_text, without_scratch
from bendbook.toolchains.base import Build, Compiler, Failed, Rejected, Site, Unavailable
from bendbook.toolchains.commands import ALLOWED_FOR_COMPILERS, SEARCH_PATHS, Command, Finished, environment
from bendbook.toolchains.machine import this_machine
from bendbook.toolchains.registry import find_compiler

COMPILE_SECONDS = 300
COMPILE_MIB = 8192


class Executor:
    def __init__(self) -> None:
        self.machine = this_machine()
        self._guard = threading.RLock()
        self._compilers: dict[Tool, Compiler | Failed | Unavailable] = {}
        self._building: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._builds: dict[str, Build | Measurement] = {}
        self._read: dict[str, Stamps] = {}  # by each build
        self._scratch: tuple[Path, Supervisors] | None = None

    def close(self) -> None:
        if self._scratch:
            root, supervisors = self._scratch
            supervisors.close()
            shutil.rmtree(root, ignore_errors=True)
        self._scratch = None
        self._builds.clear()

    def forget(self, keep: Collection[str]) -> None:
        """Look for compilers afresh, and delete all builds but those with these keys that are still good."""
        checker = Checker()
        with self._guard:
            self._compilers.clear()
            for key in [
                key for key in self._builds if key not in keep or not checker.unchanged(self._read[key])
            ]:
                if isinstance(build := self._builds.pop(key), Build):
                    shutil.rmtree(build.folder, ignore_errors=True)

    def compiler(self, tool: Tool) -> Compiler:
        with self._guard:
            if tool not in self._compilers:
                try:
                    self._compilers[tool] = find_compiler(tool)
                except (Failed, Unavailable) as error:
                    self._compilers[tool] = error
            found = self._compilers[tool]
        if isinstance(found, Exception):
            raise found.with_traceback(None)
        return found

    def obstacle(self, job: Job) -> Measurement | None:
        """How a job ends that cannot even be begun here."""
        label, cores = "", self.machine.cores
        try:
            compiler = self.compiler(job.program.tool)
            label = compiler.label
            if job.stand_in and compiler.has_gpu():
                return Measurement(Ending.OMITTED)
            if (job.lane.threads or 0) > cores:
                raise Unavailable(f"it needs {job.lane.threads} cores, and this machine has {cores}")
            compiler.check_lane(job.program, job.lane)
        except (Failed, Unavailable) as error:
            return self._ending(error, label)
        return None

    def build(self, job: Job, stop: threading.Event) -> Build | Measurement:
        """Compile the job's program, once however many jobs share it."""
        with self._guard:
            building = self._building[job.program.key]
        with building:
            if (build := self._builds.get(job.program.key)) is None:
                compiler = self.compiler(job.program.tool)
                watch = Watch(compiler.tools(job.program), _values_of(_build_variables(job)))
                headers: Stamps = {}
                try:
                    build = self._compile(job, compiler, stop, headers)
                except (Failed, Rejected, Unavailable, CannotStart, OSError) as error:
                    build = self._ending(error, compiler.label)
                with self._guard:
                    self._builds[job.program.key] = build
                    self._read[job.program.key] = watch.read() | headers
            return build

    def watch(self, job: Job) -> Watch:
        """What the job's runs may read."""
        recipe = job.program.tool.recipe
        start = recipe.run if recipe else ("",)
        return Watch(
            [[*start, *job.run.args]], _values_of(["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", *job.env])
        )

    def read_by_build(self, job: Job) -> Stamps:
        return self._read.get(job.program.key, {})

    def with_verdict(self, job: Job, measurement: Measurement) -> Measurement:
        """With the compiler that built the job's program, and what that proved."""
        build = self._builds.get(job.program.key)
        proved = isinstance(build, Build) and build.proved
        return replace(measurement, toolchain=self.compiler(job.program.tool).label, proved=proved)

    def runner(self, job: Job, stop: threading.Event) -> Runner:
        """Raises `Ended` for a job that has nothing to run."""
        if obstacle := self.obstacle(job):
            raise Ended(obstacle)
        compiler, build = self.compiler(job.program.tool), self.build(job, stop)
        if isinstance(build, Measurement):
            raise Ended(build)
        if job.lane == lanes.CHECK:
            checked = Measurement(Ending.CHECKED, compiled=True, stderr=self._said(build.messages))
            raise Ended(self.with_verdict(job, checked))
        with self.running(job):
            return Runner(job, compiler, build, *self._new_folder(), self.machine)

    @contextmanager
    def running(self, job: Job) -> Iterator[None]:
        """Turns whatever stops a compiled job into `Ended`."""
        try:
            yield
        except (Failed, Unavailable, CannotStart, OSError) as error:
            ending = self._ending(error, self.compiler(job.program.tool).label)
            raise Ended(replace(ending, compiled=True)) from error

    def _said(self, output: bytes) -> str:
        return shown_text(without_scratch(output, self._scratch[0]) if self._scratch else output)

    def _new_folder(self) -> tuple[Path, Supervisors]:
        with self._guard:
            if self._scratch is None:
                root = Path(tempfile.mkdtemp(prefix="bendbook-")).resolve()
                self._scratch = root, Supervisors(root)
            root, supervisors = self._scratch
        return Path(tempfile.mkdtemp(prefix="job-", dir=root)), supervisors

    def _compile(self, job: Job, compiler: Compiler, stop: threading.Event, headers: Stamps) -> Build:
        """`headers` is filled in even where the compiler refuses the program."""
        folder, supervisors = self._new_folder()
        lay_out(folder / "code", job.program.inputs | job.program.files)
        limits = Limits(max(COMPILE_SECONDS, job.limits.seconds), max(job.limits.memory_mib, COMPILE_MIB), 64)
        env = environment([*ALLOWED_FOR_COMPILERS, *job.env]) | {"TMPDIR": str(folder)} | header_log(folder)

        def execute(command: Command) -> Finished:
            command = replace(command, env=env | command.env)
            finished = supervisors.run(command, folder / "code", limits, stop, None, timed=False)
            if finished.stopped not in (None, "children") or finished.code < 0:
                raise Failed(f"could not be built: the compiler {finished.fault(limits)}", finished.stderr)
            return finished

        with machine_lock(stop, alone=False):
            start = time.time_ns()
            try:
                return compiler.build(job.program, Site(folder, execute))
            finally:
                headers |= logged_headers(folder, start)

    def _ending(self, error: Exception, label: str) -> Measurement:
        match error:
            case Rejected():
                return Measurement(Ending.REJECTED, label, stderr=self._said(error.diagnostic))
            case Unavailable():
                return Measurement(Ending.UNAVAILABLE, label, reason=str(error))
            case Failed():
                said = self._said(error.output)
                return Measurement(Ending.FAILED, label, reason=str(error), stderr=said)
        cause = getattr(error, "strerror", None) or error
        return Measurement(Ending.FAILED, label, reason=f"could not be run: {cause}")


def _values_of(names: list[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def _build_variables(job: Job) -> list[str]:
    """Those that may name what a build reads. Only an author's own build step can be a Python program."""
    recipe = job.program.tool.recipe
    if recipe is None:
        return [*SEARCH_PATHS, *job.env]
    return [*SEARCH_PATHS, "PYTHONPATH", *job.env] if recipe.build else []
