"""Runs the programs of bendlet_model.py directly, to say what bendlet's binaries must print.

Numbers are numbers, an array is a list, a closure is a function, and all else is `(constructor, *fields)`.
"""

import functools
import math
import operator
import struct
from decimal import Decimal

from bendlet_model import (
    F32,
    NAT,
    STRING,
    U32,
    Apply,
    Binder,
    Call,
    Construct,
    Lambda,
    Let,
    Literal,
    Variable,
)

WORD = 2**32


class TooLarge(Exception):
    """The program takes too many steps, or overflows a Nat."""


def single(number):
    """A double has so many more digits than an F32 that rounding twice does + - * / and sqrt no harm."""
    try:
        return struct.unpack("f", struct.pack("f", number))[0]
    except OverflowError:
        return math.copysign(math.inf, number)


def natural(number):
    if number >= 2**48:
        raise TooLarge
    return number


def divide(a, b):
    if b:
        return single(a / b)
    return math.nan if a == 0 or math.isnan(a) else math.copysign(math.inf, a) * math.copysign(1, b)


def truth(condition):
    return ("True",) if condition else ("False",)


def items(chain):
    found = []
    while len(chain) > 1:
        found.append(chain[1])
        chain = chain[2]
    return found


def onto(values, link, end):
    return functools.reduce(lambda later, value: (link, value, later), reversed(values), end)


def string(text):
    return onto([("Chr", ord(character)) for character in text], "SCon", ("SNil",))


def array_set(cells, index, value):
    return [value if place == index % len(cells) else cell for place, cell in enumerate(cells)]


def compared(test):
    return lambda a, b: truth(test(a, b))


BASE = {
    **{
        f"{type_}.is_{test}": compared(getattr(operator, test))
        for type_ in (U32, NAT, F32)
        for test in ("eq", "ne", "lt", "le", "gt", "ge")
    },
    "U32.add": lambda a, b: (a + b) % WORD,
    "U32.sub": lambda a, b: (a - b) % WORD,
    "U32.mul": lambda a, b: a * b % WORD,
    "U32.div": lambda a, b: a // b if b else 0,
    "U32.mod": lambda a, b: a % b if b else a,
    "U32.and": operator.and_,
    "U32.or": operator.or_,
    "U32.xor": operator.xor,
    "U32.min": min,
    "U32.not": lambda a: WORD - 1 - a,
    "U32.shln": lambda a, count: (a << min(count, 32)) % WORD,
    "U32.shrn": operator.rshift,
    "U32.pow": lambda a, exponent: pow(a, exponent, WORD),
    "U32.log2": lambda a: max(a.bit_length() - 1, 0),
    "U32.from_nat": lambda a: a % WORD,
    "U32.to_nat": lambda a: a,
    "U32.to_f32": single,
    "U32.show": lambda a: string(str(a)),
    "Nat.add": lambda a, b: natural(a + b),
    "Nat.sub": lambda a, b: max(a - b, 0),
    "Nat.mul": lambda a, b: natural(a * b),
    "Nat.div": lambda a, b: a // b if b else 0,
    "Nat.mod": lambda a, b: a % b if b else a,
    "F32.add": lambda a, b: single(a + b),
    "F32.sub": lambda a, b: single(a - b),
    "F32.mul": lambda a, b: single(a * b),
    "F32.div": divide,
    "F32.neg": operator.neg,
    "F32.max": lambda a, b: b if a < b else a,
    "F32.sqrt": lambda a: single(math.sqrt(a)) if a >= 0 else math.nan,
    "F32.to_u32": lambda a: int(a) if 0 <= a < WORD else 0,
    "Bool.not": lambda a: truth(a != truth(True)),
    "Bool.xor": compared(operator.ne),
    "Bool.to_u32": lambda a: int(a == truth(True)),
    "Bool.pick": lambda condition, a, b: a if condition == truth(True) else b,
    "String.append": lambda a, b: onto(items(a), "SCon", b),
    "String.length": lambda a: len(items(a)),
    "List.append": lambda a, b: onto(items(a), "Con", b),
    "List.reverse": lambda a: onto(items(a)[::-1], "Con", ("Nil",)),
    "List.foldl": lambda step, chain, start: functools.reduce(lambda a, b: step(a)(b), items(chain), start),
    "Maybe.default": lambda maybe, fallback: maybe[1] if maybe[1:] else fallback,
    "Pair.fst": lambda pair: pair[1],
    "Pair.snd": lambda pair: pair[2],
    "Array.new": lambda depth, value: [value] * 2**depth,
    "Array.get": lambda cells, index: ("Tuple", cells, cells[index % len(cells)]),
    "Array.set": array_set,
    "Array.clone": lambda cells: ("Tuple", cells, cells),
}


