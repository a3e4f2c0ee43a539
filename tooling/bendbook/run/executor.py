"""Compiling and running on this machine. It is told what to run, and is safe to use from several threads."""

import shutil
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.jobs import Job, Tool
from bendbook.model.measurements import Ended, Ending, Measurement, Seen
from bendbook.model.outcomes import shown_text
from bendbook.run.building import BuildRunner, Compilation
from bendbook.run.machine_lock import machine_lock
from bendbook.run.process import CannotStart, Supervisors
from bendbook.run.runner import Built, Runner
from bendbook.run.scratch import Snapshot
from bendbook.run.shown import ShortNames
from bendbook.run.stamps import Stamps
from bendbook.toolchains.base import Compiler, Failed, Rejected, Unavailable
from bendbook.toolchains.machine import this_machine
from bendbook.toolchains.registry import find_compiler


class Executor:
    def __init__(self, stamps: Stamps, root: Path | None) -> None:
        """What a program prints of a path under `root`, the book's folder, starts from there."""
        self.machine, self._stamps, self._root = this_machine(), stamps, root
        self._guard = threading.RLock()
        self._compilers: dict[Tool, Compiler | Failed | Unavailable] = {}
        self._building: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._builds: dict[str, tuple[Built | None, Measurement]] = {}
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
        with self._guard:
            self._compilers.clear()
            for key, (built, outcome) in list(self._builds.items()):
                if key not in keep or not self._stamps.unchanged(outcome.seen.stamps):
                    del self._builds[key]
                    if built:
                        shutil.rmtree(built.build.folder, ignore_errors=True)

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
            if job.turned_off:
                raise Unavailable(f"the option `skip_lanes` turns {job.lane} off")
            compiler = self.compiler(job.program.tool)
            label = compiler.label
            if job.stand_in and compiler.has_gpu():
                return Measurement(Ending.OMITTED)
            if (job.lane.threads or 0) > cores:
                raise Unavailable(f"it needs {job.lane.threads} cores, and this machine has {cores}")
            compiler.check_lane(job.program, job.lane)
        except (Failed, Unavailable) as error:
            return _ending(error, label, bytes)
        return None

    def build(self, job: Job, stop: threading.Event) -> tuple[Built | None, Measurement]:
        """Compile the job's program, once however many jobs share it. The measurement says how that went."""
        with self._guard:
            building = self._building[job.program.key]
        with building:
            if (found := self._builds.get(job.program.key)) is None:
                found = self._compile(job, stop)
                with self._guard:
                    self._builds[job.program.key] = found
            return found

    def runner(self, job: Job, stop: threading.Event) -> Runner | BuildRunner:
        """Raises `Ended` for a job that has nothing to run."""
        if obstacle := self.obstacle(job):
            raise Ended(obstacle)
        built, outcome = self.build(job, stop)
        if built is None or job.lane == lanes.CHECK:
            raise Ended(outcome)
        with self.running(job, stop):
            if job.lane == lanes.COMPILE:
                return BuildRunner(job, built, *self._new_folder(), self._stamps)
            return Runner(job, built, *self._new_folder(), self.machine, self._stamps)

    @contextmanager
    def running(self, job: Job, stop: threading.Event) -> Iterator[None]:
        """Turns whatever stops a compiled job into `Ended`."""
        try:
            yield
        except (Failed, Rejected, Unavailable, CannotStart, OSError) as error:
            built, outcome = self.build(job, stop)
            ending = _ending(error, outcome.toolchain, built.short_names if built else bytes)
            raise Ended(replace(ending, compiled=True, seen=outcome.seen)) from error

    def _new_folder(self) -> tuple[Path, Supervisors]:
        with self._guard:
            if self._scratch is None:
                root = Path(tempfile.mkdtemp(prefix="bendbook-")).resolve()
                self._scratch = root, Supervisors(root)
            root, supervisors = self._scratch
        return Path(tempfile.mkdtemp(prefix="job-", dir=root)), supervisors

    def _short_names(self, job: Job, compiler: Compiler, scratch: Path) -> ShortNames:
        folders = {str(at): "." for at in ([self._root, self._root.resolve()] if self._root else [])}
        typed = "\n".join([*job.run.args, job.run.stdin]).encode()
        texts = [*job.program.files.values(), *job.program.inputs.values(), typed]
        return ShortNames(scratch, {**compiler.short_names, **folders}, texts)

    def _compile(self, job: Job, stop: threading.Event) -> tuple[Built | None, Measurement]:
        compiler, compilation = self.compiler(job.program.tool), None
        shorten: Callable[[bytes], bytes] = bytes
        try:
            folder, supervisors = self._new_folder()
            shorten = short_names = self._short_names(job, compiler, folder.parent)
            compilation = Compilation(job, folder, supervisors, self._stamps, stop)
            with machine_lock(stop, alone=False):
                build = compilation.build(compiler)
            built, seen = Built(compiler, build, Snapshot(folder / "code"), short_names), compilation.seen
        except (Failed, Rejected, Unavailable, CannotStart, OSError) as error:
            seen = compilation.seen if compilation else Seen()
            return None, replace(_ending(error, compiler.label, shorten), seen=seen)
        label, said = build.label or compiler.label, shown_text(shorten(build.messages))
        return built, Measurement(
            Ending.CHECKED, label, compiled=True, proved=build.proved, stderr=said, seen=seen
        )


def _ending(error: Exception, label: str, shorten: Callable[[bytes], bytes]) -> Measurement:
    match error:
        case Rejected():
            return Measurement(
                Ending.REJECTED, error.label or label, stderr=shown_text(shorten(error.diagnostic))
            )
        case Unavailable():
            reason = shorten(str(error).encode(errors="replace")).decode()
            return Measurement(Ending.UNAVAILABLE, label, reason=reason)
        case Failed():
            return Measurement(
                Ending.FAILED, label, reason=str(error), stderr=shown_text(shorten(error.output))
            )
    cause = getattr(error, "strerror", None) or error
    return Measurement(Ending.FAILED, label, reason=f"could not be run: {cause}")
