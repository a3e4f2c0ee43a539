"""Values in normal form, spelt as upstream's diagnostics spell them."""

import math
from collections.abc import Sequence

from bendlet.check import values
from bendlet.check.evaluate import Evaluator
from bendlet.check.values import Call, Construct, Delayed, Literal, Unknown, Value, body_at
from bendlet.errors import Unsupported
from bendlet.parse.literals import ESCAPES, f32_value, nearest_f32
from bendlet.resolve.core import display
from bendlet.resolve.program import CHANNEL_TYPE, IO_TYPE

# How tightly a place binds: a lambda needs brackets from OPERAND on, and an arrow from TIGHT on.
LOOSE, OPERAND, TIGHT = range(3)
LETTERS = {code: letter for letter, code in ESCAPES.items()}


class Printer:
    """`scope` holds the variables in sight. If it `vouches`, it refuses a form that may not be upstream's."""

    def __init__(self, evaluator: Evaluator, scope: Sequence[Unknown] = (), vouches: bool = True) -> None:
        self.evaluator = evaluator
        self.scope = list(scope)
        self.vouches = vouches

    def listed(self, items: Sequence[Value]) -> str:
        return ", ".join([self.show(item) for item in items])

    def show(self, value: Value, place: int = LOOSE) -> str:
        self.evaluator.spend()
        value = self.evaluator.reduce(value)
        match value:
            case Unknown():
                return self.variable(value)
            case Call():
                return self.call(value)
            case Literal(type_, content):
                return literal(type_, content)
            case Construct():
                return self.constructed(value, place)
            case values.Family():
                return self.family(value, place)
            case values.Function(term):
                variable = Unknown(term.binder)
                body = self.under([variable], body_at(value, variable), LOOSE)
                return bracketed(f"{'+' * term.reusable}{term.binder.name} => {body}", place >= OPERAND)
            case values.Arrow(quantity, binder, domain):
                variable = Unknown(binder)
                result = self.under([variable], value.result(variable), OPERAND)
                text = f"@{quantity.mark}{binder.name}:{self.show(domain, TIGHT)} -> {result}"
                return bracketed(text, place >= TIGHT)
            case values.Matcher():
                return self.matcher(value)
            case values.Kind(amount):
                text = self.show(amount)
                return {"&1": "Type", "&2": "Data"}.get(text, f"Kind({text})")
            case values.Amount(quantity):
                return f"&{quantity.value}"
            case values.Meet(left, right):
                return bracketed(f"{self.show(left, TIGHT)} <&> {self.show(right, TIGHT)}", place >= TIGHT)
            case values.Equation(left, right, type_value):
                return "{{{} == {} : {}}}".format(
                    *[self.show(each, OPERAND) for each in (left, right, type_value)]
                )
            case values.Rewrite():
                return bracketed(self.rewrite(value), place >= OPERAND)
        assert isinstance(value, values.Atom)
        return value.text

    def under(self, variables: list[Unknown], body: Value, place: int) -> str:
        self.scope += variables
        text = self.show(body, place)
        del self.scope[-len(variables) :]
        return text

    def variable(self, variable: Unknown) -> str:
        if variable.vague and self.vouches:
            raise Unsupported(None, "a proof about the numbers that a match's literals leave over")
        name = variable.binder.name
        if variable not in self.scope:
            return name
        place = self.scope.index(variable)
        is_hidden = any(later.binder.name == name for later in self.scope[place + 1 :])
        return f"{name}^{place}" if is_hidden else name

    def call(self, call: Call) -> str:
        if self.vouches and self.evaluator.is_undecided(call):
            name = display(str(call.head)).removeprefix("Base/.")
            raise Unsupported(None, f"unfolding Base's {name} in the checker, on these arguments")
        head = display(call.head) if isinstance(call.head, str) else self.show(call.head, TIGHT)
        return f"{head}({self.listed(call.arguments)})" if call.arguments else head

    def family(self, family: values.Family, place: int) -> str:
        if family.name == IO_TYPE:
            text = f"@-R:Type -> @k:(@_:{self.show(family.arguments[0], TIGHT)} -> IO.OP<R>) -> IO.OP<R>"
            return bracketed(text, place >= TIGHT)
        if family.name == CHANNEL_TYPE:
            return f"Chan({self.listed(family.arguments)})"
        arguments = f"<{self.listed(family.arguments)}>" if family.arguments or family.removed else ""
        removed = "".join(f" - {display(name)}{{}}" for name in family.removed)
        return bracketed(display(family.name) + arguments + removed, bool(removed) and place >= TIGHT)

    def matcher(self, matcher: values.Matcher) -> str:
        term, frame = matcher.term, matcher.frame
        if term.is_on_numbers and self.vouches:
            raise Unsupported(None, "printing a match on numbers, which upstream takes apart bit by bit")
        arms = [
            f"{display(arm.constructor)}: {self.show(Delayed(arm.body, frame), OPERAND)}" for arm in term.arms
        ]
        if term.default:
            arms.append(self.show(Delayed(term.default, frame), OPERAND))
        return f"\\{{{'; '.join(arms)}}}"

    def rewrite(self, rewrite: values.Rewrite) -> str:
        variables, motive = [], rewrite.motive
        for _ in range(2):
            function = values.opened(motive)
            assert isinstance(function, values.Function)
            variables.append(Unknown(function.term.binder))
            motive = body_at(function, variables[-1])
        name = variables[-1].binder.name
        evidence, claim = self.show(rewrite.evidence, OPERAND), self.under(variables, motive, OPERAND)
        return f"%{name and name + '@'}{evidence} : {claim}; {self.show(rewrite.body)}"

    def chain(self, value: Value, name: str, field_count: int) -> tuple[list[Value], Value]:
        """The first fields along a chain of one constructor, and what ends it."""
        items = []
        while isinstance(value, Construct) and (value.name, len(value.fields)) == (name, field_count):
            self.evaluator.spend()
            items.append(value.fields[0])
            value = self.evaluator.reduce(value.fields[-1])
        return items, value

    def constructed(self, value: Construct, place: int) -> str:
        match value.name, len(value.fields):
            case ("Zero", 0) | ("Succ", 1):
                if (count := self.evaluator.number(value)) is not None:
                    return f"{count}n"
                items, rest = self.chain(value, "Succ", 1)
                return bracketed(f"{len(items)}n+{self.show(rest, OPERAND)}", place >= TIGHT)
            case "U32" | "F32", 1 if (bits := self.evaluator.number(value)) is not None:
                return literal(value.name, bits)
            case "Chr", 1 if (code := self.code(value)) is not None:
                return "'" + escaped(code, "'") + "'"
            case ("SNil", 0) | ("SCon", 2) if (codes := self.codes(value)) is not None:
                return literal("String", codes)
            case ("Nil", 0) | ("Con", 2):
                items, rest = self.chain(value, "Con", 2)
                if isinstance(rest, Construct) and (rest.name, rest.fields) == ("Nil", ()):
                    return f"[{self.listed(items)}]"
                parts = [self.show(item, TIGHT) for item in items] + [self.show(rest, OPERAND)]
                return bracketed(" <> ".join(parts), place >= TIGHT)
            case "Tuple", 2:
                items, rest = self.chain(value, "Tuple", 2)
                return f"({self.listed([*items, rest])})"
            case ("ALeaf", 1) | ("ANode", 2) if cells := self.cells(value):
                return f"[{self.listed(cells)}]"
        return f"{display(value.name)}{{{self.listed(value.fields)}}}"

    def code(self, character: Value) -> int | None:
        match self.evaluator.reduce(character):
            case Construct("Chr", (code,)):
                match self.evaluator.reduce(code):
                    case Literal("U32") | Construct("U32"):
                        return self.evaluator.number(code)
        return None

    def codes(self, text: Construct) -> tuple[int, ...] | None:
        characters, rest = self.chain(text, "SCon", 2)
        codes = tuple([code for each in characters if (code := self.code(each)) is not None])
        match rest:
            case Literal(_, tuple(more)) if len(codes) == len(characters):
                return codes + more
            case Construct("SNil", ()) if len(codes) == len(characters):
                return codes
        return None

    def cells(self, array: Value) -> list[Value]:
        """None of them, unless its whole shape is known."""
        self.evaluator.spend()
        match self.evaluator.reduce(array):
            case Construct("ALeaf", (cell,)):
                return [cell]
            case Construct("ANode", (front, back)) if (low := self.cells(front)) and (
                high := self.cells(back)
            ):
                return low + high
        return []