class Evaluator:
    def __init__(self, program, steps):
        self.program = program
        self.steps = steps

    def spend(self, steps=1):
        self.steps -= steps
        if self.steps < 0:
            raise TooLarge

    def value(self, term, scope):
        self.spend()
        match term:
            case Variable(name):
                return scope[name]
            case Literal(type_, value):
                return {F32: single, STRING: string}.get(type_, int)(value)
            case Construct("Zero" | "Succ", fields):
                return natural(sum(1 + self.value(each, scope) for each in fields))
            case Construct(name, fields):
                return (name, *[self.value(each, scope) for each in fields])
            case Call(name, arguments):
                return self.call(name, [self.value(each, scope) for each in arguments])
            case Apply(function, _, argument):
                return self.value(function, scope)(self.value(argument, scope))
            case Lambda(binder, body):
                return lambda argument: self.value(body, scope | {binder.name: argument})
            case Let(binders, values, body):
                bound = {a.name: self.value(b, scope) for a, b in zip(binders, values, strict=True)}
                return self.value(body, scope | bound)
        for patterns, body in term.rows:
            bound = {}
            if all(self.fits(a, scope[b], bound) for a, b in zip(patterns, term.scrutinees, strict=True)):
                return self.value(body, scope | bound)
        raise AssertionError("the last row of a generated match fits anything")

    def call(self, name, arguments):
        if name in BASE:
            if name.startswith(("List.", "String.")):
                self.spend(sum(len(items(each)) for each in arguments[:1] if isinstance(each, tuple)))
            return BASE[name](*arguments)
        callee = self.program.defs[name]
        if len(arguments) < len(callee.parameters):
            return lambda last: self.call(name, [*arguments, last])
        return self.value(callee.body, {a.name: b for a, b in zip(callee.parameters, arguments, strict=True)})

    def fits(self, pattern, value, bound):
        if isinstance(pattern, Binder):
            bound[pattern.name] = value
            return True
        if isinstance(pattern, Literal):
            return repr(self.value(pattern, {})) == repr(value)  # as bits do, this tells 0.0 from -0.0
        if isinstance(value, int):
            value = ("Succ", value - 1) if value else ("Zero",)
        pairs = zip(pattern.fields, value[1:], strict=False)
        return pattern.name == value[0] and all(self.fits(a, b, bound) for a, b in pairs)

    def show(self, value, type_):
        self.spend(10)
        match type_.name:
            case "U32" | "Nat":
                return f"{value}{'n' * (type_ == NAT)}"
            case "F32":
                return show_f32(value)
            case "Char":
                return f"'{escaped(value[1], 39)}'"
            case "String":
                self.spend(len(items(value)))
                return '"' + "".join(escaped(code, 34) for _, code in items(value)) + '"'
            case "List" | "Array":
                cells = value if type_.name == "Array" else items(value)
                return f"[{', '.join(self.show(each, type_.parts[0]) for each in cells)}]"
        types = self.program.constructors(type_)[value[0]]
        fields = [self.show(*each) for each in zip(value[1:], types, strict=True)]
        if type_.name != "Pair":
            return f"{value[0]}{{{', '.join(fields)}}}"
        return f"({fields[0]}, {fields[1][1:-1] if types[1].name == 'Pair' else fields[1]})"


def escaped(code, quote):
    if code in (quote, 92):
        return "\\" + chr(code)
    if code in (0, 9, 10, 13):
        return "\\" + {0: "0", 9: "t", 10: "n", 13: "r"}[code]
    is_plain = 32 <= code <= 0x10FFFF and code != 127 and not 0xD800 <= code <= 0xDFFF
    return chr(code) if is_plain else f"\\u{{{code:x}}}"


def show_f32(value):
    if not math.isfinite(value):
        return str(value)
    shortest = next(text for places in range(9) if single(float(text := f"{value:.{places}e}")) == value)
    digits, exponent = shortest.split("e")
    is_plain = -6 <= int(exponent) <= 20
    digits = f"{Decimal(shortest):f}" if is_plain else digits
    return digits + ".0" * ("." not in digits) + f"e{int(exponent):+}" * (not is_plain)


def printed(program, term, type_, steps):
    """The literal for the value of a closed term."""
    evaluator = Evaluator(program, steps)
    return evaluator.show(evaluator.value(term, {}), type_)
