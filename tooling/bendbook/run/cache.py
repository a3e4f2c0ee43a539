"""The cache of measurements: what each depends on, and when it may stand for a new one."""

import os
import shutil
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.jobs import Job, digest
from bendbook.model.measurements import Ending, Measurement
from bendbook.run.dependencies import Checker
from bendbook.run.executor import Executor
from bendbook.store.cache import Cache
from bendbook.timing.sittings import Sitting
from bendbook.timing.stopping import is_trustworthy, wanted
from bendbook.toolchains.commands import ALLOWED_FOR_COMPILERS, environment

METHOD = 5  # raise this when a change to measuring makes cached measurements wrong


class _Entry(Struct, frozen=True):
    measurement: Measurement
    floor: str  # the key of the floor that ran in its rounds


class MeasurementCache:
    def __init__(self, cache_dir: Path, executor: Executor) -> None:
        self._cache = Cache(cache_dir / "outcomes", _Entry)
        self._executor = executor
        self.look_afresh()

    def look_afresh(self) -> None:
        self._checker = Checker()
        self._which = cache(shutil.which)

    def get(self, job: Job) -> Measurement | None:
        """Whatever is known of one job. Its times may be of no use."""
        entry = self._entry(job)
        return replace(entry.measurement, cached=True) if entry else None

    def get_sitting(self, sitting: Sitting, *, draft: bool) -> dict[Job, Measurement] | None:
        """Times that were all taken in the same rounds, and are all that the sitting would ask for."""
        found = {}
        for job in sitting.jobs:
            entry = self._entry(job)
            if entry is None or (job in sitting.floors and entry.floor != self._key(sitting.floors[job])):
                return None
            found[job] = replace(entry.measurement, cached=True)
        times = {job: measurement.times for job, measurement in found.items()}
        names = {own.sitting for own in times.values()}
        if len(names) > 1 or "" in names:
            return None
        if draft:
            return found
        if any(measurement.draft for measurement in found.values()):
            return None
        return found if not wanted(sitting, times) and is_trustworthy(sitting, times) else None

    def put(self, job: Job, measurement: Measurement, floor: Job | None = None) -> None:
        if not self._is_worth_keeping(job, measurement):
            return
        earlier = self.get(job)
        if earlier and _outcome(earlier) == _outcome(measurement) and _grade(earlier) > _grade(measurement):
            return
        entry = _Entry(replace(measurement, cached=False), self._key(floor) if floor else "")
        self._cache.put(self._key(job), entry)

    def discard(self, job: Job) -> None:
        self._cache.discard(self._key(job))

    def _entry(self, job: Job) -> _Entry | None:
        entry = self._cache.get(self._key(job))
        return entry if entry and self._checker.unchanged(entry.measurement.read) else None

    def _key(self, job: Job) -> str:
        machine = self._executor.machine
        compiler, recipe = self._executor.compiler(job.program.tool), job.program.tool.recipe
        commands = [*compiler.tools(job.program), recipe.run if recipe else ()]
        identity = compiler.identity(job.lane), ascii([self._which(words[0]) for words in commands if words])
        env = environment([*ALLOWED_FOR_COMPILERS, *job.env])
        if "PATH" in env:  # `make` and an activated environment may each add the same folder
            env["PATH"] = os.pathsep.join(dict.fromkeys(env["PATH"].split(os.pathsep)))
        return digest(METHOD, job.key(machine.cores), identity, machine, ascii(env))

    def _is_worth_keeping(self, job: Job, measurement: Measurement) -> bool:
        """Not what a full disk or a busy device could have caused: that must be tried again."""
        if not all(map(str.isprintable, measurement.read)):  # a path that is not UTF-8 cannot be stored
            return False
        if measurement.ending is Ending.REJECTED:
            return bool(job.program.fails) and all(words in measurement.stderr for words in job.program.fails)
        if measurement.ending is Ending.UNAVAILABLE:
            return job.lane != lanes.GPU or not self._executor.compiler(job.program.tool).has_gpu()
        return measurement.ending is not Ending.FAILED


def _outcome(measurement: Measurement) -> object:
    return measurement.values, measurement.digests, measurement.read


def _grade(measurement: Measurement) -> int:
    """A measurement does not take the place of one of a higher grade."""
    if measurement.ending is Ending.RAN and not measurement.times.sitting:
        return 0
    return 1 if measurement.draft else 2
