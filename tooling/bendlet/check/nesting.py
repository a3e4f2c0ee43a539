"""Which fields have a type whose kind upstream cannot infer.

Upstream's evaluator wraps each argument of a def, and each argument of a datatype that it finds inside such a
wrapper. A field whose type applies a wrapped lambda cannot be given a `+` or be the value of a let. The usual
one is `c` in `(a, b, c) = p`: the inner pair is an argument of `Pair`, and its second half has the type
`B(fst)`.
"""

from bendlet.check import values
from bendlet.check.evaluate import Evaluator
from bendlet.check.values import Call, Delayed, Family, Frame, Value
from bendlet.resolve import core
from bendlet.resolve.core import Binder


class Nesting:
    """Its keys are slots: a def's parameters, and the fields that matches take out of them."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.wrapped: dict[Binder, frozenset[Value]] = {}
        self.uninferrable: set[Binder] = set()

    def family_of(self, slot: Binder, type_: Value) -> Value:
        """The type, reduced a step at a time to see what it passes through."""
        wrapped, is_inside = set(self.wrapped.get(slot, ())), False
        while True:
            is_inside = is_inside or type_ in wrapped
            if isinstance(type_, Delayed):
                type_ = type_.value or values.evaluate(type_.term, type_.frame)
            elif isinstance(type_, Call) and (following := self.evaluator.step(type_)):
                self.evaluator.spend()
                is_inside = is_inside or type_.head in wrapped
                wrapped.update(type_.arguments)
                type_ = following
            else:
                break
        if is_inside and isinstance(type_, Family):
            wrapped.update(type_.arguments)
        self.wrapped[slot] = frozenset(wrapped)
        return self.evaluator.reduce(type_)

    def add_field(self, field: Binder, type_: core.Term, parameters: Frame, whole: Binder) -> None:
        wrapped = self.wrapped[field] = self.wrapped[whole]
        match type_:
            case core.Apply(_, core.Variable(_, binder)) if (
                head := parameters.values.get(binder)
            ) in wrapped:
                if isinstance(values.opened(head), values.Function):
                    self.uninferrable.add(field)
