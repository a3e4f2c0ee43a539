"""Reading `{{ … }}` as a Jinja expression, in a sandbox, into text and directives."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache, partial
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, nodes
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from bendbook.directives.base import Directive
from bendbook.directives.quote import Define
from bendbook.directives.registry import DIRECTIVES, TIES
from bendbook.model.problems import BookError
from bendbook.store.schema import convert
from bendbook.text.words import suggest

MAX_EXPRESSION_CHARS = 2000
MAX_RESULT = 10_000  # characters of a repeated string, bits of a power

# Filters whose result is no larger than their input.
_FILTERS = (
    "abs",
    "capitalize",
    "first",
    "int",
    "last",
    "length",
    "lower",
    "string",
    "title",
    "trim",
    "upper",
)
# A directive's call gives a stand-in from Unicode's private-use area, so that it can be joined to text.
_STAND_IN = re.compile("\ue000([0-9]+)\ue001")
_LITERAL_HINT = "to show the braces as they are, put them in backticks or write `\\{{`"
_TIE_HINT = 'write one call, as in `example("name", replace={"old": "new"})`'

Known = Mapping[str, type[Directive]]


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "%"})

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        sizes = [len(side) if isinstance(side, str | list | tuple) else None for side in (left, right)]
        if operator == "%" and isinstance(left, str):
            raise BookError("`%` formatting is not available in a directive")
        if operator == "**":
            too_large = isinstance(left, int) and left.bit_length() * right > MAX_RESULT
        else:
            length, times = (sizes[0], right) if sizes[0] is not None else (sizes[1], left)
            too_large = operator == "*" and length is not None and length * times > MAX_RESULT
        if too_large:
            raise BookError("the result of this expression is too large")
        return super().call_binop(context, operator, left, right)


@cache
def _sandbox() -> _Sandbox:
    sandbox = _Sandbox(undefined=StrictUndefined, optimized=False)
    sandbox.globals.clear()
    sandbox.filters = {name: sandbox.filters[name] for name in _FILTERS}
    return sandbox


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
    except (RecursionError, SyntaxError) as error:
        raise BookError("this directive repeats an argument or is nested too deeply") from error
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise BookError(f"this directive cannot be worked out: {error}") from error


def _evaluate(expression: str, known: Known) -> tuple[str | Directive, ...]:
    parser = Parser(_sandbox(), expression, state="variable")
    tree = parser.parse_expression()
    if not parser.stream.eos:
        parser.fail("text after the expression")
    _check_names(nodes.Output([tree]), known)
    if plain := _plain_call(tree, known):  # nearly all are, and compiling costs ten times as much
        return (plain,)

    called: list[Directive] = []

    def call(name: str, /, *arguments: Any, **keywords: Any) -> str:
        called.append(_bind(name, known[name], arguments, keywords))
        return f"\ue000{len(called) - 1}\ue001"

    result = _sandbox().compile_expression(expression)({name: partial(call, name) for name in known})
    if not isinstance(result, str | int | float):
        raise BookError('this gives nothing to show; call a directive, as in `quote("file")`')
    pieces = _STAND_IN.split(str(result))
    if {int(index) for index in pieces[1::2]} != set(range(len(called))):
        raise BookError("a directive's result can be joined to text, but not computed with")
    return tuple(called[int(piece)] if i % 2 else piece for i, piece in enumerate(pieces) if piece)


def _check_names(tree: nodes.Node, known: Known) -> None:
    if tree.find(nodes.Getattr) or tree.find(nodes.Getitem):
        raise BookError(f"a directive cannot use `.` or `[…]` to look into a value; {_LITERAL_HINT}")
    callees = [id(call.node) for call in tree.find_all(nodes.Call)]
    for name in tree.find_all(nodes.Name):
        if id(name) in callees and name.name not in known:
            raise BookError(_unknown(name.name, known))
        if id(name) not in callees:
            hint = (
                "call it with parentheses"
                if name.name in known
                else _TIE_HINT
                if known is TIES
                else _LITERAL_HINT
            )
            raise BookError(f"`{name.name}` is undefined here; {hint}")


def _unknown(name: str, known: Known) -> str:
    if name in TIES:
        return f"`{name}` goes in a comment above its fence: `<!-- bendbook: {name}(…) -->`"
    if name in DIRECTIVES:
        return f"`{name}` checks no fence; write it in braces: `{{{{ {name}(…) }}}}`"
    return f"unknown directive `{name}`{suggest(name, known)}"


def _plain_call(tree: nodes.Expr, known: Known) -> Directive | None:
    if not isinstance(tree, nodes.Call) or not isinstance(tree.node, nodes.Name):
        return None
    values = [*tree.args, *(keyword.value for keyword in tree.kwargs)]
    constants = [value.value for value in values if isinstance(value, nodes.Const)]
    keys = dict.fromkeys(keyword.key for keyword in tree.kwargs)
    if tree.dyn_args or tree.dyn_kwargs or len(constants) < len(values) or len(keys) < len(tree.kwargs):
        return None
    split = len(tree.args)
    name = tree.node.name
    return _bind(name, known[name], tuple(constants[:split]), dict(zip(keys, constants[split:], strict=True)))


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
