"""The local variables of the def being checked, and how often each has been used."""

from dataclasses import dataclass

from bendlet.check import values
from bendlet.check.conversion import Conversion
from bendlet.check.descent import Patterns
from bendlet.check.evaluate import Evaluator
from bendlet.check.nesting import Nesting
from bendlet.check.show import Printer
from bendlet.check.values import Delayed, Frame, Unknown, Value
from bendlet.errors import Rejected
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.core import Binder
from bendlet.source import Span

QUOTE_WIDTH = 200


@dataclass(slots=True)
class Local:
    """`slot` names it in the typed core. A `~` parameter has no limit on uses."""

    unknown: Unknown
    slot: Binder
    type: Value
    quantity: Quantity
    is_template: bool = False


class Context:
    def __init__(self, evaluator: Evaluator, name: str, unsafe: bool) -> None:
        self.evaluator = evaluator
        self.name = name
        self.unsafe = unsafe
        self.locals: dict[Binder, Local] = {}
        self.frame = Frame({})
        self.uses: dict[Binder, int] = {}
        self.patterns: Patterns = {}
        self.nesting = Nesting(evaluator)

    def bind(self, binder: Binder, type_: Value, quantity: Quantity, slot: Binder | None = None) -> Unknown:
        """`slot` is the argument or field that the variable is a name for."""
        unknown = Unknown(binder, type_, slot or binder)
        self.locals[binder] = Local(unknown, slot or binder, type_, quantity)
        self.frame.values[binder] = unknown
        return unknown

    def close(self, binder: Binder) -> None:
        """End a variable's scope, and hold its uses against its quantity."""
        local, uses = self.locals.pop(binder), self.uses.pop(binder, 0)
        if min(uses, Quantity.MANY) > local.quantity and not local.is_template:
            observed = f"{binder.name} (consumed more than once)" if uses > 1 else binder.name
            raise self.rejection(binder.span, local.quantity.mark + binder.name, observed)

    def value(self, term: core.Term) -> Value:
        return Delayed(term, self.frame)

    def fits(self, found: Value, wanted: Value) -> bool:
        return Conversion(self.evaluator).fits(found, wanted)

    def require_inferrable(self, slot: Binder, name: str, type_: Value, span: Span) -> None:
        if slot in self.nesting.uninferrable and not span.source.is_base:
            rejection = self.rejection(span, "an annotated term (cannot infer)", name)
            written = Printer(
                self.evaluator, [each.unknown for each in self.locals.values()], vouches=False
            ).show(type_)
            rejection.note = (
                f"{name} is the last part of a pair inside another type. Bind it without a +, "
                f"and give its type where you copy it: +copy = {{{name} : {written}}}"
            )
            raise rejection

    def is_reusable(self, type_: Value) -> bool:
        return self.fits(self.evaluator.kind_of(type_), values.DATA)

    def require_reusable(self, name: str, type_: Value, span: Span) -> None:
        """A `+` binder's type must be Data."""
        if not self.unsafe and not self.is_reusable(type_):
            rejection = self.rejection(span, values.DATA, self.evaluator.kind_of(type_))
            rejection.note = f"+{name} can be used many times, so its type must be Data."
            raise rejection

    def rejection(
        self, span: Span, expected: str | Value, observed: str | Value | core.Term | None = None
    ) -> Rejected:
        """If the cause may lie in what bendlet cannot unfold, this raises `Unsupported` instead."""
        shown = {binder: local for binder, local in self.locals.items() if not local.is_template}
        scope = [local.unknown for local in shown.values()]
        printer = Printer(self.evaluator, scope)
        cause = describe(expected, printer), None if observed is None else describe(observed, printer)
        in_sight = {binder.name: binder for binder in shown}
        printer, context = Printer(self.evaluator, vouches=False), []
        for binder, local in shown.items():
            is_hidden = binder.name not in ("_", "") and in_sight[binder.name] is not binder
            context.append((binder.name, printer.show(local.type) + " (shadowed)" * is_hidden))
            printer.scope.append(local.unknown)
        return Rejected(span, *cause, context, core.display(self.name))


def describe(subject: str | Value | core.Term, printer: Printer) -> str:
    if isinstance(subject, Value):
        return printer.show(subject)
    if isinstance(subject, core.Global):
        return core.display(subject.name)
    if isinstance(subject, core.Term):
        return " ".join(subject.span.text.split())[:QUOTE_WIDTH]
    return subject
