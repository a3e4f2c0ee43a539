"""The terms that open with a symbol of their own: dependent types, equations, proofs and matchers."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from bendlet.parse import syntax
from bendlet.parse.syntax import Quantity, Term

if TYPE_CHECKING:
    from bendlet.parse.terms import TermParser

ABOVE_ARROWS = 1


def domain_and_body(parser: TermParser) -> tuple[Term, Term]:
    parser.scanner.expect(":")
    domain = parser.term(ABOVE_ARROWS)
    parser.scanner.expect("->")
    return domain, parser.term()


# forall = "@" ["-" | "+"] name ":" term "->" term
def forall(parser: TermParser, start: int) -> Term:
    scanner = parser.scanner
    quantity = Quantity.ERASED if scanner.take("-") else Quantity.MANY if scanner.take("+") else Quantity.ONCE
    name = scanner.name()
    domain, body = domain_and_body(parser)
    return syntax.Forall(scanner.span_from(start), syntax.Parameter(name, quantity, domain), body)


# exists = "&" name ":" term "->" term
def exists(parser: TermParser, start: int) -> Term:
    name = parser.scanner.name()
    domain, body = domain_and_body(parser)
    return syntax.Exists(parser.scanner.span_from(start), name, domain, body)


# braced = "{" "==" "}" | "{" term [("==" | "!=") term] ":" term "}"
def braced(parser: TermParser, start: int) -> Term:
    scanner = parser.scanner
    if scanner.take("=="):
        scanner.expect("}")
        return syntax.Reflexivity(scanner.span_from(start))
    left = parser.term()
    is_denied = scanner.take("!=")
    right = parser.term() if is_denied or scanner.take("==") else None
    scanner.expect(":")
    type_ = parser.type_after_colon()
    scanner.expect("}")
    span = scanner.span_from(start)
    return (
        syntax.Equation(span, left, right, type_, is_denied) if right else syntax.Annotated(span, left, type_)
    )


# rewrite = "%" [name "@"] term ":" term [";"] body
def rewrite(parser: TermParser, start: int) -> Term:
    scanner = parser.scanner
    name, evidence = "", parser.term()
    if scanner.take("@"):
        if not isinstance(evidence, syntax.Name) or "." in evidence.text:
            raise scanner.error("a name before @ (a rewrite binder is one name: %e@E : P)")
        name, evidence = evidence.text, parser.term()
    scanner.expect(":")
    motive = parser.type_after_colon()
    span = scanner.span_from(start)
    scanner.take(";")
    return syntax.Rewrite(span, name, evidence, motive, parser.block())


# hole = "?" name
def hole(parser: TermParser, start: int) -> Term:
    name = parser.scanner.name().text
    span = parser.scanner.span_from(start)
    if name == "TODO":
        parser.todos[start] = span
    return syntax.Hole(span, name)


# matcher = "\" "{" (name ":" term [";"])* [term [";"]] "}"
def matcher(parser: TermParser, start: int) -> Term:
    scanner = parser.scanner
    scanner.expect("{")
    arms: list[tuple[syntax.Name, Term]] = []
    default = None
    while default is None and not scanner.at("}"):
        first = parser.term()
        if isinstance(first, syntax.Name) and scanner.take(":"):
            arms.append((first, parser.type_after_colon()))
        else:
            default = first
        scanner.take(";")
    scanner.expect("}")
    return syntax.Matcher(scanner.span_from(start), arms, default)


FORMS: dict[str, Callable[[TermParser, int], Term]] = {
    "@": forall,
    "&": exists,
    "{": braced,
    "%": rewrite,
    "?": hole,
    "\\": matcher,
}
