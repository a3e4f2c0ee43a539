"""How often a job is run, and what its runs add up to."""

import math
import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from bendbook.checksums import MAX_KEPT_BYTES, Value, checked_part, value_of
from bendbook.measure.outcome import Outcome
from bendbook.plan.jobs import Job
from bendbook.text import printable
from bendbook.toolchains.base import Evidence, Failed

MIN_RUNS = 3
MAX_RUNS = 30
BUDGET_SECONDS = 2.0  # past the minimum, runs go on only until they have taken this long together
SETTLED_SPREAD = 0.02  # a range this narrow, as a share of the fastest run, is not worth more runs
DRAFT_BUDGET_SECONDS = 0.5


class Sample(Struct, frozen=True):
    seconds: float
    stdout: bytes
    evidence: Evidence


def enough(seconds: Sequence[float], runs: int | None, draft: bool) -> bool:
    if draft:
        return len(seconds) >= MIN_RUNS or sum(seconds) >= DRAFT_BUDGET_SECONDS
    if runs is not None:
        return len(seconds) >= runs
    if len(seconds) < MIN_RUNS:
        return False
    settled = max(seconds) - min(seconds) <= SETTLED_SPREAD * min(seconds)
    return settled or len(seconds) >= MAX_RUNS or sum(seconds) >= BUDGET_SECONDS


def sample(job: Job, run_once: Callable[[], Sample], draft: bool) -> Outcome:
    cold = run_once()
    values = [_value(job, cold)]
    metrics: dict[str, list[float]] = {name: [] for name in _metrics(job, cold)}
    errors = [cold.evidence.stderr]
    seconds: list[float] = []
    spoiled: list[float] = []
    while job.timed and not enough(seconds, job.runs, draft) and len(spoiled) < MIN_RUNS:
        run = run_once()
        values.append(_value(job, run))
        errors.append(run.evidence.stderr)
        (spoiled if run.evidence.spoiled else seconds).append(run.seconds)
        for name, reported in {} if run.evidence.spoiled else _metrics(job, run).items():
            metrics[name].append(reported)
    return Outcome(
        "ran",
        device=cold.evidence.device,
        compiled=True,
        values=tuple(dict.fromkeys(values)),
        runs=len(values),
        stdout=kept_text(cold.stdout),
        stderr=kept_text(b"".join(dict.fromkeys(errors))),
        cold=cold.seconds,
        seconds=tuple(seconds),
        spoiled=(cold.seconds, *spoiled) if cold.evidence.spoiled else tuple(spoiled),
        metrics={name: tuple(found) for name, found in metrics.items() if found},
        launches=cold.evidence.launches,
        timed=job.timed,
        draft=draft and job.timed,
    )


def kept_text(data: bytes) -> str:
    if len(data) <= MAX_KEPT_BYTES:
        return printable(data).rstrip()
    kept = data[: data.rfind(b"\n", 0, MAX_KEPT_BYTES) + 1 or MAX_KEPT_BYTES]
    return f"{printable(kept).rstrip()}\n… and {len(data) - len(kept):,} more bytes"


def _value(job: Job, run: Sample) -> Value:
    checked = checked_part(run.stdout, job.run.checksum, job.run.metrics.values())
    if checked is None:
        raise Failed(f"printed nothing that matches its `checksum` pattern `{job.run.checksum}`", run.stdout)
    return value_of(checked)


def _metrics(job: Job, run: Sample) -> dict[str, float]:
    found = {}
    text = (run.stdout + b"\n" + run.evidence.stderr).decode(errors="replace") if job.run.metrics else ""
    for name, pattern in job.run.metrics.items():
        match = re.search(pattern, text, re.MULTILINE)
        try:
            found[name] = float(match[1]) if match and match[1] else math.nan
        except ValueError:
            found[name] = math.nan
        if not 0 <= found[name] < math.inf:
            raise Failed(f"printed no seconds that match its metric `{name}` (`{pattern}`)", run.stdout)
    return found
