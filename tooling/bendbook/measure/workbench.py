"""One job at a time: look in the cache, compile, run. Safe to use from several threads."""

import os
import re
import shutil
import tempfile
import threading
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from bendbook import lanes
from bendbook.measure import process
from bendbook.measure.cache import Cache
from bendbook.measure.host import this_machine
from bendbook.measure.outcome import Outcome, grade
from bendbook.measure.process import CannotStart, Command, Finished, Wardens
from bendbook.measure.quiet import machine_lock
from bendbook.measure.sampling import Sample, kept_text, sample
from bendbook.plan.jobs import Job, Limits, Tool, digest
from bendbook.toolchains import find_toolchain
from bendbook.toolchains.base import Build, Failed, Rejected, Site, Toolchain, Unavailable

METHOD = 1  # raise this when a change to measuring makes cached outcomes wrong
COMPILE_SECONDS = 300


class Workbench:
    def __init__(self, cache_dir: Path | None, *, fresh: bool = False, draft: bool = False) -> None:
        self.machine = this_machine()
        self._cache = Cache(cache_dir / "outcomes", Outcome) if cache_dir else None
        self._fresh = fresh
        self._draft = draft
        self._guard = threading.RLock()
        self._toolchains: dict[Tool, Toolchain | Failed | Unavailable] = {}
        self._building: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._builds: dict[str, Build | Exception] = {}
        self._scratch: tuple[Path, Wardens] | None = None

    def close(self) -> None:
        if self._scratch:
            self._scratch[1].close()
            shutil.rmtree(self._scratch[0], ignore_errors=True)
        self._scratch = None
        self._builds.clear()

    def forget(self, keep: Collection[str]) -> None:
        """Look for compilers afresh, and delete the builds of all programs but those with these keys."""
        with self._guard:
            self._toolchains.clear()
            for key in self._builds.keys() - keep:
                if isinstance(build := self._builds.pop(key), Build):
                    shutil.rmtree(build.folder, ignore_errors=True)

    def toolchain(self, tool: Tool) -> Toolchain:
        with self._guard:
            if tool not in self._toolchains:
                try:
                    self._toolchains[tool] = find_toolchain(tool)
                except (Failed, Unavailable) as error:
                    self._toolchains[tool] = error
            found = self._toolchains[tool]
        if isinstance(found, Exception):
            raise found.with_traceback(None)
        return found

    def known(self, job: Job) -> Outcome | None:
        """The outcome, if it can be had without compiling or running anything."""
        if obstacle := self.obstacle(job):
            return obstacle
        cached = self._cache.get(self._cache_key(job)) if self._cache and not self._fresh else None
        return (
            replace(cached, cached=True) if cached and cached.grade >= grade(job.timed, self._draft) else None
        )

    def obstacle(self, job: Job) -> Outcome | None:
        """The outcome of a job that cannot even be begun here."""
        label = ""
        try:
            toolchain = self.toolchain(job.program.tool)
            label = toolchain.label
            if job.stand_in and toolchain.has_gpu():
                return Outcome("omitted")
            if (threads := lanes.threads(job.lane) or 0) > self.machine.cores:
                raise Unavailable(f"it needs {threads} cores, and this machine has {self.machine.cores}")
            toolchain.check_lane(job.program, job.lane)
        except (Failed, Unavailable) as error:
            return _outcome_of(error, label)
        return None

    def prepare(self, job: Job, stop: threading.Event) -> Build | Exception:
        """Compile the job's program, once however many jobs share it."""
        with self._guard:
            building = self._building[job.program.key]
        with building:
            if (build := self._builds.get(job.program.key)) is None:
                try:
                    build = self._compile(job, stop)
                except (Failed, Rejected, Unavailable, CannotStart, OSError) as error:
                    build = error
                with self._guard:
                    self._builds[job.program.key] = build
            return build

    def run(self, job: Job, stop: threading.Event) -> Outcome:
        if obstacle := self.obstacle(job):
            return obstacle
        toolchain = self.toolchain(job.program.tool)
        build = self.prepare(job, stop)
        try:
            if isinstance(build, Exception):
                outcome = _outcome_of(build, toolchain.label)
            elif job.lane == lanes.CHECK:
                outcome = Outcome("checked", toolchain.label, compiled=True, stderr=kept_text(build.messages))
            else:
                outcome = replace(self._sample(job, toolchain, build, stop), toolchain=toolchain.label)
        except (Failed, Unavailable, CannotStart, OSError) as error:
            outcome = replace(_outcome_of(error, toolchain.label), compiled=True)
        outcome = replace(outcome, stderr=self._without_scratch(outcome.stderr))
        if _worth_keeping(job, outcome, toolchain):
            self.remember(job, outcome)
        return outcome

    def remember(self, job: Job, outcome: Outcome) -> None:
        if self._cache:
            earlier = self._cache.get(key := self._cache_key(job))
            if earlier is None or earlier.grade <= outcome.grade or earlier.values != outcome.values:
                self._cache.put(key, replace(outcome, cached=False))

    def discard(self, job: Job) -> None:
        if self._cache:
            self._cache.discard(self._cache_key(job))

    def _cache_key(self, job: Job) -> str:
        identity = self.toolchain(job.program.tool).identity(job.lane)
        return digest(METHOD, job.key, identity, self.machine, [os.environ.get(name) for name in job.env])

    def _new_folder(self) -> tuple[Path, Wardens]:
        with self._guard:
            if self._scratch is None:
                root = Path(tempfile.mkdtemp(prefix="bendbook-")).resolve()
                self._scratch = root, Wardens(root)
            root, wardens = self._scratch
        return Path(tempfile.mkdtemp(prefix="job-", dir=root)), wardens

    def _without_scratch(self, text: str) -> str:
        if self._scratch is None:
            return text
        return re.sub(re.escape(str(self._scratch[0])) + r"/job-\w+/(?:code/)?", "", text)

    def _compile(self, job: Job, stop: threading.Event) -> Build:
        folder, wardens = self._new_folder()
        _lay_out(folder / "code", job.program.inputs | job.program.files)
        limits = Limits(max(COMPILE_SECONDS, job.limits.seconds), max(job.limits.memory_mib, 8192), 64)
        env = process.environment([*process.ALLOWED_FOR_COMPILERS, *job.env]) | {"TMPDIR": str(folder)}

        def execute(command: Command) -> Finished:
            finished = wardens.run(
                replace(command, env=env | command.env), folder / "code", limits, stop, None, False
            )
            if finished.stopped not in (None, "children") or finished.code < 0:
                raise Failed(f"could not be built: the compiler {finished.fault(limits)}", finished.stderr)
            return finished

        with machine_lock(stop, alone=False):
            return self.toolchain(job.program.tool).build(job.program, Site(folder, execute))

    def _sample(self, job: Job, toolchain: Toolchain, build: Build, stop: threading.Event) -> Outcome:
        home, wardens = self._new_folder()  # drivers keep compiled kernels here, so each job starts cold
        try:
            command = toolchain.command(job, build, lanes.threads(job.lane) or self.machine.cores, home)
            env = {"HOME": str(home), "TMPDIR": str(home)} | process.environment(job.env) | command.env
            (home / "stdin").write_bytes(job.run.stdin.encode())
            execute = partial(wardens.run, replace(command, env=env), home / "code", job.limits, stop)

            def run_once() -> Sample:
                _lay_out(home / "code", job.program.inputs)
                finished = execute(home / "stdin", job.timed)
                evidence = toolchain.examine(job, finished, home)
                if fault := finished.fault(job.limits):
                    raise Failed(fault, evidence.stderr or finished.stdout)
                if evidence.launches == 0:
                    raise Failed(
                        "launched no kernel, so its work was not done on the device", evidence.stderr
                    )
                return Sample(finished.seconds, finished.stdout, evidence)

            with machine_lock(stop, alone=job.timed and not self._draft):
                outcome = sample(job, run_once, self._draft)
            return replace(outcome, device=outcome.device or self.machine.processor)
        finally:
            shutil.rmtree(home, ignore_errors=True)


def _lay_out(folder: Path, files: Mapping[str, bytes]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _outcome_of(error: Exception, label: str) -> Outcome:
    if isinstance(error, Rejected):
        return Outcome("rejected", label, stderr=kept_text(error.diagnostic))
    if isinstance(error, Unavailable):
        return Outcome("unavailable", label, reason=str(error))
    if isinstance(error, Failed):
        return Outcome("failed", label, reason=str(error), stderr=kept_text(error.output))
    return Outcome("failed", label, reason=f"could not be run: {getattr(error, 'strerror', None) or error}")


def _worth_keeping(job: Job, outcome: Outcome, toolchain: Toolchain) -> bool:
    """Not what a full disk or a busy device could have caused: that must be tried again."""
    if outcome.status == "rejected":
        return job.program.fails is not None and job.program.fails in outcome.stderr
    if outcome.status == "unavailable":
        return job.lane != lanes.GPU or not toolchain.has_gpu()
    return outcome.status != "failed"
