"""A lambda applied in place has its argument pasted into its body. That is how templates are instantiated."""

from dataclasses import replace

from bendlet import limits
from bendlet.errors import Unsupported
from bendlet.resolve import core
from bendlet.resolve.core import Binder, Term
from bendlet.source import Span

Replacements = dict[Binder, Term | Binder]


class OpenArgument(Exception):
    """A `~` argument mentions this local variable."""

    def __init__(self, binder: Binder) -> None:
        self.binder = binder


def spelling(term: Term, bound: tuple[Binder, ...] = ()) -> str:
    """A text that two closed terms share exactly when they differ only in the names of binders."""

    def joined(head: str, parts: list[Term], inner: tuple[Binder, ...] = bound) -> str:
        return f"{head}({','.join([spelling(part, inner) for part in parts])})"

    former = type(term).__name__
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
        case core.Hole(_, name):
            return f"?{name}"
        case core.Construct(_, name, parts) | core.Family(_, name, parts):
            return joined(f"{former} {name}", parts)
        case core.Apply(_, function, arguments):
            return joined("call", [function, *arguments])
        case core.Lambda(_, binder, body, reusable):
            return joined("+" * reusable + "=>", [body], (*bound, binder))
        case core.Matcher(_, arms, default):
            tests = " ".join(f"{arm.constructor}:{arm.bits}" for arm in arms)
            return joined(f"match {tests}", [arm.body for arm in arms] + ([default] if default else []))
        case core.Let(_, binders, values, body):
            marks = " ".join(binder.quantity.mark for binder in binders)
            return joined(f"let {marks}", values) + spelling(body, (*bound, *binders))
        case core.Arrow(_, binder, domain, codomain):
            return joined(f"@{binder.quantity.mark}", [domain]) + spelling(codomain, (*bound, binder))
        case core.Annotated(_, left, right) | core.Meet(_, left, right):
            return joined(former, [left, right])
        case core.Equation(_, first, second, third) | core.Rewrite(_, first, second, third):
            return joined(former, [first, second, third])
        case core.Kind(_, inner):
            return joined(former, [inner])
    return f"({former})"


class Substitution:
    """Copies a term with new binders throughout, and reduces each lambda that lands at the head of a call."""

    def __init__(self) -> None:
        self.steps = 0

    def applied(self, span: Span, function: Term, arguments: list[Term]) -> Term:
        while isinstance(function, core.Lambda) and arguments:
            replacements: Replacements = {}
            while isinstance(function, core.Lambda) and len(replacements) < len(arguments):
                replacements[function.binder], function = arguments[len(replacements)], function.body
            arguments = arguments[len(replacements) :]
            function = self.copy(function, replacements)
        return core.apply(span, function, arguments)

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
                return self.applied(
                    span, self.copy(function, replacements), self.copies(arguments, replacements)
                )
            case core.Construct(span, name, parts) | core.Family(span, name, parts):
                return type(term)(span, name, self.copies(parts, replacements))
            case core.Lambda(span, binder, body, reusable):
                fresh = renewed([binder], replacements)[0]
                return core.Lambda(span, fresh, self.copy(body, replacements), reusable)
            case core.Let(span, binders, values, body):
                values = self.copies(values, replacements)
                return core.Let(span, renewed(binders, replacements), values, self.copy(body, replacements))
            case core.Matcher(span, arms, default):
                arms = [replace(arm, body=self.copy(arm.body, replacements)) for arm in arms]
                return core.Matcher(span, arms, default and self.copy(default, replacements))
            case core.Annotated(span, left, right) | core.Meet(span, left, right):
                return type(term)(span, *self.copies([left, right], replacements))
            case core.Equation(span, first, second, third) | core.Rewrite(span, first, second, third):
                return type(term)(span, *self.copies([first, second, third], replacements))
            case core.Arrow(span, binder, domain, codomain):
                domain, fresh = self.copy(domain, replacements), renewed([binder], replacements)[0]
                return core.Arrow(span, fresh, domain, self.copy(codomain, replacements))
            case core.Kind(span, quantity):
                return core.Kind(span, self.copy(quantity, replacements))
        return term


def renewed(binders: list[Binder], replacements: Replacements) -> list[Binder]:
    fresh = [replace(binder) for binder in binders]
    replacements.update(zip(binders, fresh, strict=True))
    return fresh
