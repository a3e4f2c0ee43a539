"""The local variables of the def being checked, and how often each has been used."""

from dataclasses import dataclass

from bendlet.check import types
from bendlet.check.evaluate import Evaluator, Statics, after_arguments
from bendlet.check.types import Type
from bendlet.errors import Rejected
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.core import Binder
from bendlet.source import Span

QUOTE_WIDTH = 200


@dataclass(slots=True)
class Local:
    """`excluded` are the constructors that earlier arms have taken. A `~` parameter has no limit on uses."""

    type: Type
    quantity: Quantity
    is_template: bool = False
    excluded: frozenset[str] = frozenset()


class Context:
    def __init__(self, evaluator: Evaluator, name: str, unsafe: bool) -> None:
        self.evaluator = evaluator
        self.name = name
        self.unsafe = unsafe
        self.locals: dict[Binder, Local] = {}
        self.statics: Statics = {}
        self.uses: dict[Binder, int] = {}
        self.cases: dict[Binder, core.Case] = {}
        self.lets: dict[Binder, core.Term] = {}

    def bind(self, binder: Binder, type_: Type, quantity: Quantity, is_template: bool = False) -> None:
        self.locals[binder] = Local(type_, quantity, is_template)
        if types.is_static(type_):
            self.statics[binder] = types.Stuck(binder)

    def close(self, binder: Binder) -> None:
        """End a variable's scope, and hold its uses against its quantity."""
        local, uses = self.locals.pop(binder), self.uses.pop(binder, 0)
        if min(uses, Quantity.MANY) > local.quantity and not local.is_template:
            observed = f"{binder.name} (consumed more than once)" if uses > 1 else binder.name
            raise self.rejection(binder.span, local.quantity.mark + binder.name, observed)

    def type(self, term: core.Term) -> Type:
        return self.evaluator.type(term, self.statics)

    def kind_of(self, type_: Type) -> Type:
        if isinstance(type_, types.Data):
            return self.evaluator.kind_of_data(type_)
        if not isinstance(type_, types.Stuck):
            return types.TYPE
        if isinstance(type_.head, Binder):
            local = self.locals.get(type_.head)
            return after_arguments(local.type, type_.arguments) if local else types.TYPE
        alias = self.evaluator.program.find(type_.head)
        return after_arguments(self.evaluator.signature(alias), type_.arguments) if alias else types.TYPE

    def require_reusable(self, name: str, kind: Type, span: Span) -> None:
        """A `+` binder's type, which is of this kind, must be Data."""
        if not self.unsafe and not types.fits(kind, types.DATA):
            rejection = self.rejection(span, types.DATA, kind)
            rejection.note = f"+{name} can be used many times, so its type must be Data."
            raise rejection

    def rejection(
        self, span: Span, expected: str | Type, observed: str | Type | core.Term | None = None
    ) -> Rejected:
        shown = [
            each for each, local in self.locals.items() if each not in self.cases and not local.is_template
        ]
        in_sight = {binder.name: binder for binder in shown}
        context = []
        for binder in shown:
            is_hidden = binder.name != "_" and in_sight[binder.name] is not binder
            context.append((binder.name, types.show(self.locals[binder].type) + " (shadowed)" * is_hidden))
        quoted = None if observed is None else describe(observed)
        return Rejected(span, describe(expected), quoted, context, core.display(self.name))


def describe(subject: str | Type | core.Term) -> str:
    if isinstance(subject, Type):
        return types.show(subject)
    if isinstance(subject, core.Global):
        return core.display(subject.name)
    if isinstance(subject, core.Term):
        return " ".join(subject.span.text.split())[:QUOTE_WIDTH]
    return subject
