"""The cache of measurements: what each depends on, and when it may stand for a new one."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.jobs import Job, digest
from bendbook.model.measurements import Ending, Measurement, Seen
from bendbook.run.executor import Executor
from bendbook.run.history import History, have_changed
from bendbook.run.looks import UNKNOWN
from bendbook.run.stamps import Stamps
from bendbook.store.cache import Cache
from bendbook.timing.figures import figure_of
from bendbook.timing.sittings import Sitting
from bendbook.timing.stopping import is_trustworthy, wanted
from bendbook.toolchains.commands import ALLOWED_FOR_COMPILERS, environment
from bendbook.toolchains.registry import toolchain_of

METHOD = 9  # raise this when a change to measuring makes cached measurements wrong


class _Entry(Struct, frozen=True):
    measurement: Measurement
    floor: str  # the key of the floor that ran in its rounds


class MeasurementCache:
    """An entry counts while all that its job was seen to touch is unchanged.

    One that rests on something unseen, or that is doubted, counts only once a new run has given the same.
    """

    def __init__(self, cache_dir: Path, executor: Executor, stamps: Stamps) -> None:
        self._cache = Cache(cache_dir / "outcomes", _Entry)
        self._executor, self._stamps = executor, stamps
        self._doubted: set[str] = set()
        self._confirmed: set[str] = set()
        self._history = History(cache_dir)

    def close(self) -> None:
        self._history.close()

    def what_changed(self, job: Job) -> str:
        """Since it last ran. Nothing, if its result still stands."""
        key = self._key(job)
        if (entry := self._cache.get(key)) is None:
            return (
                self._history.changes(job, self._facts(job))
                or "its last result was a failure, was wrong, or is no longer kept"
            )
        stamps = entry.measurement.seen.stamps
        if changed := [path for path, stamp in stamps.items() if not self._stamps.unchanged({path: stamp})]:
            return have_changed(changed)
        if key in self._doubted:
            return "its last result was wrong"
        if self._sure_entry(job) is None:
            return "what it reads cannot be watched, or is on a network, or is changed by the program itself"
        return ""

    def why_timed(self, job: Job) -> str:
        """For one whose result still stands."""
        found = self.get(job)
        if found is None or not found.times.seconds:
            return "it has not been timed before"
        if found.draft:
            return "its times are a preview's drafts"
        if (figure := figure_of(found.times)) and figure.busy:
            return "its times came from a busy machine"
        return "pages now compare it with something else, or its times do not settle a claim"

    def get(self, job: Job) -> Measurement | None:
        """Whatever is known of one job. Its times may be of no use."""
        entry = self._sure_entry(job)
        return replace(entry.measurement, cached=True) if entry else None

    def get_sitting(self, sitting: Sitting, *, draft: bool) -> dict[Job, Measurement] | None:
        """Times that were all taken in the same rounds, and are all that the sitting would ask for."""
        found = {}
        for job in sitting.jobs:
            entry = self._sure_entry(job)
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
        """Better times from before stay, if the outcome is the same."""
        key, entry = self._key(job), _Entry(measurement, self._key(floor) if floor else "")
        self._history.note(job, self._facts(job))
        self._doubted.discard(key)
        self._confirmed.add(key)
        if not self._is_worth_keeping(job, measurement):
            return self._cache.discard(key)
        earlier = self._entry(key) or entry
        old = earlier.measurement
        if _outcome(old) == _outcome(measurement) and _grade(old) > _grade(measurement):
            stamps = {path: stamp for path, stamp in old.seen.stamps.items() if stamp != UNKNOWN}
            both = replace(measurement, times=old.times, floor=old.floor, draft=old.draft)
            entry = _Entry(replace(both, seen=measurement.seen | Seen(stamps)), earlier.floor)
        return self._cache.put(key, entry)

    def doubt(self, job: Job) -> None:
        self._doubted.add(self._key(job))

    def discard(self, job: Job) -> None:
        self._cache.discard(self._key(job))

    def _sure_entry(self, job: Job) -> _Entry | None:
        key = self._key(job)
        if key in self._doubted or (entry := self._entry(key)) is None:
            return None
        seen = entry.measurement.seen
        is_unseen = UNKNOWN in seen.stamps.values() or (seen.blind and can_read_files(job))
        return None if is_unseen and key not in self._confirmed else entry

    def _entry(self, key: str) -> _Entry | None:
        entry = self._cache.get(key)
        return entry if entry and self._stamps.unchanged(entry.measurement.seen.stamps) else None

    def _key(self, job: Job) -> str:
        machine = self._executor.machine
        return digest(METHOD, job.key(machine.cores), self._identity(job), machine, ascii(_environment(job)))

    def _identity(self, job: Job) -> object:
        return self._executor.compiler(job.program.tool).identity(job.lane)

    def _facts(self, job: Job) -> dict[str, object]:
        """All that is in its key, by names that an author knows."""
        program = job.program
        facts: dict[str, object] = {
            f"`{name}`": data for name, data in (program.inputs | program.files).items()
        }
        facts |= {f"the variable {name}": ascii(value) for name, value in _environment(job).items()}
        settings = replace(program, files={}, inputs={}), job.run, job.limits, job.runs, job.products
        return facts | {
            "its settings": settings,
            "its compiler or driver": self._identity(job),
            "the machine": self._executor.machine,
            "bendbook": METHOD,
        }

    def _is_worth_keeping(self, job: Job, measurement: Measurement) -> bool:
        """Not what a full disk or a busy device could have caused: that must be tried again."""
        if measurement.ending is Ending.REJECTED:
            return bool(job.program.fails) and all(words in measurement.stderr for words in job.program.fails)
        if measurement.ending is Ending.UNAVAILABLE:
            return job.lane != lanes.GPU or not self._executor.compiler(job.program.tool).has_gpu()
        return measurement.ending is not Ending.FAILED and not measurement.reason


def _environment(job: Job) -> dict[str, str]:
    env = environment([*ALLOWED_FOR_COMPILERS, *job.env])
    if "PATH" in env:  # `make` and an activated environment may each add the same folder
        env["PATH"] = os.pathsep.join(dict.fromkeys(env["PATH"].split(os.pathsep)))
    return env


def can_read_files(job: Job) -> bool:
    return toolchain_of(job.program.tool).can_read_files(job.program)


def _outcome(measurement: Measurement) -> object:
    return measurement.toolchain, measurement.values, measurement.digests, measurement.reason


def _grade(measurement: Measurement) -> int:
    """A measurement does not take the place of one of a higher grade."""
    if measurement.ending is Ending.RAN and not measurement.times.sitting:
        return 0
    return 1 if measurement.draft else 2
