"""From the directives of all chapters to the jobs that answer them."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct

from bendbook import lanes
from bendbook.plan import excerpts, languages
from bendbook.plan.code_dir import CodeDir
from bendbook.plan.examples import Case, Example, make_example
from bendbook.plan.excerpts import Excerpt, Reference
from bendbook.plan.jobs import Job, Limits
from bendbook.plan.manifest import MANIFEST, Manifest, Table, read_manifest
from bendbook.problems import BookError, Kind, Place, Problem, suggest
from bendbook.scan.chapters import Scan
from bendbook.scan.directives import Availability, Directive, Output, Quote, Series, Speedup, Time, Timed, Use
from bendbook.schema import FieldError
from bendbook.settings import Settings

Timing = Literal["local", "shown", "all", "none"]


class Task(Struct, frozen=True, eq=False):
    example: Example
    case: Case
    job: Job

    def __str__(self) -> str:
        return f"{self.case.name} on {self.job.lane}"


class Plan(Struct, frozen=True, eq=False):
    settings: Settings
    scan: Scan
    code: CodeDir
    examples: dict[str, Example] = {}
    names: dict[str, str] = {}  # from what authors wrote, a table's name or a path, to the example's name
    floors: dict[str, str] = {}
    places: dict[str, list[Place]] = {}  # where each example is used, or else declared
    users: dict[Use, tuple[str, ...]] = {}  # the examples behind each directive that could be planned
    excerpts: dict[Use, Excerpt] = {}
    references: list[Reference] = []
    tasks: list[Task] = []
    problems: list[Problem] = []

    @property
    def to_run(self) -> list[Task]:
        return [task for task in self.tasks if not task.example.table.skip]

    def problem(self, example: str, message: str, detail: str = "", kind: Kind = "error") -> Problem:
        """A problem with an example, placed at its first use."""
        first, *others = dict.fromkeys(self.places[example])
        return Problem(first, message, detail, kind, example, tuple(others))


def plan(settings: Settings, scan: Scan, *, timing: Timing = "local") -> Plan:
    """What is timed: what pages show of this machine (`local`), of any (`shown`), everything or nothing."""
    return _Planner(settings, scan, timing).plan()


class _Planner:
    def __init__(self, settings: Settings, scan: Scan, timing: Timing) -> None:
        self.settings = settings
        self.timing = timing
        self.result = Plan(settings, scan, CodeDir(settings))
        self.code = self.result.code
        self.manifest = Manifest(self.code.shown(MANIFEST))
        self.tables_of: dict[str, list[str]] = defaultdict(list)
        self.broken: dict[str, BookError] = {}
        self.asked: dict[str, set[str]] = defaultdict(set)
        self.timed: dict[str, set[str]] = defaultdict(set)

    def plan(self) -> Plan:
        result = self.result
        try:
            self.manifest = read_manifest(self.code.path(MANIFEST), self.manifest.name)
        except BookError as error:
            result.problems.append(error.problem())
            return result
        self.broken |= self.manifest.broken
        for title, source in self.manifest.sources.items():
            self.tables_of[self.code.canonical(source)].append(title)
        for title, table in self.manifest.tables.items():
            self._define(title, table)
        for title in self.manifest.tables:
            self._link_floor(title)
        for use in result.scan.uses:
            try:
                self._plan_use(use)
            except BookError as error:
                result.problems.append(error.at(use.place))
        self._time_floors()
        for name in [*result.examples, *self.broken]:
            result.places.setdefault(name, [self.manifest.place(name)])
        for name, cause in self.broken.items():
            first = result.places[name][0]
            first = (cause.place or first) if first.file == self.manifest.name else first
            result.places[name][0] = first
            result.problems.append(result.problem(name, cause.at(first).message))
        for example in result.examples.values():
            self._add_tasks(example)
        return result

    def _define(self, name: str, table: Table) -> None:
        try:
            self.result.examples[name] = make_example(name, table, self.code, self.settings)
        except BookError as error:
            if isinstance(error, FieldError) and name in self.manifest.tables:
                error = BookError(f"[{name}]: {error}", self.manifest.place(name, error.key))
            self.broken[name] = error

    def _link_floor(self, name: str) -> None:
        if (typed := self.manifest.tables[name].floor) is None or name in self.broken:
            return
        try:
            floor = self._resolve(typed)
            if floor in self.result.examples and len(self.result.examples[floor].cases) > 1:
                raise BookError("a floor cannot have a sweep")
        except BookError as error:
            self.broken[name] = BookError(f"[{name}]: floor: {error}", self.manifest.place(name, "floor"))
            del self.result.examples[name]
        else:
            self.result.floors[name] = floor
            self.result.floors.setdefault(floor, floor)

    def _resolve(self, typed: str) -> str:
        """The name of the example that an author means, which is made now if it is a bare path."""
        if typed not in self.result.names:
            self.result.names[typed] = typed if self._is_table(typed) else self._resolve_path(typed)
        return self.result.names[typed]

    def _is_table(self, name: str) -> bool:
        return name in self.manifest.tables or name in self.manifest.broken

    def _locate(self, typed: str) -> str:
        if "." not in typed and not self.code.has(typed):
            known = suggest(typed, [*self.manifest.sources, *self.code.all_files()])
            raise BookError(f"`{typed}` is neither a table in {self.manifest.name} nor a file{known}")
        return self.code.locate(typed)

    def _resolve_path(self, typed: str) -> str:
        source = self._locate(typed)
        titles = self.tables_of.get(source)
        if not titles:
            if self._is_table(source):
                raise BookError(f"the table [{source}] has another file as its source; rename the table")
            if source not in self.result.examples and source not in self.broken:
                self._define(source, Table(source))
            return source
        tables = self.manifest.tables
        plain = [title for title in titles if title not in tables or not tables[title].replace]
        if len(plain) != 1:
            choices = ", ".join(f"`{title}`" for title in plain or titles)
            raise BookError(f"`{typed}` does not say which example is meant; use a table's name: {choices}")
        return plain[0]

    def _plan_use(self, use: Use) -> None:
        directive = use.directive
        if isinstance(directive, Quote):
            self._plan_quote(use, directive)
            return
        kept = isinstance(directive, Timed) and directive.machine is not None
        # Figures from elsewhere may be of programs that the book does not have.
        typed = [
            name for name in directive.names() if not kept or self._is_table(name) or self.code.has(name)
        ]
        names = tuple(map(self._resolve, typed))
        self._note_use(use, names)
        if not any(name in self.broken for name in names):
            self._note_lanes(directive, kept)
        self.result.users[use] = names

    def _plan_quote(self, use: Use, quote: Quote) -> None:
        source = self._locate(self.manifest.sources.get(quote.source, quote.source))
        names = tuple(self.tables_of.get(source, ()))
        lines = self.code.lines(source)
        if not names and languages.language_of(source, self.settings.options.toolchains):
            names = (self._resolve_path(source),)
        self._note_use(use, names)
        self.result.references.extend(excerpts.references(use, quote, source))
        self.result.excerpts[use] = excerpts.select(quote, source, lines)
        self.result.users[use] = names

    def _note_use(self, use: Use, names: tuple[str, ...]) -> None:
        for name in names:
            self.result.places.setdefault(name, []).append(use.place)

    def _note_lanes(self, directive: Directive, kept: bool) -> None:
        wanted: list[tuple[str, tuple[str, ...] | None]] = []
        if isinstance(directive, Series):
            wanted = [(name, directive.lanes) for name in directive.examples]
        elif isinstance(directive, Time | Output | Availability) and directive.lane:
            wanted = [(directive.example, (directive.lane,))]
        if isinstance(directive, Speedup):
            wanted.append((directive.baseline.example, (directive.baseline.lane,)))
        named = [lanes.validate(lane) for _, chosen in wanted for lane in chosen or ()]
        if kept and self.timing != "shown":
            return
        for typed, chosen in wanted:
            if example := self.result.examples.get(self.result.names.get(typed, "")):
                usable = [lane for lane in chosen or example.lanes if example.can_use(lane)]
                if not kept:
                    self._check_lanes(example, directive, named, usable)
                self.asked[example.name].update(usable if chosen else ())
                self.timed[example.name].update(usable if isinstance(directive, Timed) else ())

    def _check_lanes(
        self, example: Example, directive: Directive, named: list[str], usable: list[str]
    ) -> None:
        if not example.runnable:
            raise BookError(f"`{example.name}` is only compiled, never run, so it has no lanes and no times")
        if not usable:
            lane = next(lane for lane in named if not example.can_use(lane))
            raise BookError(f"`{example.name}` has no lane `{lane}`{suggest('', example.lanes)}")
        if isinstance(directive, Timed) and directive.net and example.name not in self.result.floors:
            raise BookError(f"`net=true` needs a `floor` in the table of `{example.name}`")

    def _time_floors(self) -> None:
        for name, floor_name in self.result.floors.items():
            if floor := self.result.examples.get(floor_name):
                shared = {lane for lane in self.timed[name] if floor.can_use(lane)}
                self.timed[floor_name] |= shared
                self.asked[floor_name] |= shared - set(floor.lanes) | shared & self.asked[name]
            if floor_name not in self.result.places and name != floor_name:
                self.result.places[floor_name] = self.result.places.get(name, [self.manifest.place(name)])[:1]

    def _add_tasks(self, example: Example) -> None:
        table, options = example.table, self.settings.options
        limits = Limits(
            table.timeout or options.timeout, table.max_memory or options.max_memory, options.max_output
        )
        named = self.asked[example.name] | set(table.lanes or ())
        required = {lane for lane in options.require if example.can_use(lane) and not table.lanes}
        for case in example.cases:
            for lane in sorted({*example.lanes, *named, *required}, key=lanes.order):
                timed = self.timing == "all" or (self.timing != "none" and lane in self.timed[example.name])
                stand_in = lane == lanes.GPU_ON_CPU and lane not in named | required
                timed = timed and example.runnable
                job = Job(case.program, case.run, lane, limits, options.env, table.runs, timed, stand_in)
                self.result.tasks.append(Task(example, case, job))
