"""Reading `{{ … }}` into text and directives. Jinja parses it and folds its constants; nothing is run."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from jinja2 import Environment, StrictUndefined, TemplateError, TemplateSyntaxError, nodes
from jinja2.parser import Parser

from bendbook.directives.base import Directive
from bendbook.directives.figure import FigureDirective
from bendbook.directives.figures import Operand
from bendbook.directives.quote import Define
from bendbook.directives.registry import DIRECTIVES, TIES
from bendbook.model.chapters import Numbers
from bendbook.model.figures import Operation, Sign
from bendbook.model.problems import BookError
from bendbook.store.schema import convert
from bendbook.text.words import suggest

MAX_EXPRESSION_CHARS = 2000
MAX_RESULT = 10_000  # characters of a repeated string, bits of a power

# Filters whose result is no larger than their input.
_FILTERS = re.compile("abs|capitalize|first|int|last|length|lower|string|title|trim|upper")
_STRING = r"""(?:"[^"]*"|'[^']*')"""
_ARGUMENT = re.compile(rf"(?:(\w+)\s*=\s*|(?<=[(,])\s*)({_STRING}|[0-9]+)(?=\s*[,)])|{_STRING}")
_LITERAL_HINT = "to show the braces as they are, put them in backticks or write `\\{{`"
_TIE_HINT = 'write one call, as in `example("name", replace={"old": "new"})`'

_NOT_COMPUTABLE = (
    "this cannot be computed with: `+ - * /` work on figures, numbers and numeric checksums, "
    "and nothing else does; to join such a sum to text with `~`, put it in parentheses"
)
_OPERATORS: dict[type, Sign] = {nodes.Add: "+", nodes.Sub: "-", nodes.Mul: "*", nodes.Div: "/"}
Known = Mapping[str, type[Directive]]


def numbers_in(directive: str | Directive, text: str, call: range) -> tuple[Numbers, ...]:
    """Where a call of this directive has its line numbers written out."""
    positional = iter(directive.positional if isinstance(directive, Directive) else ())
    found = []
    for match in _ARGUMENT.finditer(text, call.start, call.stop):
        argument = match[2] and (match[1] or next(positional, None))
        if argument in ("lines", "highlight") and getattr(directive, argument, None) is not None:
            found.append(Numbers(argument, match.start(2), match.end(2), "directive"))
    return tuple(found)


@lru_cache(maxsize=8192)
def evaluate(expression: str, *, tied: bool = False) -> tuple[str | Directive, ...]:
    """`tied` is for what a comment says of the fence below it."""
    if len(expression) > MAX_EXPRESSION_CHARS:
        raise BookError(f"this directive is longer than the limit of {MAX_EXPRESSION_CHARS} characters")
    try:
        return _evaluate(expression.replace("\xa0", " "), TIES if tied else DIRECTIVES)
    except TemplateSyntaxError as error:
        curly = re.search("[\u201c\u201d\u2018\u2019]", expression)
        hint = "use straight quotation marks" if curly else _TIE_HINT if tied else _LITERAL_HINT
        raise BookError(f"this is not a directive ({error.message}); {hint}") from error
    except RecursionError as error:
        raise BookError("this directive is nested too deeply") from error
    except (nodes.Impossible, TemplateError, ArithmeticError, TypeError, ValueError) as error:
        cause = str(error.__cause__ or error) or "a filter or test is unknown, or an `if` has no `else`"
        raise BookError(f"this directive cannot be worked out: {cause}") from error


@cache
def _environment() -> Environment:
    environment = Environment(undefined=StrictUndefined)
    environment.filters = {name: run for name, run in environment.filters.items() if _FILTERS.fullmatch(name)}
    return environment


def _evaluate(expression: str, known: Known) -> tuple[str | Directive, ...]:
    parser = Parser(_environment(), expression, state="variable")
    root = parser.parse_expression()
    if not parser.stream.eos:
        parser.fail("text after the expression")
    tree, terms = nodes.Output([root]).set_environment(_environment()), list(_joined_terms(root))
    _check_names(tree, known)
    for operation in reversed(list(tree.find_all(nodes.BinExpr))):  # the innermost first
        if not operation.find(nodes.Call):
            _check_size(operation.operator, operation.left.as_const(), operation.right.as_const())
    return tuple(part for term in terms if (part := _value(term, known)) != "")


def _joined_terms(node: nodes.Expr) -> Iterator[nodes.Expr]:
    if isinstance(node, nodes.Concat):
        yield from (term for inner in node.nodes for term in _joined_terms(inner))
    else:
        yield node


