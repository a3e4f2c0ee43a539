"""What a chapter can ask for. A directive's arguments are the fields of its record."""

import math
import re
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

from bendbook.model.comparisons import Bounds
from bendbook.model.problems import Place
from bendbook.text.html import Placement

Scalar = int | float | str
# A point of a sweep: `{"block": 32}`, or just `32` where one variable is swept.
At = dict[str, Scalar] | Scalar | None
Names = Annotated[tuple[str, ...], Meta(min_length=1)]
Style = Literal["mdbook", "rustdoc", "snippets"]
Share = Annotated[float, Meta(ge=0, le=1)]
Bound = Annotated[float, Meta(gt=0)] | None


class Directive(Struct, frozen=True):
    positional: ClassVar[tuple[str, ...]] = ()

    def names(self) -> tuple[str, ...]:
        """The examples that it speaks of, as the author wrote them."""
        return ()

    @property
    def elsewhere(self) -> str | None:
        """The kept measurements that it shows, in place of this build's."""
        return getattr(self, "machine", None)


class Quote(Directive, frozen=True):
    positional = ("source", "lines")

    source: str
    lines: str | int | None = None
    symbol: str | None = None
    anchor: str | None = None
    highlight: str | int | None = None


class Define(Quote, frozen=True):
    """`example(name, …)` above a fence: a quote of the program that the fence holds. `source` is its name."""

    keys: dict[str, Any] = {}


class Included(Quote, frozen=True):
    """An include line. It selects as the tool whose line it is does."""

    style: Style = "mdbook"
    from_end: str | None = None  # a selection of Snippets' with negative numbers, in place of `lines`
    indent: str = ""  # for each line after the first
    selects: bool = False  # it has a colon, so Snippets may dedent it, even if it takes all the lines


class OfOne(Directive, frozen=True):
    positional: ClassVar[tuple[str, ...]] = ("example", "lane")

    example: str

    def names(self) -> tuple[str, ...]:
        return (self.example,)


class Output(OfOne, frozen=True):
    lane: str | None = None
    at: At = None
    lines: str | int | None = None
    machine: str | None = None


class Image(OfOne, frozen=True):
    positional = ("example", "file")

    file: str | None = None  # None for what it prints
    alt: str | None = None
    at: At = None


class Checksum(OfOne, frozen=True):
    positional = ("example",)

    at: At = None


class Availability(OfOne, frozen=True):
    lane: str


class Useful(OfOne, frozen=True):
    """The share of lane steps that did useful work in lockstep."""

    lane: str = "simd"
    at: At = None
    machine: str | None = None
    at_least: Share = 0
    at_most: Share = 1


class Timed(Directive, frozen=True, kw_only=True):
    """A directive that shows times, so that its examples are measured."""

    machine: str | None = None
    net: bool = False
    metric: str | None = None
    at: At = None


class Series(Timed, frozen=True):
    examples: Names
    lanes: Names | None = None

    def names(self) -> tuple[str, ...]:
        return self.examples


class Timings(Series, frozen=True):
    against: str | None = None  # one of `examples`, whose first row is the baseline of every speed-up


class Chart(Series, frozen=True):
    kind: Literal["bars", "lines"] | None = None


class Time(Timed, frozen=True):
    positional: ClassVar[tuple[str, ...]] = ("example", "lane")

    example: str
    lane: str = "cpu"
    per: Annotated[float, Meta(gt=0)] = 1  # steps or elements, to give the time of one

    def names(self) -> tuple[str, ...]:
        return (self.example,)