def bracketed(text: str, needed: bool) -> str:
    return f"({text})" if needed else text


def literal(type_: str, content: int | tuple[int, ...]) -> str:
    if isinstance(content, tuple):
        return '"' + "".join(escaped(code, '"') for code in content) + '"'
    return decimal(content) if type_ == "F32" else f"{content}{'n' * (type_ == 'Nat')}"


def escaped(code: int, quote: str) -> str:
    if code in LETTERS and LETTERS[code] not in "'\"".replace(quote, ""):
        return "\\" + LETTERS[code]
    is_plain = code >= 32 and code != 127 and not 0xD800 <= code <= 0xDFFF and code <= 0x10FFFF
    return chr(code) if is_plain else f"\\u{{{code:x}}}"


def decimal(bits: int) -> str:
    """The fewest digits that read back to the same F32, laid out as JavaScript does, and with a point."""
    sign, size = "-" * (bits >> 31), abs(f32_value(bits))
    if not math.isfinite(size):
        return "nan" if math.isnan(size) else f"{sign}inf"
    tries = (f"{size:.{places}e}" for places in range(9))
    mantissa, _, power = next(text for text in tries if nearest_f32(text) == bits & 0x7FFFFFFF).partition("e")
    digits, exponent = mantissa.replace(".", ""), int(power)
    if not -6 <= exponent <= 20:
        return f"{sign}{digits[0]}.{digits[1:] or 0}e{exponent:+}"
    if exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{digits}"
    digits = digits.ljust(exponent + 1, "0")
    return f"{sign}{digits[: exponent + 1]}.{digits[exponent + 1 :] or 0}"