def _value(term: nodes.Expr, known: Known) -> str | Directive:
    if isinstance(term, nodes.Call):
        return _call(term, known)
    if term.find(nodes.Call):
        return FigureDirective(_formula(term, known))
    if not isinstance(value := term.as_const(), str | int | float):
        raise BookError('this gives nothing to show; call a directive, as in `quote("file")`')
    return str(value)


def _call(call: nodes.Call, known: Known) -> Directive:
    if not isinstance(call.node, nodes.Name) or call.dyn_args or call.dyn_kwargs:
        raise BookError(_NOT_COMPUTABLE)
    if len({keyword.key for keyword in call.kwargs}) < len(call.kwargs):
        raise BookError("this directive repeats an argument")

    def value(node: nodes.Expr, is_expression: bool) -> Any:
        if is_expression and known[name] is FigureDirective:
            return _formula(node, known)
        if isinstance(node, nodes.Call) or node.find(nodes.Call):
            raise BookError("a directive's result cannot be an argument; `figure(…)` computes with figures")
        return node.as_const()

    name = call.node.name
    arguments = tuple(value(node, index == 0) for index, node in enumerate(call.args))
    return _bind(
        name, known[name], arguments, {k.key: value(k.value, k.key == "expression") for k in call.kwargs}
    )


def _formula(node: nodes.Expr, known: Known) -> Operation | Operand | float:
    if isinstance(node, nodes.Call):
        if isinstance(operand := _call(node, known), Operand):
            return operand
    elif not node.find(nodes.Call):
        if type(number := node.as_const()) in (int, float) and math.isfinite(number):
            return float(number)
    elif isinstance(node, nodes.BinExpr) and type(node) in _OPERATORS:
        return Operation(_OPERATORS[type(node)], _formula(node.left, known), _formula(node.right, known))
    elif isinstance(node, nodes.Neg):
        return Operation("*", -1.0, _formula(node.node, known))
    raise BookError(_NOT_COMPUTABLE)


def _check_size(operator: str, left: Any, right: Any) -> None:
    if operator == "%" and isinstance(left, str):
        raise BookError("`%` formatting is not available in a directive")
    size = 0
    if operator == "**" and isinstance(left, int):
        size = left.bit_length() * right
    for repeated, times in ((left, right), (right, left)):
        if operator == "*" and isinstance(repeated, str | list | tuple):
            size = len(repeated) * times
    if size > MAX_RESULT:
        raise BookError("the result of this expression is too large")


def _check_names(tree: nodes.Node, known: Known) -> None:
    if tree.find(nodes.Getattr) or tree.find(nodes.Getitem):
        raise BookError(f"a directive cannot use `.` or `[…]` to look into a value; {_LITERAL_HINT}")
    callees = [id(call.node) for call in tree.find_all(nodes.Call)]
    for name in tree.find_all(nodes.Name):
        if id(name) in callees and name.name not in known:
            raise BookError(_unknown(name.name, known))
        if id(name) not in callees:
            advice = _TIE_HINT if known is TIES else _LITERAL_HINT
            hint = "call it with parentheses" if name.name in known else advice
            raise BookError(f"`{name.name}` is undefined here; {hint}")


def _unknown(name: str, known: Known) -> str:
    if name in TIES:
        return f"`{name}` goes in a comment above its fence: `<!-- bendbook: {name}(…) -->`"
    if name in DIRECTIVES:
        return f"`{name}` checks no fence; write it in braces: `{{{{ {name}(…) }}}}`"
    return f"unknown directive `{name}`{suggest(name, known)}"


def _bind(
    name: str, record: type[Directive], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Directive:
    if record is Define:
        own = [*arguments, *([keywords.pop("name")] if "name" in keywords else [])]
        if len(own) != 1 or not isinstance(own[0], str):
            raise BookError('example(): give its name, then keys of the manifest: `example("a", expect="9")`')
        return Define(own[0], keys=keywords)
    if "examples" in record.__struct_fields__:
        given = {"examples": arguments}
    elif len(arguments) > len(record.positional):
        raise BookError(f"{name}(): too many arguments without a name")
    else:
        given = dict(zip(record.positional, arguments, strict=False))
    if twice := given.keys() & keywords.keys():
        raise BookError(f"{name}(): `{twice.pop()}` is given twice")
    try:
        return convert(given | keywords, record, "argument")
    except BookError as error:
        raise BookError(f"{name}(): {error}") from error
