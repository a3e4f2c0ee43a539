"""Which jobs a book needs, and which of them are timed together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.book import Book, Plan, Timing
from bendbook.model.chapters import Call, Need
from bendbook.model.examples import Example, at_of, is_at, is_of_build, steps_at
from bendbook.model.jobs import Comparison, Job, Limits, Term
from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError, Problem
from bendbook.text.words import suggest
from bendbook.toolchains.registry import toolchain_of


class _Selection(Struct, frozen=True):
    """A need, with its names looked up."""

    need: Need
    example: Example
    lanes: tuple[Lane, ...] | None  # None for all that it runs on


def plan(book: Book, timing: Timing = Timing.LOCAL) -> Plan:
    selections, refused = {}, {}
    for use, names in book.users.items():
        if all(name in book.examples for name in names):
            try:
                own = list(_selections(use.directive, book))
            except BookError as error:
                refused[use] = error.at(use.place)
                continue
            if use.directive.recording is None or timing in (Timing.SHOWN, Timing.EVERYTHING):
                selections[use] = own
    jobs = _Jobs(book, [selection for own in selections.values() for selection in own])
    compared = {}
    if timing is not Timing.NOTHING:
        for use, own in selections.items():
            with suppress(BookError):  # its check will say so
                compared[use] = use.directive.comparison(partial(jobs.terms, own), book.sizes)
    comparisons = list(compared.values())
    if timing is Timing.EVERYTHING:
        examples = (
            example for example in book.examples.values() if example.runnable and _can_be_timed(example)
        )
        runs = ([job for job in jobs.of(example) if job.lane != lanes.COMPILE] for example in examples)
        comparisons += [Comparison(tuple(map(Term, own))) for own in runs if not own[0].run.divided]
    every_job = tuple(job for example in book.examples.values() for job in jobs.of(example))
    problems = (*book.problems, *refused.values()) or tuple(_lanes_required_in_vain(book, every_job))
    return Plan(
        book, every_job, tuple(c for c in comparisons if c.terms), frozenset(refused), problems, compared
    )


def _selections(directive: Call, book: Book) -> Iterator[_Selection]:
    """Raises where this build is asked for what an example does not have."""
    for need in directive.needs():
        named = tuple(map(Lane.parse, need.lanes)) if need.lanes else None
        if (example := book.example_named(need.example)) is None:
            continue
        if is_of_build(need, example):
            _check_build(need, example)
            yield _Selection(need, example, (lanes.COMPILE,))
            continue
        usable = named and tuple(filter(example.can_use, named))
        if directive.recording is None:
            if (named or need.timed) and not example.runnable:
                raise BookError(
                    f"`{example.name}` is only compiled, never run, so it has no lanes and no times"
                )
            if named and not usable:
                known = suggest("", map(str, example.lanes))
                raise BookError(
                    f"`{example.name}` has no lane `{named[0]}`{known}{directive.advice_on_lanes}"
                )
            if need.timed and not _can_be_timed(example):
                raise BookError(
                    f"`{example.name}` is a transcript, or continues another example, "
                    f"so it has no time of its own"
                )
            if need.net and example.name not in book.floors:
                raise BookError(f"`net=true` needs a `floor` in the table of `{example.name}`")
        if example.runnable and usable != ():
            yield _Selection(need, example, usable)


def _can_be_timed(example: Example) -> bool:
    return not (example.steps or example.table.continues)


def _check_build(need: Need, example: Example) -> None:
    if example.table.fails:
        raise BookError(f"`{example.name}` is rejected by its compiler, so it has no build to measure")
    toolchain = toolchain_of(example.cases[0].program.tool)
    if need.product and need.product not in toolchain.products:
        known = suggest("", toolchain.products)
        raise BookError(
            f"the toolchain `{toolchain.name}` of `{example.name}` makes no `{need.product}`{known}"
        )


def _lanes_required_in_vain(book: Book, jobs: Sequence[Job]) -> Iterator[Problem]:
    for lane in book.settings.options.required_lanes:
        if not any(job.lane == lane and not book.examples[job.example].table.skip for job in jobs):
            message = f"`require` lists {lane}, but no example has that lane"
            yield Problem(book.settings.place_of_option("require"), message)


class _Jobs:
    """One job for each case of each example, on its usual lanes and on those that pages ask for."""

    def __init__(self, book: Book, selections: Sequence[_Selection]) -> None:
        self._book = book
        self._named: dict[str, set[Lane]] = defaultdict(set)
        self._made: dict[str, list[Job]] = {}
        self._drawn = {selection.example.name for selection in selections if selection.need.picture}
        self._products: dict[str, set[str]] = defaultdict(set)
        timed: dict[str, set[Lane]] = defaultdict(set)
        for selection in selections:
            name = selection.example.name
            self._named[name].update(selection.lanes or ())
            self._products[name].update(filter(None, [selection.need.product]))
            if selection.need.timed:
                timed[name].update(selection.lanes or selection.example.lanes)
        for name, floor_name in book.floors.items():  # a floor runs on each lane where its example is timed
            if floor := book.examples.get(floor_name):
                for lane in filter(floor.can_use, timed[name]):
                    if lane not in floor.lanes or lane in self._named[name]:
                        self._named[floor_name].add(lane)

    def terms(self, selections: Iterable[_Selection], need: Need) -> list[Term]:
        selection = next((selection for selection in selections if selection.need == need), None)
        if selection is None or not need.timed:
            return []
        example, found = selection.example, []
        at = at_of(need, [case.point for case in example.cases])
        points = {case.name: case.point for case in example.cases if is_at(case.point, at)}
        for job in (job for job in self.of(example) if job.case in points):
            is_build, per = job.lane == lanes.COMPILE, steps_at(points[job.case], need.per, example.name)
            if job.lane in selection.lanes if selection.lanes else not is_build:
                found.append(Term(job, None if is_build else need.metric, need.net, per))
        return found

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
                replace(
                    case.share.run if case.share else case.run, prints_picture=example.name in self._drawn
                ),
                limits,
                env=options.env,
                runs=table.runs,
                stand_in=lane == lanes.GPU_ON_CPU and lane not in named and not options.skips(lanes.GPU),
                turned_off=options.skips(lane),
                floor=None if lane == lanes.COMPILE else floors.get(lane),
                products=tuple(sorted(self._products[example.name])) if lane == lanes.COMPILE else (),
            )
            for case in example.cases
            for lane in sorted({*example.lanes, *named})
        ]
