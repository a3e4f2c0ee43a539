"""How long would `bendbook record --lane gpu` take for this book? The real plan and scheduler on a fake
clock.

A run on the GPU is given a slow start and short kernels. A run on the CPU takes what it takes here. As on
the usual rented machine, there is CUDA and no OpenCL.
"""

import random
import sys
from pathlib import Path
from statistics import median

from bendbook.hosts.project import open_project
from bendbook.model import lanes
from bendbook.model.jobs import Job
from bendbook.model.measurements import Sample
from bendbook.pipeline import planned, settle
from bendbook.run.cache import can_read_files
from bendbook.timing.rounds import sit
from bendbook.timing.sittings import arrange

START_SECONDS = 2.0
KERNEL_SECONDS = 0.01
CORES = 16
TRIES = 20
MOST_SECONDS = 300


def main() -> int:
    project = open_project(Path(__file__).parents[2] / "mkdocs.yml")
    plan = planned(project.settings, project.chapters)
    verdict = settle(plan)
    in_opencl = {job for job in plan.jobs if job.lane == lanes.GPU_ON_CPU or job.example.endswith("-opencl")}
    on_gpu = {job for job in plan.to_run if job.lane == lanes.GPU} - in_opencl
    comparisons = [each for each in plan.comparisons if any(term.job in on_gpu for term in each.terms)]
    compared = {term.job for comparison in comparisons for term in comparison.terms}
    jobs = [job for job in plan.to_run if job in (on_gpu | compared) - in_opencl]

    def one_try(seed: int) -> float:
        chance, spent = random.Random(seed), list[float]()

        def take(job: Job) -> Sample:
            if job.lane == lanes.GPU:
                work = KERNEL_SECONDS * chance.lognormvariate(0, 0.03)
                seconds = START_SECONDS * chance.lognormvariate(0, 0.1) + work
            else:
                here = verdict.measured[job.key(verdict.machine.cores)].times.seconds
                work = seconds = chance.choice(here or [0.0])
            spent.append(seconds)
            return Sample(seconds, metrics=dict.fromkeys(["device", *job.run.metrics], work))

        for sitting in arrange(jobs, comparisons, CORES):
            for job in sitting.jobs:
                if sitting.timed and can_read_files(job):
                    take(job)  # the run that is watched
            sit(sitting, take, seed=seed)
        return sum(spent)

    totals = [one_try(seed) for seed in range(TRIES)]
    print(f"{len(on_gpu)} jobs on the GPU and {len(jobs) - len(on_gpu)} on the CPU, without compiling:")
    print(
        f"{median(totals):.0f} s, and {max(totals):.0f} s at most in {TRIES} tries (at most {MOST_SECONDS})"
    )
    return int(max(totals) > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
