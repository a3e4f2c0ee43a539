"""Templates are instantiated by substitution: a `~` argument is pasted into the body, lambdas and all."""

from dataclasses import replace

from bendlet import limits
from bendlet.errors import Unsupported
from bendlet.resolve import core
from bendlet.resolve.core import Binder, Term

Replacements = dict[Binder, Term | Binder]


class OpenArgument(Exception):
    """A `~` argument mentions this local variable."""

    def __init__(self, binder: Binder) -> None:
        self.binder = binder


def spelling(term: Term, bound: tuple[Binder, ...] = ()) -> str:
    """A text that two closed terms share exactly when they differ only in the names of binders."""

    def joined(head: str, parts: list[Term], inner: tuple[Binder, ...] = bound) -> str:
        return f"{head}({','.join([spelling(part, inner) for part in parts])})"

    match term:
        case core.Variable(_, binder):
            if binder not in bound:
                raise OpenArgument(binder)
            return f"#{bound.index(binder)}"
        case core.Global(_, name, bang):
            return name + "!" * bang
        case core.Literal(_, type_, value):
            return f"{type_} {value}"
        case core.QuantityLiteral(_, quantity):
            return f"&{quantity.value}"
        case core.Construct(_, name, parts) | core.Family(_, name, parts):
            return joined(f"{type(term).__name__} {name}", parts)
        case core.Apply(_, function, arguments):
            return joined("call", [function, *arguments])
        case core.Lambda(_, binder, body):
            return joined(f"{binder.quantity.mark}=>", [body], (*bound, binder))
        case core.Let(_, binders, values, body):
            marks = " ".join(binder.quantity.mark for binder in binders)
            return joined(f"let {marks}", values) + spelling(body, (*bound, *binders))
        case core.Annotated(_, left, right) | core.Meet(_, left, right) | core.Arrow(_, _, left, right):
            return joined(type(term).__name__, [left, right])
        case core.Kind(_, inner):
            return joined("Kind", [inner])
    assert isinstance(term, core.QuantSort), "only a def's own body can hold a match"
    return "Quant"


class Substitution:
    """Copies a term with new binders throughout, and reduces each lambda that lands at the head of a call."""

    def __init__(self) -> None:
        self.steps = 0

    def copies(self, terms: list[Term], replacements: Replacements) -> list[Term]:
        return [self.copy(term, replacements) for term in terms]

    def copy(self, term: Term, replacements: Replacements) -> Term:
        self.steps += 1
        if self.steps > limits.TEMPLATE_STEPS:
            raise Unsupported(term.span, f"a template instance of more than {limits.TEMPLATE_STEPS} terms")
        match term:
            case core.Variable(span, binder, rebuilt):
                new = replacements.get(binder, binder)
                return core.Variable(span, new, rebuilt) if isinstance(new, Binder) else self.copy(new, {})
            case core.Apply(span, function, arguments):
                head, rest = self.copy(function, replacements), self.copies(arguments, replacements)
                while isinstance(head, core.Lambda) and rest:
                    head = self.copy(head.body, {head.binder: rest.pop(0)})
                return core.apply(span, head, rest)
            case core.Construct(span, name, parts) | core.Family(span, name, parts):
                return type(term)(span, name, self.copies(parts, replacements))
            case core.Lambda(span, binder, body):
                return core.Lambda(span, renewed([binder], replacements)[0], self.copy(body, replacements))
            case core.Let(span, binders, values, body):
                values = self.copies(values, replacements)
                return core.Let(span, renewed(binders, replacements), values, self.copy(body, replacements))
            case core.Match(span, scrutinee, arms, default, later):
                arms = [
                    (replace(case, fields=renewed(case.fields, replacements)), self.copy(body, replacements))
                    for case, body in arms
                ]
                default = default and self.copy(default, replacements)
                later = [renamed(binder, replacements) for binder in later]
                return core.Match(span, renamed(scrutinee, replacements), arms, default, later)
            case core.Share(span, binder, body):
                inner = self.copy(body, replacements)
                is_template = isinstance(replacements.get(binder), Term)
                return inner if is_template else core.Share(span, renamed(binder, replacements), inner)
            case core.Annotated(span, left, right) | core.Meet(span, left, right):
                return type(term)(span, self.copy(left, replacements), self.copy(right, replacements))
            case core.Arrow(span, binder, domain, codomain):
                return core.Arrow(
                    span, binder, self.copy(domain, replacements), self.copy(codomain, replacements)
                )
            case core.Kind(span, quantity):
                return core.Kind(span, self.copy(quantity, replacements))
        return term


def renewed(binders: list[Binder], replacements: Replacements) -> list[Binder]:
    fresh = [replace(binder) for binder in binders]
    replacements.update(zip(binders, fresh, strict=True))
    return fresh


def renamed(binder: Binder, replacements: Replacements) -> Binder:
    new = replacements.get(binder)
    return new if isinstance(new, Binder) else binder
