"""A chapter, and the directives that it calls."""

import re
from collections.abc import Callable, Sequence
from typing import ClassVar, Literal

from msgspec import Struct

from bendbook.model.jobs import Comparison, Term
from bendbook.model.problems import Place
from bendbook.text.html import Placement

Spelling = Literal["directive", "mdbook", "snippets"]


Scalar = int | float | str
# A point of a sweep: `{"block": 32}`, or just `32` where one variable is swept.
At = dict[str, Scalar] | Scalar | None
Sizes = dict[
    tuple[str, str], int
]  # of files, by the directive `size` or `lines`, and the path as it is typed


class Need(Struct, frozen=True):
    """What a directive asks of one example. The names are as its author typed them."""

    example: str
    lanes: tuple[str, ...] | None = None  # None for all that it runs on
    at: At = None
    timed: bool = False
    metric: str | None = None  # in place of the wall time
    net: bool = False
    per: float | str = 1  # a number of steps, or the variable of the sweep that holds it
    product: str | None = None  # of its compiler
    loose: bool = False  # `at` counts only as far as the example has that point
    picture: bool = False  # what it prints is a picture
    all_output: bool = False  # the directive shows all that it prints


class Call(Struct, frozen=True):
    """A directive as its author wrote it, with its arguments as fields. `directives/` has each kind."""

    positional: ClassVar[tuple[str, ...]] = ()
    is_inline: ClassVar[bool] = False

    @property
    def advice_on_lanes(self) -> str:
        """Added to the message about a lane that its example does not have."""
        return ""

    def needs(self) -> Sequence[Need]:
        """Those that are timed run in the same rounds, and the first is their baseline."""
        return ()

    def comparison(self, terms_of: Callable[[Need], Sequence[Term]], sizes: Sizes) -> Comparison:
        return Comparison(tuple(term for need in self.needs() for term in terms_of(need)))

    @property
    def defines(self) -> str | None:
        """The example whose text its fence holds."""
        return None

    @property
    def recording(self) -> str | None:
        """The file in `book/measurements/` that it shows, in place of this build's results."""
        return getattr(self, "machine", None)


class Numbers(Struct, frozen=True):
    """Where in its chapter a directive's line numbers are written, so that `fix` can rewrite them."""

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
    file: str = ""  # of the code, where the fence only includes that. `first_line` is then 1


class Use(Struct, frozen=True, eq=False):
    """One directive at one place."""

    directive: Call
    place: Place
    numbers: tuple[Numbers, ...] = ()
    pasted: Pasted | None = None
    attributes: frozenset[str] = frozenset()  # of the Rust fence that holds it, such as `no_run`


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


def language_in(info: str) -> str:
    """What a fence's info string calls its language."""
    match = re.match(r"\{?\s*\.?([\w+#-]*)(?![\w=])", info)
    return match[1] if match else ""


def attributes_in(info: str) -> frozenset[str]:
    """What follows the language of a Rust fence."""
    return frozenset(re.split(r"[\s,]+", info)[1:]) if language_in(info) == "rust" else frozenset()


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
    included: frozenset[str] = frozenset()  # the files that its host will put into it

    @property
    def uses(self) -> list[Use]:
        return [part for span in self.spans for part in span.parts if isinstance(part, Use)]
