"""Which jobs a book needs, and which of them are timed together."""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto

from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.book import Book, Plan
from bendbook.model.comparisons import Comparison, Term
from bendbook.model.directives import Image
from bendbook.model.examples import Example, is_at
from bendbook.model.jobs import Job, Limits
from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError
from bendbook.plan.requests import Request, Selection, request_of


class Timing(Enum):
    """What is timed."""

    NOTHING = auto()
    LOCAL = auto()  # what pages show of this machine
    SHOWN = auto()  # what they show of any machine
    EVERYTHING = auto()


def plan(book: Book, timing: Timing = Timing.LOCAL) -> Plan:
    requests, refused = [], {}
    for use, names in book.users.items():
        if all(name in book.examples for name in names):
            try:
                request = request_of(use.directive, book)
            except BookError as error:
                refused[use] = error.at(use.place)
                continue
            if request.local or timing in (Timing.SHOWN, Timing.EVERYTHING):
                requests.append(request)
    jobs = _Jobs(book, [selection for request in requests for selection in request.selections])
    comparisons = []
    if timing is not Timing.NOTHING:
        comparisons += [_comparison(request, jobs) for request in requests]
    if timing is Timing.EVERYTHING:
        examples = (example for example in book.examples.values() if example.runnable)
        comparisons += [Comparison(tuple(map(Term, jobs.of(example)))) for example in examples]
    every_job = tuple(job for example in book.examples.values() for job in jobs.of(example))
    return Plan(book, every_job, tuple(c for c in comparisons if c.terms), refused)


def _comparison(request: Request, jobs: "_Jobs") -> Comparison:
    terms = []
    for selection in request.selections:
        if (view := selection.view) is None:
            continue
        cases = {case.name for case in selection.example.cases if is_at(case.point, view.at)}
        chosen = (job for job in jobs.of(selection.example) if job.case in cases)
        terms += [Term(job, view.metric, view.net) for job in chosen if selection.takes(job.lane)]
    if request.claim and len(terms) == 2:
        return Comparison(tuple(terms), request.claim.bounds, request.claim.min_cores)
    return Comparison(tuple(terms))


class _Jobs:
    """One job for each case of each example, on its usual lanes and on those that pages ask for."""

    def __init__(self, book: Book, selections: Iterable[Selection]) -> None:
        self._book = book
        self._named: dict[str, set[Lane]] = defaultdict(set)
        self._made: dict[str, list[Job]] = {}
        self._drawn = {
            name
            for use, names in book.users.items()
            if isinstance(use.directive, Image) and use.directive.file is None
            for name in names
        }
        timed: dict[str, set[Lane]] = defaultdict(set)
        for selection in selections:
            name = selection.example.name
            self._named[name].update(selection.lanes or ())
            if selection.view is not None:
                timed[name].update(selection.lanes or selection.example.lanes)
        for name, floor_name in book.floors.items():  # a floor runs on each lane where its example is timed
            if floor := book.examples.get(floor_name):
                for lane in filter(floor.can_use, timed[name]):
                    if lane not in floor.lanes or lane in self._named[name]:
                        self._named[floor_name].add(lane)

    def of(self, example: Example) -> list[Job]:
        if example.name not in self._made:
            self._made[example.name] = []  # where floors form a circle, this ends it
            self._made[example.name] = self._make(example)
        return self._made[example.name]

    def _make(self, example: Example) -> list[Job]:
        table, options = example.table, self._book.settings.options
        limits = Limits(
            table.timeout or options.timeout, table.max_memory or options.max_memory, options.max_output
        )
        named = set(self._named[example.name])
        named.update(example.lanes if table.lanes else filter(example.can_use, options.required_lanes))
        floor = self._book.examples.get(self._book.floors.get(example.name, ""))
        floors = {job.lane: job for job in self.of(floor)} if floor and not floor.table.skip else {}
        return [
            Job(
                example.name,
                case.name,
                lane,
                case.program,
                replace(case.run, prints_picture=True) if example.name in self._drawn else case.run,
                limits,
                env=options.env,
                runs=table.runs,
                stand_in=lane == lanes.GPU_ON_CPU and lane not in named,
                floor=floors.get(lane),
            )
            for case in example.cases
            for lane in sorted({*example.lanes, *named})
        ]
