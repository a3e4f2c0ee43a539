"""Numbers, characters and strings."""

import re
import struct

from bendlet.parse.scanner import Scanner, unexpected
from bendlet.parse.syntax import Constructor, Literal
from bendlet.source import Span

U32_MAX = 2**32 - 1
F32_INFINITY = 0x7F800000
NUMBER = re.compile(r"([0-9]+)(n|\.[0-9]+(?:[eE][+-]?[0-9]+)?)?")
NAME_CHARACTER = re.compile(r"[A-Za-z0-9_.]")
CODE_ESCAPE = re.compile(r"\\u\{([0-9a-f]{1,8})\}", re.IGNORECASE)
ESCAPES = {"n": 10, "t": 9, "r": 13, "0": 0, "\\": 92, "'": 39, '"': 34}


def number(scanner: Scanner) -> Literal:
    found = NUMBER.match(scanner.text, scanner.position)
    assert found
    digits, suffix = found.groups("")
    span = Span(scanner.source, *found.span())
    scanner.move_to(span.end)
    if suffix.startswith("."):
        bits = nearest_f32(span.text)
        if bits == F32_INFINITY:
            raise unexpected(span, f"a float literal with a finite f32 value (got {span.text})")
        return Literal(span, "F32", bits)
    if NAME_CHARACTER.match(scanner.text, span.end):
        shape = "a nat literal (NUMBER n)" if suffix else "a numeric literal (NUMBER is U32, NUMBER n is Nat)"
        raise scanner.error(shape)
    type_ = "Nat" if suffix else "U32"
    value = int(digits.lstrip("0")[:11] or "0")  # eleven digits are already too many
    if value > U32_MAX:
        raise unexpected(span, f"a {type_.lower()} literal up to {U32_MAX}{suffix} (got {span.text})")
    return Literal(span, type_, value)


def f32_value(bits: int) -> float:
    return float(struct.unpack("<f", struct.pack("<I", bits))[0])


def nearest_f32(text: str) -> int:
    """The bits of the F32 nearest to a decimal.

    Rounding to a double first goes wrong only where that double lies halfway between two F32 values.
    There the exact decimal decides.
    """
    double = float(text)
    try:
        bits: int = struct.unpack("<I", struct.pack("<f", double))[0]
    except OverflowError:
        bits = F32_INFINITY
    below = bits - 1 if f32_value(bits) > double or bits == F32_INFINITY else bits
    above_value = 2.0**128 if below + 1 == F32_INFINITY else f32_value(below + 1)
    if double != (f32_value(below) + above_value) / 2:
        return bits
    from decimal import Decimal  # imported here because few programs need it, and all pay for start-up

    exact, halfway = Decimal(text), Decimal(double)
    return bits if exact == halfway else below + (exact > halfway)


def character(scanner: Scanner) -> Constructor:
    start = scanner.position
    code, end = code_point(scanner, start + 1)
    if not scanner.text.startswith("'", end):
        raise scanner.error("a closing '", end)
    scanner.move_to(end + 1)
    span = scanner.span_from(start)
    return Constructor(span, "Chr", [Literal(span, "U32", code)])


def string(scanner: Scanner) -> Literal:
    start = scanner.position
    codes, position = [], start + 1
    while not scanner.text.startswith('"', position):
        if position >= len(scanner.text):
            raise scanner.error('a closing "', position)
        code, position = code_point(scanner, position)
        codes.append(code)
    scanner.move_to(position + 1)
    return Literal(scanner.span_from(start), "String", tuple(codes))


def code_point(scanner: Scanner, position: int) -> tuple[int, int]:
    """One character or escape inside quotes, and the position after it."""
    text = scanner.text
    if position >= len(text):
        raise scanner.error("a character", position)
    if text[position] != "\\":
        return ord(text[position]), position + 1
    if found := CODE_ESCAPE.match(text, position):
        return int(found.group(1), 16), found.end()
    letter = text[position + 1 : position + 2]
    if letter not in ESCAPES:
        raise scanner.error("an escape (\\n \\t \\r \\0 \\\\ \\' \\\" \\u{1F600})", position + 1)
    return ESCAPES[letter], position + 2
