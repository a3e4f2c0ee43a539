"""Running a compiler: once for all the lanes of a program, and again and again where a page times that."""

import math
import shutil
import threading
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.jobs import Job, Limits
from bendbook.model.measurements import Ending, Measurement, Product, Sample, Seen
from bendbook.run.process import Supervisors
from bendbook.run.runner import Built, seen_by
from bendbook.run.scratch import empty, lay_out
from bendbook.run.stamps import Stamps
from bendbook.text.plain import split_lines
from bendbook.toolchains.base import Build, Compiler, Failed, Site
from bendbook.toolchains.commands import ALLOWED_FOR_COMPILERS, Command, Finished, environment
from bendbook.toolchains.emitted import symbols_in

COMPILE_SECONDS = 300
COMPILE_MIB = 8192


class Compilation:
    """A compiler's commands in one folder, and what they touched and took."""

    def __init__(
        self,
        job: Job,
        folder: Path,
        supervisors: Supervisors,
        stamps: Stamps,
        stop: threading.Event,
        *,
        timed: bool = False,
    ) -> None:
        self._job, self._folder, self._supervisors = job, folder, supervisors
        self._stamps, self._stop, self._timed = stamps, stop, timed
        self.seen = Seen()
        self.steps: list[Finished] = []

    @property
    def site(self) -> Site:
        return Site(self._folder, self._execute)

    def build(self, compiler: Compiler) -> Build:
        program = self._job.program
        lay_out(self._folder / "code", program.inputs | program.files)
        return compiler.build(program, self.site)

    def _execute(self, command: Command) -> Finished:
        job, code = self._job, self._folder / "code"
        limits = Limits(max(COMPILE_SECONDS, job.limits.seconds), max(job.limits.memory_mib, COMPILE_MIB), 64)
        env = environment([*ALLOWED_FOR_COMPILERS, *job.env]) | {"TMPDIR": str(self._folder)} | command.env
        finished = self._supervisors.run(
            replace(command, env=env), code, limits, self._stop, None, self._timed
        )
        if not self._timed:
            self.seen |= seen_by(finished, code, self._stamps)
        if finished.stopped not in (None, "children") or finished.code < 0:
            raise Failed(f"could not be built: the compiler {finished.fault(limits)}", finished.stderr)
        if not command.aside:
            self.steps.append(finished)
        return finished


class BuildRunner:
    """For the lane `compile`. An untimed sample has the products, and a timed one is a new build."""

    def __init__(
        self, job: Job, built: Built, folder: Path, supervisors: Supervisors, stamps: Stamps
    ) -> None:
        self._job, self._built, self._folder = job, built, folder
        self._supervisors, self._stamps = supervisors, stamps

    def sample(self, stop: threading.Event, *, timed: bool) -> Sample:
        job, built, outcome = self._job, self._built, Measurement(Ending.RAN, compiled=True, runs=1)
        folder = self._folder if timed else built.build.folder
        compilation = Compilation(job, folder, self._supervisors, self._stamps, stop, timed=timed)
        if not timed:
            products = {name: self._product(name, compilation.site) for name in job.products}
            return Sample(0, outcome=replace(outcome, products=products, seen=compilation.seen))
        empty(folder)
        compilation.build(built.compiler)
        steps = compilation.steps
        seconds, lost, user = (
            math.fsum(getattr(step, name) for step in steps) for name in ("seconds", "lost", "user")
        )
        return Sample(seconds, lost, user, outcome=outcome)

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _product(self, name: str, site: Site) -> Product:
        data = self._built.compiler.emit(self._job.program, site, name)
        if name == "binary":
            return Product(len(data), 0)
        text = self._built.short_names(data).decode(errors="replace")
        return Product(len(data), len(split_lines(text)), text, symbols_in(name, text))
