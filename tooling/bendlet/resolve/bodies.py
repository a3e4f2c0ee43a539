"""Lets and matches. A match of many rows and columns becomes a tree of lambdas and matchers.

Bend lets a body match only its *open* binders, which form a queue: at first the def's parameters.
Matching one against constructors closes it and all before it, and puts its fields at the front.
A let closes the whole queue.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bendlet import limits
from bendlet.errors import Rejected, Unsupported
from bendlet.parse import syntax
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.core import Binder
from bendlet.resolve.patterns import Destructure, Pattern, binders_in, read_pattern
from bendlet.resolve.program import Module
from bendlet.resolve.scope import Case, Scope
from bendlet.source import Span

NOT_OPEN = (
    "can't be matched in this position (it is matched after a local statement or after a match on a later"
    " binder, it was already matched, or it is a def)"
)


@dataclass(frozen=True)
class Queue:
    """`of_let` marks a let's binders, which a match may rename but not take apart.

    `shared` are those that a `+x` pattern has stood for.
    """

    binders: list[Binder]
    of_let: bool = False
    shared: frozenset[Binder] = frozenset()

    def is_shared(self, binder: Binder) -> bool:
        return binder.quantity == Quantity.MANY or binder in self.shared

    def sharing(self, binder: Binder, rows: list["Row"]) -> "Queue":
        """One `+x` in the first column makes that column reusable in all rows."""
        firsts = (row.patterns[0] for row in rows)
        if any(isinstance(first, Binder) and first.quantity == Quantity.MANY for first in firsts):
            return replace(self, shared=self.shared | {binder})
        return self

    def closed(self, body: core.Term) -> core.Term:
        for binder in reversed([] if self.of_let else self.binders):
            body = core.Lambda(binder.span, binder, body, self.is_shared(binder))
        return body


@dataclass(frozen=True)
class Column:
    """A scrutinee, with the error to give if it is not open when its turn comes."""

    binder: Binder | None
    refusal: Rejected | None = None


@dataclass(frozen=True)
class Row:
    """The patterns still to be matched, and the names that earlier columns have bound."""

    rank: int
    patterns: list[Pattern]
    names: list[tuple[str, Binder]]
    body: syntax.Term

    def advanced(self, scrutinee: Binder, fields: list[Binder]) -> "Row":
        """The row once its first pattern is known to fit."""
        first, *rest = self.patterns
        if isinstance(first, Destructure):
            return Row(self.rank, first.fields + rest, self.names, self.body)
        wildcards = [Binder(first.span, "_") for _ in fields]
        return Row(self.rank, [*wildcards, *rest], [*self.names, (first.name, scrutinee)], self.body)


class BodyResolver:
    def __init__(
        self, module: Module, scope: Scope, term: Callable[[syntax.Term, str | None], core.Term]
    ) -> None:
        self.module = module
        self.scope = scope
        self.term = term
        self.branches = 0
        self.unnamed = itertools.count(1)
        self.reached: set[syntax.Term] = set()
        self.is_unused = False

    def read_unused(self, body: syntax.Term, patterns: Sequence[Pattern] = ()) -> None:
        """Text that is never checked, such as a row that nothing reaches, must still be well formed."""
        mark, was_unused, self.is_unused = self.scope.mark(), self.is_unused, True
        for binder in binders_in(patterns):
            self.scope.bind(binder.name, binder)
        while isinstance(body, syntax.Let):
            for value in body.values:
                self.term(value, None)
            for binder in binders_in([read_pattern(pattern, self.module) for pattern in body.patterns]):
                self.scope.bind(binder.name, binder)
            body = body.body
        if isinstance(body, syntax.Match):
            for scrutinee in body.scrutinees:
                self.term(scrutinee, None)
            for row in body.rows:
                self.read_unused(row.body, [read_pattern(pattern, self.module) for pattern in row.patterns])
        else:
            self.term(body, None)
        self.scope.unwind(mark)
        self.is_unused = was_unused

    def body(self, body: syntax.Term, queue: Queue, namespace: str | None = None) -> core.Term:
        if isinstance(body, syntax.Match):
            return self.match(body, queue)
        if not isinstance(body, syntax.Let):
            return queue.closed(self.term(body, namespace))
        patterns = [read_pattern(pattern, self.module) for pattern in body.patterns]
        binders = [pattern for pattern in patterns if isinstance(pattern, Binder)]
        if not binders:
            row = syntax.Row(body.patterns, body.body)
            return self.match(syntax.Match(body.values[0].span, body.values, [row]), queue)
        values = [self.term(value, None) for value in body.values]
        mark = self.scope.mark()
        for binder in binders:
            if body.erased:
                binder.quantity = Quantity.ERASED
            self.scope.bind(binder.name, binder)
        rest = self.body(body.body, Queue(binders, of_let=True), namespace)
        self.scope.unwind(mark)
        return queue.closed(core.Let(body.span, binders, values, rest))

    def match(self, match: syntax.Match, queue: Queue) -> core.Term:
        rows = [
            Row(rank, [read_pattern(pattern, self.module) for pattern in row.patterns], [], row.body)
            for rank, row in enumerate(match.rows)
        ]
        columns = [self.column(scrutinee, match.span) for scrutinee in match.scrutinees]
        tree = self.tree(match.span, columns, rows, queue)
        for row in rows:
            if row.body not in self.reached:
                self.read_unused(row.body, row.patterns)
        return tree

    def column(self, scrutinee: syntax.Term, header: Span) -> Column:
        while isinstance(scrutinee, syntax.Namespaced):
            scrutinee = scrutinee.body
        text = scrutinee.span.text
        if isinstance(scrutinee, syntax.Name):
            binder = self.scope.find(scrutinee.text)
            if binder in self.scope.matched:
                advice = "match it in the same match as the pattern that introduced it"
                return Column(None, Rejected(header, f"'{text}' can't be matched here ({advice})"))
            if binder or "." not in text:
                return Column(binder, Rejected(scrutinee.span, f"'{text}' {NOT_OPEN}"))
        if isinstance(scrutinee, syntax.Constructor | syntax.Literal | syntax.Successor):
            advice = "this value is already a constructor: bind its fields directly"
            return Column(None, Rejected(header, f"'{text}' can't be matched ({advice})"))
        return Column(None, not_a_parameter(scrutinee.span, "a computed value"))

    def tree(self, span: Span, columns: list[Column], rows: list[Row], queue: Queue) -> core.Term:
        if not columns:
            return self.leaf(rows[0], queue)
        scrutinee = columns[0].binder
        if scrutinee is None or scrutinee not in queue.binders:
            raise columns[0].refusal or Rejected(span, f"'{span.text}' {NOT_OPEN}")
        if rows and all(isinstance(row.patterns[0], Binder) for row in rows):
            advanced = [row.advanced(scrutinee, []) for row in rows]
            return self.tree(span, columns[1:], advanced, queue.sharing(scrutinee, rows))
        if queue.of_let:
            raise not_a_parameter(scrutinee.span, "a local binder")
        place, queue = queue.binders.index(scrutinee), queue.sharing(scrutinee, rows)
        later = replace(queue, binders=queue.binders[place + 1 :])
        groups: dict[tuple[str, int | None], list[Row]] = {}
        catch_alls = []
        for row in rows:
            first = row.patterns[0]
            if isinstance(first, Destructure):
                groups.setdefault((first.constructor, first.bits), []).append(row)
            else:
                catch_alls.append(row)
        on_numbers = {bits is not None for _, bits in groups}
        if len(on_numbers) > 1:
            raise Unsupported(span, "a match on both numbers and their bits")
        arms = [self.arm(span, columns, group, catch_alls, later) for group in groups.values()]
        default = None
        if catch_alls and True in on_numbers:
            self.scope.matched[scrutinee] = None
            remaining = [row.advanced(scrutinee, []) for row in catch_alls]
            rest = self.tree(span, columns[1:], remaining, later)
            default = replace(queue, binders=[scrutinee]).closed(rest)
            del self.scope.matched[scrutinee]
        elif catch_alls:
            default = self.tree(span, columns, catch_alls, replace(queue, binders=queue.binders[place:]))
        return replace(queue, binders=queue.binders[:place]).closed(core.Matcher(span, arms, default))

    def arm(
        self, span: Span, columns: list[Column], group: list[Row], catch_alls: list[Row], later: Queue
    ) -> core.Arm:
        """The arm for one constructor. `group` holds the rows that name it."""
        scrutinee, pattern = columns[0].binder, group[0].patterns[0]
        assert scrutinee and isinstance(pattern, Destructure)
        fields = [
            replace(field) if isinstance(field, Binder) else Binder(field.span, f"_{next(self.unnamed)}")
            for field in pattern.fields
        ]
        if later.is_shared(scrutinee):
            for field in fields:
                field.quantity = Quantity.MANY
        rows = [
            row.advanced(scrutinee, fields) for row in sorted(group + catch_alls, key=lambda row: row.rank)
        ]
        self.scope.matched[scrutinee] = Case(pattern.constructor, fields, pattern.bits)
        queue = replace(later, binders=fields + later.binders)
        body = self.tree(span, [Column(field) for field in fields] + columns[1:], rows, queue)
        del self.scope.matched[scrutinee]
        return core.Arm(pattern.span, pattern.constructor, pattern.bits, body)

    def leaf(self, row: Row, queue: Queue) -> core.Term:
        self.branches += 1
        if self.branches > limits.MATCH_BRANCHES:
            raise Unsupported(row.body.span, f"a def that unfolds to over {limits.MATCH_BRANCHES} branches")
        self.reached.add(row.body)
        mark = self.scope.mark()
        for name, binder in row.names:
            self.scope.bind(name, binder)
        body = self.body(row.body, queue)
        self.scope.unwind(mark)
        return body


def not_a_parameter(span: Span, what: str) -> Rejected:
    return Rejected(
        span, f"a parameter or field scrutinee (a match cannot scrutinize {what}: give it its own def)"
    )
