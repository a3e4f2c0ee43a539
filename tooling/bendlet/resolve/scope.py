"""The local variables in sight, and what matches have found out about them."""

from dataclasses import dataclass

from bendlet.resolve import core
from bendlet.resolve.core import Binder
from bendlet.source import Span


@dataclass(frozen=True)
class Case:
    """What an arm has found: a constructor with binders for its fields, or one U32 or F32."""

    constructor: str
    fields: list[Binder]
    bits: int | None


class Scope:
    def __init__(self) -> None:
        self.by_name: dict[str, list[Binder]] = {}
        self.names: list[str] = []
        self.matched: dict[Binder, Case | None] = {}  # None: a number that no literal fitted

    def bind(self, name: str, binder: Binder) -> None:
        if name != "_":
            self.reveal(name, binder)

    def reveal(self, name: str, binder: Binder) -> None:
        self.by_name.setdefault(name, []).append(binder)
        self.names.append(name)

    def mark(self) -> int:
        return len(self.names)

    def unwind(self, mark: int) -> None:
        while len(self.names) > mark:
            self.by_name[self.names.pop()].pop()

    def find(self, name: str) -> Binder | None:
        binders = self.by_name.get(name)
        return binders[-1] if binders else None

    def use(self, binder: Binder, span: Span) -> core.Term:
        """A variable, or inside an arm that matched it, its pattern built again."""
        if binder not in self.matched:
            return core.Variable(span, binder)
        case = self.matched[binder]
        if case is None:
            return core.Variable(span, binder, rebuilt=True)
        if case.bits is not None:
            return core.Literal(span, case.constructor, case.bits)
        return core.Construct(span, case.constructor, [self.use(field, span) for field in case.fields])
