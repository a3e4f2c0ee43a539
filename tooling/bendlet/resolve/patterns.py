"""Patterns, read from the terms that the parser made of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bendlet import limits
from bendlet.errors import Rejected, Unsupported, counted
from bendlet.parse import syntax
from bendlet.parse.scanner import unexpected
from bendlet.parse.syntax import Quantity
from bendlet.parse.terms import is_binder
from bendlet.records import node
from bendlet.resolve.core import Binder, display
from bendlet.resolve.program import Module
from bendlet.source import Span

UNARY_LIMIT = 256  # past this, upstream reads `300n+t` as a call of Nat.add
QUANTIFIED_DATATYPE = "a quantified datatype after + (+D<..> sets D's leading quantities to &2)"


@node
class Destructure:
    """A constructor with patterns for its fields, or with `bits`, one U32 or F32."""

    span: Span
    constructor: str
    fields: list[Pattern]
    bits: int | None = None


Pattern = Binder | Destructure


def read_binder(term: syntax.Term, module: Module) -> Binder:
    """`x` or `+x`. In `(x : T)`, the type only names the operators' namespace, and there are none."""
    while isinstance(term, syntax.Namespaced):
        term = term.body
    if not is_binder(term):
        raise unexpected(term.span, "a lambda binder (one name: k => body)")
    if isinstance(term, syntax.Name):
        return Binder(term.span, term.text)
    assert isinstance(term, syntax.Reusable) and isinstance(term.term, syntax.Name)
    name = term.term.text
    if module.program.datatype(module.full_name(name, term.span)):
        raise unexpected(term.span, QUANTIFIED_DATATYPE)
    return Binder(term.span, name, Quantity.MANY)


def read_pattern(term: syntax.Term, module: Module) -> Pattern:
    match term:
        case syntax.Name() | syntax.Reusable() if is_binder(term):
            binder = read_binder(term, module)
            name = binder.name
            if module.program.has_constructor(module.full_name(name, term.span)):
                advice = f"{name} is a constructor: write {name}{{}}, or rename the binder"
                raise Rejected(term.span, f"a braced constructor pattern ({advice})")
            return binder
        case syntax.Constructor(span, name, fields):
            full = module.full_name(name, span)
            require_constructor(span, full, len(fields), module)
            return Destructure(span, full, [read_pattern(field, module) for field in fields])
        case syntax.Successor(span, count, rest) if count <= UNARY_LIMIT:
            return successors(span, count, read_pattern(rest, module), module)
        case syntax.Literal():
            return literal_pattern(term, module)
        case syntax.Namespaced(_, body, _):
            return read_pattern(body, module)
    raise Rejected(term.span, "a pattern (a binder or a constructor)", term.span.text)


def literal_pattern(literal: syntax.Literal, module: Module) -> Pattern:
    span, value = literal.span, literal.value

    def built(name: str, *fields: Pattern) -> Destructure:
        require_constructor(span, name, len(fields), module)
        return Destructure(span, name, list(fields))

    def number(type_: str, bits: int) -> Destructure:
        require_constructor(span, type_, 1, module)
        return Destructure(span, type_, [], bits)

    if isinstance(value, int) and literal.type != "Nat":
        return number(literal.type, value)
    if (value if isinstance(value, int) else len(value)) > limits.PATTERN_SIZE:
        raise Unsupported(span, f"a {literal.type} pattern longer than {limits.PATTERN_SIZE}")
    if isinstance(value, int):
        return successors(span, value, built("Zero"), module)
    pattern = built("SNil")
    for code in reversed(value):
        pattern = built("SCon", built("Chr", number("U32", code)), pattern)
    return pattern


def successors(span: Span, count: int, pattern: Pattern, module: Module) -> Pattern:
    for _ in range(count):
        require_constructor(span, "Succ", 1, module)
        pattern = Destructure(span, "Succ", [pattern])
    return pattern


def require_constructor(span: Span, name: str, field_count: int, module: Module) -> None:
    try:
        constructor = module.program.find_constructor(name)
    except Unsupported as error:
        raise Unsupported(span, error.feature) from None
    if constructor is None:
        raise Rejected(span, f"a declared constructor (unknown: {display(name)})")
    if len(constructor.fields) != field_count:
        raise Rejected(span, f"a {display(name)} pattern with {counted(len(constructor.fields), 'field')}")


def binders_in(patterns: Sequence[Pattern]) -> Iterator[Binder]:
    for pattern in patterns:
        if isinstance(pattern, Binder):
            yield pattern
        else:
            yield from binders_in(pattern.fields)
