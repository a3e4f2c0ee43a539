"""Terms: bind each name, and write operators, array forms and do blocks as the calls they stand for."""

from bendlet.errors import Rejected
from bendlet.parse import syntax
from bendlet.parse.scanner import unexpected
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.bodies import BodyResolver, Queue
from bendlet.resolve.patterns import QUANTIFIED_DATATYPE, UNARY_LIMIT, read_binder
from bendlet.resolve.program import Module
from bendlet.resolve.scope import Scope
from bendlet.resolve.substitution import Substitution
from bendlet.source import Span

# `(a + b : T)` calls T.add.
METHODS = {
    "<": "is_lt",
    "<=": "is_le",
    ">": "is_gt",
    ">=": "is_ge",
    ".|.": "or",
    ".^.": "xor",
    ".&.": "and",
    "<<": "shln",
    ">>": "shrn",
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "div",
    "%": "mod",
}
TYPE_OPERATORS = {"&": "Pair", "|": "Or"}
# These need no type, and hand the one in force on to their operands.
TRANSPARENT = {"&&": "Bool.and", "||": "Bool.or", "++": "String.append"}


class TermResolver:
    """Resolves the terms of one declaration."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.program = module.program
        self.scope = Scope()
        self.bodies = BodyResolver(module, self.scope, self.term)

    def terms(self, terms: list[syntax.Term], namespace: str | None = None) -> list[core.Term]:
        return [self.term(term, namespace) for term in terms]

    def term(self, term: syntax.Term, namespace: str | None = None) -> core.Term:
        """`namespace` is the T of the nearest `( : T)` that reaches this term."""
        match term:
            case syntax.Name(span, text):
                binder = self.scope.find(text)
                return self.scope.use(binder, span) if binder else self.named(span, text)
            case syntax.Call():
                return self.call(term, namespace)
            case syntax.Literal(span, type_, value):
                return core.Literal(span, type_, value)
            case syntax.Operator():
                return self.operator(term, namespace)
            case syntax.Namespaced(_, body, type_):
                if not isinstance(type_, syntax.Name):
                    self.bodies.read_unused(type_)
                return self.term(body, self.namespace_of(type_))
            case syntax.Constructor(span, name, fields):
                return core.Construct(span, self.module.full_name(name, span), self.terms(fields))
            case syntax.Successor(span, count, rest):
                return successors(span, count, self.term(rest))
            case syntax.Family(span, name, arguments):
                full = self.module.full_name(name, span)
                return core.Family(span, full, self.with_quantities(span, full, self.terms(arguments)))
            case syntax.Reusable():
                return self.reusable(term)
            case syntax.Annotated(span, inner, type_):
                return core.Annotated(span, self.term(inner), self.term(type_))
            case syntax.Lambda(span, name, body):
                binder = read_binder(name, self.module)
                return lambda_of(span, binder, self.under(binder, body))
            case syntax.Block(_, body):
                return self.bodies.body(body, Queue([]), namespace)
            case syntax.Do():
                return self.do_block(term)
            case syntax.NewArray(span, value, type_, depth):
                arguments_ = [self.term(type_), self.term(depth), self.term(value, self.namespace_of(type_))]
                return core.Apply(span, core.Global(span, "Array.new"), arguments_)
            case syntax.Index():
                return self.index(term)
            case syntax.Kind(span, quantity):
                return core.Kind(span, self.term(quantity))
            case syntax.QuantityLiteral(span, quantity_):
                return core.QuantityLiteral(span, quantity_)
        return self.dependent(term)

    def dependent(self, term: syntax.Term) -> core.Term:
        """The terms that laws and proofs are made of."""
        match term:
            case syntax.Forall(span, parameter, body):
                assert parameter.type
                binder = core.Binder(parameter.name.span, parameter.name.text, parameter.quantity)
                return core.Arrow(span, binder, self.term(parameter.type), self.under(binder, body))
            case syntax.Exists(span, name, domain, body):
                binder = core.Binder(name.span, name.text)
                parts = [self.term(domain), lambda_of(span, binder, self.under(binder, body))]
                return core.Apply(span, self.named(span, "Exists"), parts)
            case syntax.Equation(span, left, right, type_, is_denied):
                equation = core.Equation(span, *self.terms([left, right, type_]))
                if is_denied:
                    return core.Arrow(span, core.Binder(span, "_"), equation, self.named(span, "Empty"))
                return equation
            case syntax.Reflexivity(span):
                return core.Reflexivity(span)
            case syntax.Rewrite(span, name_, evidence, motive, body):
                side, proof, mark = core.Binder(span, "_"), core.Binder(span, name_), self.scope.mark()
                self.scope.reveal("_", side)
                claim = lambda_of(span, side, lambda_of(span, proof, self.under(proof, motive)))
                self.scope.unwind(mark)
                return core.Rewrite(span, self.term(evidence), claim, self.term(body))
            case syntax.Hole(span, name_):
                return core.Hole(span, name_)
            case syntax.Matcher(span, rows, default):
                arms = [
                    core.Arm(key.span, self.module.full_name(key.text, key.span), None, self.term(body))
                    for key, body in rows
                ]
                return core.Matcher(span, arms, self.term(default) if default else None)
        assert isinstance(term, syntax.QuantSort)
        return core.QuantSort(term.span)

    def under(self, binder: core.Binder, body: syntax.Term) -> core.Term:
        mark = self.scope.mark()
        self.scope.bind(binder.name, binder)
        resolved = self.term(body)
        self.scope.unwind(mark)
        return resolved

    def named(self, span: Span, name: str) -> core.Global:
        return core.Global(span, self.module.full_name(name, span))

    def call(self, call: syntax.Call, namespace: str | None) -> core.Term:
        function = self.term(call.function)
        name = function.name if isinstance(function, core.Global) else ""
        if call.bang:
            if not isinstance(function, core.Global):
                raise unexpected(call.function.span, "a named def before ! (only f!(..) offloads)")
            function.bang = True
        if call.tildes:
            callee = self.program.definition(name)
            allowed = callee.template_count if callee else 0
            if len(call.tildes) > allowed:
                expected = f"a term ({core.display(name)} takes {allowed} ~)" if allowed else "a term"
                raise unexpected(call.tildes[allowed], expected)
        arguments = self.terms(call.arguments, namespace if name in TRANSPARENT.values() else None)
        return Substitution().applied(call.span, function, arguments)

    def operator(self, operator: syntax.Operator, namespace: str | None) -> core.Term:
        span, symbol = operator.span, operator.symbol.text
        reaches = symbol in METHODS or symbol in TRANSPARENT
        left, right = self.terms([operator.left, operator.right], namespace if reaches else None)
        if symbol == "->":
            return core.Arrow(span, core.Binder(span, "_"), left, right)
        if symbol == "<&>":
            return core.Meet(span, left, right)
        if symbol not in METHODS:
            function = core.Global(operator.symbol, TYPE_OPERATORS.get(symbol) or TRANSPARENT[symbol])
        elif namespace is None and self.bodies.is_unused:
            function = core.Global(operator.symbol, symbol)
        elif namespace is None:
            raise Rejected(operator.symbol, f"a type for this operator (write (a {symbol} b : Nat))")
        elif not namespace:
            raise Rejected(operator.symbol, "a type name after : (the operators' namespace)")
        else:
            function = self.named(operator.symbol, f"{namespace}.{METHODS[symbol]}")
        return core.Apply(span, function, [left, right])

    def namespace_of(self, type_: syntax.Term) -> str:
        """The name at the head of a type, or "" if it has none."""
        match type_:
            case syntax.Name(_, name) | syntax.Family(_, name, _):
                return name
            case syntax.Call(_, head) | syntax.Reusable(_, head) | syntax.Namespaced(_, head):
                return self.namespace_of(head)
            case syntax.Operator(_, symbol):
                return TYPE_OPERATORS.get(symbol.text, "")
        return ""

    def index(self, index: syntax.Index) -> core.Term:
        span = index.span
        arguments = [core.Global(span, "U32"), self.term(index.array), self.term(index.index, "U32")]
        if index.value is None:
            return core.Apply(span, core.Global(span, "Array.get"), arguments)
        return core.Apply(span, core.Global(span, "Array.set"), [*arguments, self.term(index.value)])

    def with_quantities(self, span: Span, name: str, arguments: list[core.Term]) -> list[core.Term]:
        """`List<A>` is short for `List<&1, A>`."""
        datatype = self.program.datatype(name)
        if datatype is None or len(arguments) + datatype.leading_quantities != len(datatype.parameters):
            return arguments
        return quantities(span, Quantity.ONCE, datatype.leading_quantities) + arguments

    def reusable(self, marked: syntax.Reusable) -> core.Term:
        """`+List<A>` is short for `List<&2, A>`."""
        span, inner = marked.span, self.term(marked.term)
        if isinstance(inner, core.Family | core.Global):
            datatype = self.program.datatype(inner.name)
            count = datatype.leading_quantities if datatype else 0
            if datatype and count and (isinstance(inner, core.Family) or count == len(datatype.parameters)):
                rest = inner.arguments[count:] if isinstance(inner, core.Family) else []
                return core.Family(span, inner.name, quantities(span, Quantity.MANY, count) + rest)
        if isinstance(marked.term, syntax.Name):
            read_binder(marked, self.module)
            if self.bodies.is_unused:
                return inner
            raise Rejected(span, "a bound variable", span.text)
        raise unexpected(span, QUANTIFIED_DATATYPE)

    def do_block(self, block: syntax.Do) -> core.Term:
        monad, mark = block.monad, self.scope.mark()
        name = self.module.full_name(monad.name, monad.span)
        header = self.with_quantities(monad.span, name, self.terms(monad.arguments))
        steps = []
        for step in block.steps:
            binder = read_binder(step.binder, self.module)
            steps.append((step, binder, self.term(step.type), self.term(step.value)))
            self.scope.bind(binder.name, binder)
        span, rest = block.last.span, self.term(block.last)
        self.scope.unwind(mark)
        if block.returns:
            rest = core.Apply(span, self.named(span, f"{monad.name}.pure"), [*header, rest])
        elif self.program.datatype(name):
            rest = core.Annotated(span, rest, core.Family(span, name, header))
        else:
            rest = core.Annotated(span, rest, core.apply(span, core.Global(span, name), header))
        for step, binder, type_, value in reversed(steps):
            span = step.span
            if step.is_let:
                rest = core.Let(span, [binder], [core.Annotated(span, value, type_)], rest)
            else:
                arguments = [*header[:-1], type_, *header[-1:], value, lambda_of(span, binder, rest)]
                rest = core.Apply(span, self.named(span, f"{monad.name}.bind"), arguments)
        return rest


def lambda_of(span: Span, binder: core.Binder, body: core.Term) -> core.Term:
    return core.Lambda(span, binder, body, binder.quantity == Quantity.MANY)


def quantities(span: Span, quantity: Quantity, count: int) -> list[core.Term]:
    return [core.QuantityLiteral(span, quantity) for _ in range(count)]


def successors(span: Span, count: int, term: core.Term) -> core.Term:
    if count > UNARY_LIMIT:
        return core.Apply(span, core.Global(span, "Nat.add"), [core.Literal(span, "Nat", count), term])
    for _ in range(count):
        term = core.Construct(span, "Succ", [term])
    return term
