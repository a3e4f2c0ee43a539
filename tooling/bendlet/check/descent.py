"""Termination: a self-call must pass its arguments unchanged, left to right, until one is smaller."""

from enum import Enum, auto

from bendlet.resolve import core
from bendlet.resolve.core import Binder

NOT_DECREASING = (
    "a decreasing self-call (arguments are read left to right: each passed unchanged until one shrinks)"
)


class Size(Enum):
    SMALLER = auto()
    SAME = auto()
    UNRELATED = auto()


class Descent:
    """Compares arguments with parameters, given the case each binder fitted and the value of each let."""

    def __init__(self, cases: dict[Binder, core.Case], lets: dict[Binder, core.Term]) -> None:
        self.cases = cases
        self.lets = lets
        self.known: dict[tuple[core.Term, Binder], Size] = {}
        self.unfolded: dict[core.Literal, core.Construct | None] = {}

    def decreases(self, columns: list[tuple[core.Term, Binder]]) -> bool:
        for argument, parameter in columns:
            size = self.compare(argument, parameter)
            if size != Size.SAME:
                return size == Size.SMALLER
        return False

    def compare(self, argument: core.Term, binder: Binder) -> Size:
        if (argument, binder) not in self.known:
            self.known[argument, binder] = self.measure(self.stripped(argument), binder)
        return self.known[argument, binder]

    def stripped(self, term: core.Term) -> core.Term:
        while True:
            if isinstance(term, core.Annotated):
                term = term.term
            elif isinstance(term, core.Variable) and term.binder in self.lets:
                term = self.lets[term.binder]
            else:
                return term

    def measure(self, argument: core.Term, binder: Binder) -> Size:
        case = self.cases.get(binder)
        if case is None:
            return (
                Size.SAME
                if isinstance(argument, core.Variable) and argument.binder is binder
                else Size.UNRELATED
            )
        if isinstance(argument, core.Literal):
            if case.bits is not None:
                return Size.SAME if argument.value == case.bits else Size.UNRELATED
            argument = self.unfolded.setdefault(argument, argument.unfolded()) or argument
        candidates = case.fields
        if isinstance(argument, core.Construct) and argument.name == case.constructor:
            sizes = [self.compare(*pair) for pair in zip(argument.fields, case.fields, strict=False)]
            if Size.UNRELATED not in sizes:
                return Size.SMALLER if Size.SMALLER in sizes else Size.SAME
            # The whole argument cannot be inside a field that its own part is not inside.
            outgrown = case.fields[sizes.index(Size.UNRELATED)]
            candidates = [field for field in candidates if field is not outgrown]
        for field in candidates:
            if self.compare(argument, field) != Size.UNRELATED:
                return Size.SMALLER
        return Size.UNRELATED
