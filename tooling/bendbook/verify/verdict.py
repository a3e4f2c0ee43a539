"""Everything that a build has to say about a book."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.book import Book, Plan
from bendbook.model.directives import Checksum, Image, Output, Speedup, Use, Useful
from bendbook.model.lanes import Lane
from bendbook.model.measurements import Machine, Measured
from bendbook.model.problems import BookError, Problem, in_order
from bendbook.model.results import Mark, Origin, Result, Status
from bendbook.model.settings import CLAIMS
from bendbook.model.stored import Lock, Pin, Stored
from bendbook.text.words import count
from bendbook.timing.figures import Ruling
from bendbook.verify import claims
from bendbook.verify.findings import Finding
from bendbook.verify.kept import judge_kept
from bendbook.verify.ledger import Compared, Ledger, Reading
from bendbook.verify.pasted import Mismatch, judge_pasted
from bendbook.verify.pins import check_pins
from bendbook.verify.printed import Drawn, Printed, drawn, printed
from bendbook.verify.stated import misquotes
from bendbook.verify.stderr import ShownStderr, judge_stderr
from bendbook.verify.values import CaseVerdict, judge_case

Answer = Reading | Compared | Printed | Drawn | None
Earlier = Mapping[tuple[str, Lane], Result]  # by case and lane


class Verdict(Struct, frozen=True, eq=False):
    plan: Plan
    cases: dict[str, CaseVerdict]
    stderr: dict[str, ShownStderr]
    pins: tuple[Pin, ...]
    findings: list[Finding]
    misquotes: list[Problem]
    mismatches: dict[Use, Mismatch]
    results: list[Result]
    ledger: Ledger
    answers: dict[Use, Answer]  # for the directives that can be rendered
    problems: tuple[Problem, ...]
    contested: list[Result]  # the timings of this machine behind claims that are problems

    @property
    def book(self) -> Book:
        return self.plan.book

    def summary(self) -> str:
        local = [result for result in self.results if result.origin.name is None]
        tally = Counter(result.status for result in local)
        parts = [f"{number} {status}" for status, number in sorted(tally.items())]
        if cached := sum(result.measurement.cached for result in local):
            parts.append(f"{cached} from the cache")
        text = f"{count(len(self.book.examples), 'example')}, {count(len(local), 'lane')}"
        text += f" ({', '.join(parts)})" if parts else ""
        answers = [answer for answer in self.answers.values() if isinstance(answer, Reading | Compared)]
        rulings = [answer.ruling for answer in answers if isinstance(answer, Compared) and answer.ruling]
        if rulings:
            text += f"; {count(len(rulings), 'claim')} checked"
        if unsettled := rulings.count(Ruling.UNSETTLED):
            text += f"; {unsettled} unsettled (not confirmed)"
        shown = [answer.figure if isinstance(answer, Reading) else answer.ratio for answer in answers]
        if busy := sum(figure.busy for figure in shown if figure):
            text += f"; {count(busy, 'figure')} from a busy machine"
        if missing := sum(bool(answer.missing) and not answer.pending for answer in answers):
            text += f"; {count(missing, 'figure')} not measured here"
        if stale := sum(Mark.STALE in result.marks for result in self.results):
            text += f"; {count(stale, 'kept result')} stale"
        return f"{text}; {count(len(self.problems), 'problem')}"


def verify(
    plan: Plan,
    measured: Measured,
    machine: Machine,
    stored: Stored,
    *,
    pages: bool = True,
    earlier: Earlier | None = None,
) -> Verdict:
    """A job with no measurement is pending; its result in `earlier`, if any, is shown as old.

    Without `pages`, only the directives of tied fences are answered, as `accept` and `record` want.
    """
    book = plan.book
    problems = [*plan.problems, *stored.problems]
    findings = check_pins(book, stored.lock.pins) if stored.lock else []
    problems += filter(None, (finding.problem() for finding in findings))

    origin = Origin(str(machine), machine.cores)
    cases = {}
    for name, jobs in groupby(plan.jobs, lambda job: job.case):
        measurements = {job: measured.get(job.key(machine.cores)) for job in jobs}
        cases[name] = judge_case(plan, measurements, stored.lock, origin)
        problems += cases[name].problems
    results = [_or_older(result, earlier or {}) for case in cases.values() for result in case.results]
    problems += unmet_requirements(plan, results)

    lock = stored.lock or Lock()
    stderr = judge_stderr(book, cases, lock)
    problems += filter(None, (shown.problem for shown in stderr.values()))
    misquoted = list(misquotes(book, cases))
    problems += misquoted

    kept, kept_problems = judge_kept(book, cases, stored.kept)
    results += kept
    problems += kept_problems

    ledger = Ledger(results, book)
    answers: dict[Use, Answer] = {}
    contested: list[Result] = []
    for use in (use for use in _answerable(plan, stored) if pages or use.pasted):
        try:
            if isinstance(use.directive, Useful):
                problems += claims.useful(use, use.directive, ledger)
            answers[use] = answer = _answer(use, book, ledger, cases)
        except BookError as error:
            problems.append(error.at(use.place))
            continue
        if isinstance(use.directive, Speedup) and isinstance(answer, Compared):
            found = list(
                claims.judge(use, use.directive, answer, must_hold=CLAIMS in book.settings.options.require)
            )
            problems += found
            if use.directive.machine is None and any(problem.kind == "claim" for problem in found):
                contested += answer.results
    outputs = {use: answer for use, answer in answers.items() if isinstance(answer, Printed)}
    mismatches = judge_pasted(book, outputs, cases, findings)
    problems += (mismatch.problem for mismatch in mismatches.values())
    return Verdict(
        plan,
        cases,
        stderr,
        lock.pins,
        findings,
        misquoted,
        mismatches,
        results,
        ledger,
        answers,
        in_order(problems),
        contested,
    )


def unmet_requirements(plan: Plan, results: Sequence[Result]) -> Iterator[Problem]:
    settings = plan.book.settings
    for lane in settings.options.required_lanes:
        on_lane = [
            result for result in results if result.lane == lane and result.status is not Status.SKIPPED
        ]
        if not on_lane and not plan.problems:
            message = f"`require` lists {lane}, but no example has that lane"
            yield Problem(settings.place_of_option("require"), message)
        for result in on_lane:
            if result.status is Status.UNAVAILABLE:
                message = f"`require` lists {lane}, but `{result.example}` cannot use it: {result.reason}"
                yield plan.book.problem(result.example, message)


def _or_older(result: Result, earlier: Earlier) -> Result:
    older = earlier.get((result.case, result.lane)) if result.status is Status.PENDING else None
    return replace(older, marks=older.marks | {Mark.OLD}) if older else result


def _answerable(plan: Plan, stored: Stored) -> Iterator[Use]:
    """The directives for which no problem has been reported already."""
    for use, names in plan.book.users.items():
        defined = all(name in plan.book.examples for name in names)
        if defined and use.directive.elsewhere not in stored.unreadable and use not in plan.refused:
            yield use


def _answer(use: Use, book: Book, ledger: Ledger, cases: dict[str, CaseVerdict]) -> Answer:
    directive = use.directive
    if isinstance(directive, Output):
        return printed(directive, ledger, cases)
    if isinstance(directive, Image):
        return drawn(directive, ledger, cases)
    if isinstance(directive, Checksum) and not book.examples[book.users[use][0]].runnable:
        raise BookError(f"`{directive.example}` is only compiled, never run, so it has no checksum")
    return claims.answer(directive, ledger)
