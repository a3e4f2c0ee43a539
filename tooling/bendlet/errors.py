"""The ways a run of bendlet can fail, each with its exit status and its text."""

from collections.abc import Sequence
from dataclasses import dataclass

from bendlet.source import Span


class BendletError(Exception):
    status = 1

    def render(self) -> str:
        return str(self)


class Misuse(BendletError):
    """The command line is wrong."""

    def render(self) -> str:
        return f"bend: {self} (see bendlet --help)"


class Refused(BendletError):
    """The program has no type error, yet upstream would not verify or build it."""


class ToolFailure(BendletError):
    """bendlet or the C compiler failed, through no fault of the program."""

    status = 4

    def render(self) -> str:
        return f"bendlet: {self}"


@dataclass(eq=False)
class Rejected(BendletError):
    """Upstream's parser or checker would reject the program. With nothing observed, it is a plain message."""

    span: Span | None
    expected: str
    observed: str | None = None
    context: Sequence[tuple[str, str]] = ()
    definition: str = ""
    note: str = ""

    def render(self) -> str:
        lines = ["SOME PROOFS FAIL", "Error:"]
        if self.observed is None:
            lines.append(f"- message  : {self.expected}")
        else:
            lines += [f"- expected : {self.expected}", f"- observed : {self.observed}"]
        if self.context:
            width = max(len(name) for name, _ in self.context)
            lines += ["Context:", *(f"- {name:<{width}} : {type_}" for name, type_ in self.context)]
        if self.span:
            lines += [f"Location: {self.definition}".rstrip(), *located(self.span)]
        if self.note:
            lines.append(f"Note: {self.note}")
        return "\n".join(lines)


@dataclass(eq=False)
class Unsupported(BendletError):
    """The program may well be valid Bend, but it uses something that bendlet leaves out."""

    span: Span | None
    feature: str
    status = 3

    def render(self) -> str:
        return "\n".join(
            [f"bendlet: unsupported: {self.feature}", *(located(self.span) if self.span else [])]
        )


def located(span: Span) -> list[str]:
    return [*span.excerpt(), f"At: {span.source.path}:{span.line}:{span.column}"]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