class Speedup(Time, frozen=True):
    """The time of the baseline (`against`, `over`, `over_at`, `over_metric`) divided by this one."""

    positional = ("example", "lane", "over")

    over: str | None = None
    against: str | None = None
    over_at: At = None
    over_metric: str | None = None
    at_least: Bound = None
    at_most: Bound = None
    min_cores: int = 1
    stale_ok: bool = False
    same: bool = False

    def names(self) -> tuple[str, ...]:
        return (self.example, self.against) if self.against else (self.example,)

    @property
    def bounds(self) -> Bounds | None:
        """What makes it a claim."""
        if self.at_least is None and self.at_most is None:
            return None
        return Bounds(self.at_least or 0, self.at_most or math.inf)

    @property
    def subject(self) -> Time:
        return Time(**{name: getattr(self, name) for name in Time.__struct_fields__})

    @property
    def baseline(self) -> Time:
        differs = self.against or self.over_at is not None or self.over_metric
        own_point = self.at if self.against is None else None
        return Time(
            self.against or self.example,
            self.over or (self.lane if differs else "cpu:1"),
            self.per,
            machine=self.machine,
            net=self.net and not self.over_metric,
            metric=self.over_metric or self.metric,
            at=own_point if self.over_at is None else self.over_at,
        )


class Checks(Directive, frozen=True):
    examples: Names

    def names(self) -> tuple[str, ...]:
        return self.examples


class Examples(Directive, frozen=True):
    pass


class Machines(Directive, frozen=True):
    pass


_RECORDS = (
    *(Quote, Output, Image, Checksum, Checks, Availability, Useful),
    *(Timings, Chart, Time, Speedup, Examples, Machines),
)
DIRECTIVES: dict[str, type[Directive]] = {record.__name__.lower(): record for record in _RECORDS}
TIES: dict[str, type[Directive]] = {"example": Define, "output": Output, "quote": Quote}  # in comments
INLINE = (Checksum, Availability, Time, Useful)

# The start of a directive or of an include line, as it would stand in a page if nothing had read it.
_NAMES = "|".join(DIRECTIVES)
UNREAD = re.compile(rf"\{{\{{\s*(?:(?:{_NAMES})\s*\(|#(?:include|rustdoc_include|playground)\s)")

Spelling = Literal["directive", "mdbook", "snippets"]


class Numbers(Struct, frozen=True):
    """Where in its chapter a quote's line numbers are written, so that `fix` can rewrite them."""

    argument: str
    start: int
    end: int
    spelling: Spelling


class Pasted(Struct, frozen=True):
    """The fence below a comment that ties it to the book."""

    lines: tuple[str, ...]  # less the fence's own indentation
    first_line: int  # the chapter's line that holds the first of them
    language: str
    doubt: str = ""  # why it may hold more than its author meant it to


class Use(Struct, frozen=True, eq=False):
    """One directive at one place."""

    directive: Directive
    place: Place
    numbers: tuple[Numbers, ...] = ()
    pasted: Pasted | None = None


class Span(Struct, frozen=True, eq=False):
    """A stretch of a chapter to be replaced by text and the results of directives.

    A fence that holds include lines is one span, with the fence's info string as `fence`, and its own text,
    line ends included, between the includes. So is a fence with the comment that ties it.
    A span that could not be read has no parts, and a problem at its place.
    """

    start: int
    end: int
    place: Place
    parts: tuple[str | Use, ...] = ()
    fence: str | None = None
    placement: Placement = Placement.PROSE
    stays: bool = False  # an include that is checked here, and that mdBook then expands

    @property
    def is_text(self) -> bool:
        return self.fence is None and all(isinstance(part, str) for part in self.parts)


def language_in(info: str) -> str:
    """What a fence's info string calls its language."""
    match = re.match(r"\{?\s*\.?([\w+#-]*)(?![\w=])", info)
    return match[1] if match else ""


def without_hidden_mark(line: str) -> str | None:
    """A line of a Rust fence as mdBook shows it, or None if it starts with the `# ` that hides it."""
    text = line.lstrip()
    if text == "#" or text.startswith("# "):
        return None
    return line.replace("#", "", 1) if text.startswith("##") else line


class Chapter(Struct, frozen=True, eq=False):
    name: str
    text: str
    spans: tuple[Span, ...]
    literals: int = 0  # how many directives it shows on purpose, by escaping their braces

    @property
    def uses(self) -> list[Use]:
        return [part for span in self.spans for part in span.parts if isinstance(part, Use)]
