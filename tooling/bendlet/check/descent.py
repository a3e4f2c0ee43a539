"""Termination: a self-call must pass its arguments unchanged, left to right, until one is smaller."""

from dataclasses import dataclass
from enum import Enum, auto

from bendlet.check import values
from bendlet.check.values import Construct, Delayed, Literal, Unknown, Value
from bendlet.resolve import core
from bendlet.resolve.core import Binder

NOT_DECREASING = (
    "a decreasing self-call (arguments are read left to right: each passed unchanged until one shrinks)"
)


@dataclass(frozen=True)
class Matched:
    arm: core.Arm
    fields: list[Binder]


Patterns = dict[Binder, Unknown | Matched]
"""What the path to here has made of each parameter, and of each field in turn."""


class Size(Enum):
    SMALLER = auto()
    SAME = auto()
    UNRELATED = auto()


class Descent:
    def __init__(self, patterns: Patterns) -> None:
        self.patterns = patterns
        self.known: dict[tuple[Value, Binder], Size] = {}
        self.unfolded: dict[Literal, Construct] = {}

    def decreases(self, columns: list[tuple[Value, Binder]]) -> bool:
        for argument, parameter in columns:
            size = self.compare(argument, parameter)
            if size != Size.SAME:
                return size == Size.SMALLER
        return False

    def compare(self, argument: Value, slot: Binder) -> Size:
        if (argument, slot) not in self.known:
            self.known[argument, slot] = self.measure(stripped(argument), self.patterns[slot])
        return self.known[argument, slot]

    def measure(self, argument: Value, pattern: Unknown | Matched) -> Size:
        if isinstance(pattern, Unknown):
            return Size.SAME if argument is pattern else Size.UNRELATED
        if isinstance(argument, Literal):
            if pattern.arm.bits is not None:
                return Size.SAME if argument.value == pattern.arm.bits else Size.UNRELATED
            argument = self.unfolded.setdefault(argument, values.unfolded(argument))
        candidates = pattern.fields
        shape = (pattern.arm.constructor, len(candidates))
        if isinstance(argument, Construct) and (argument.name, len(argument.fields)) == shape:
            sizes = [self.compare(*pair) for pair in zip(argument.fields, candidates, strict=True)]
            if Size.UNRELATED not in sizes:
                return Size.SMALLER if Size.SMALLER in sizes else Size.SAME
            # The whole argument cannot be inside a field that its own part is not inside.
            outgrown = candidates[sizes.index(Size.UNRELATED)]
            candidates = [field for field in candidates if field is not outgrown]
        for field in candidates:
            if self.compare(argument, field) != Size.UNRELATED:
                return Size.SMALLER
        return Size.UNRELATED


def stripped(value: Value) -> Value:
    """See through annotations and the variables of lets. Nothing is computed."""
    while isinstance(value, Delayed):
        match value.term:
            case core.Annotated(_, inner):
                value = Delayed(inner, value.frame)
            case core.Variable(_, binder):
                value = value.frame.find(binder)
            case core.Construct() | core.Literal():
                return values.opened(value)
            case _:
                break
    return value
