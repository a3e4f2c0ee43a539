"""Everything that a build has to say about a book."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from bendbook.checksums import agree
from bendbook.measure.host import Machine
from bendbook.measure.outcome import Outcome
from bendbook.plan.planner import Plan, Task
from bendbook.problems import BookError, Problem, count, in_order
from bendbook.scan.directives import Checksum, Speedup, Timed, Use
from bendbook.verify import claims
from bendbook.verify.kept import kept_files, read_kept
from bendbook.verify.ledger import Ledger, Reading
from bendbook.verify.lock import Lock, read_lock
from bendbook.verify.pins import Finding, check_pins
from bendbook.verify.results import Origin, Result
from bendbook.verify.values import CaseVerdict, difference, judge_case

Earlier = Mapping[tuple[str, str], Result]  # by case and lane


class Verdict(Struct, eq=False):
    plan: Plan
    origin: Origin
    cases: dict[str, CaseVerdict]
    findings: list[Finding]
    results: list[Result]
    ledger: Ledger
    problems: tuple[Problem, ...] = ()
    answered: dict[Use, Reading | None] = {}  # the directives that can be rendered
    contested: list[Task] = []  # the timings of this machine behind claims that came out false

    def summary(self) -> str:
        local = [result for result in self.results if result.origin.name is None]
        tally = Counter(result.status for result in local)
        parts = [f"{number} {status}" for status, number in sorted(tally.items())]
        if cached := sum(result.cached for result in local):
            parts.append(f"{cached} from the cache")
        text = f"{count(len(self.plan.examples), 'example')}, {count(len(local), 'lane')}"
        text += f" ({', '.join(parts)})" if parts else ""
        readings = [(use.directive, reading) for use, reading in self.answered.items() if reading]
        claimed = [r for d, r in readings if isinstance(d, Speedup) and d.is_claim and r.figure]
        if claimed:
            text += f"; {count(len(claimed), 'claim')} checked"
        if missing := sum(not r.figure and not r.pending for _, r in readings):
            text += f"; {count(missing, 'figure')} not measured here"
        if stale := sum(result.stale for result in self.results):
            text += f"; {count(stale, 'kept result')} stale"
        return f"{text}; {count(len(self.problems), 'problem')}"


def verify(
    plan: Plan,
    outcomes: Mapping[str, Outcome],
    machine: Machine,
    *,
    kept: bool = True,
    earlier: Earlier | None = None,
) -> Verdict:
    """A job with no outcome is pending; its result in `earlier`, if any, is shown as old.

    Without `kept`, other machines and claims are left out, as `accept` and `record` want.
    """
    problems = [*plan.scan.problems, *plan.problems]
    lock: Lock | None = None
    try:
        lock = read_lock(plan.settings.lock_path)
    except BookError as error:
        problems.append(error.problem())
    findings = check_pins(plan.references, lock.pins, plan.code) if lock else []
    problems += filter(None, (finding.problem() for finding in findings))

    origin = Origin(str(machine), machine.cores)
    cases = {
        name: judge_case(plan, list(tasks), outcomes, lock, origin)
        for name, tasks in groupby(plan.tasks, lambda task: task.case.name)
    }
    results = [_or_older(result, earlier or {}) for case in cases.values() for result in case.results]
    problems += (problem for case in cases.values() for problem in case.problems)
    problems += unmet_requirements(plan, results)
    unreadable = set()
    for path in kept_files(plan) if kept else ():
        try:
            found = read_kept(path, plan)
        except BookError as error:
            problems.append(error.problem())
            unreadable.add(path.stem)
        else:
            results += _judge_kept(plan, cases, found, plan.settings.name_of(path), problems)

    verdict = Verdict(plan, origin, cases, findings, results, Ledger(results, plan.names))
    for use, names in plan.users.items() if kept else ():
        machine_name = use.directive.machine if isinstance(use.directive, Timed) else None
        if machine_name not in unreadable and all(name in plan.examples for name in names):
            problems += _answer(use, verdict)
    verdict.problems = in_order(problems)
    return verdict


def _or_older(result: Result, earlier: Earlier) -> Result:
    older = earlier.get((result.case, result.lane)) if result.status == "pending" else None
    return replace(older, old=True) if older else result


def unmet_requirements(plan: Plan, results: list[Result]) -> Iterator[Problem]:
    for lane in plan.settings.options.require:
        on_lane = [result for result in results if result.lane == lane and result.status != "skipped"]
        if not on_lane and not plan.problems:
            message = f"`require` lists {lane}, but no example has that lane"
            yield Problem(plan.settings.place_of_option("require"), message)
        for result in on_lane:
            if result.status == "unavailable":
                message = f"`require` lists {lane}, but `{result.example}` cannot use it: {result.reason}"
                yield plan.problem(result.example, message)


def _judge_kept(
    plan: Plan, cases: dict[str, CaseVerdict], found: list[Result], file: str, problems: list[Problem]
) -> list[Result]:
    """A recorded checksum of the very same program must be the book's."""
    wrong: dict[tuple[str, object], list[Result]] = defaultdict(list)
    for result in found:
        if result.value is None or result.stale:
            continue
        case = cases[result.case]
        # Where nothing ran here and nothing is expected, the recordings must at least agree.
        case.expected = case.expected or case.proposal or result.value
        if not agree(case.expected, result.value, plan.examples[result.example].table.tolerance):
            wrong[result.case, result.value].append(result)
    for results in wrong.values():
        first, expected = results[0], cases[results[0].case].expected
        assert expected and first.value
        message = (
            f"`{first.case}` on {', '.join(result.lane for result in results)} in {file}: "
            f"expected {expected}, found {first.value}; mend the program, or record again"
        )
        problems.append(plan.problem(first.example, message, difference(expected, first.value)))
    failed = [result for results in wrong.values() for result in results]
    return [
        replace(r, status="failed", seconds=(), reason="its checksum differs") if r in failed else r
        for r in found
    ]


def _answer(use: Use, verdict: Verdict) -> Iterator[Problem]:
    directive, plan = use.directive, verdict.plan
    try:
        if isinstance(directive, Checksum) and not plan.examples[plan.users[use][0]].runnable:
            raise BookError(f"`{directive.example}` is only compiled, never run, so it has no checksum")
        reading = verdict.answered[use] = claims.read(use, verdict.ledger)
    except BookError as error:
        yield error.at(use.place)
        return
    if (
        isinstance(directive, Speedup)
        and reading
        and (problem := claims.judge_claim(use, directive, reading))
    ):
        for result in reading.results if directive.machine is None else ():
            verdict.contested += (
                task for task in verdict.cases[result.case].tasks if task.job.lane == result.lane
            )
        yield problem
