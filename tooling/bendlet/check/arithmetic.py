"""Base's arithmetic on known numbers. Its equations give the same results, a unit or a bit at a time."""

import operator
from collections.abc import Callable

from bendlet import limits
from bendlet.check.values import Construct, Literal, Value
from bendlet.errors import Unsupported

WORD = 2**32


def nat(number: int) -> Value:
    require_small(number.bit_length())
    return Literal("Nat", number)


def require_small(bits: int) -> None:
    if bits > limits.NAT_BITS:
        raise Unsupported(None, f"a Nat of more than {limits.NAT_BITS} bits in the checker")


def word(number: int) -> Value:
    return Literal("U32", number % WORD)


def order(left: int, right: int) -> Value:
    return Construct("LT" if left < right else "GT" if left > right else "EQ")


def power(base: int, exponent: int) -> Value:
    require_small((base.bit_length() - 1) * exponent)
    return nat(base**exponent)


def giving(result: Callable[[int], Value], operation: Callable[[int, int], int]) -> Callable[..., Value]:
    return lambda left, right: result(operation(left, right))


NATIVE: dict[str, Callable[..., Value]] = {
    "Nat.add": giving(nat, operator.add),
    "Nat.sub": lambda a, b: nat(max(a - b, 0)),
    "Nat.mul": giving(nat, operator.mul),
    "Nat.divmod": lambda a, b: Construct("Tuple", tuple(map(nat, divmod(a, b) if b else (0, a)))),
    "Nat.double": lambda a: nat(2 * a),
    "Nat.pow": power,
    "Nat.min": giving(nat, min),
    "Nat.max": giving(nat, max),
    "Nat.cmp": order,
    "U32.add": giving(word, operator.add),
    "U32.sub": giving(word, operator.sub),
    "U32.mul": giving(word, operator.mul),
    "U32.mac_hi": lambda a, b, c, d: word((a * b + c + d) >> 32),
    "U32.div": lambda a, b: word(a // b if b else 0),
    "U32.mod": lambda a, b: word(a % b if b else a),
    "U32.pow": lambda a, b: word(pow(a, b, WORD)),
    "U32.and": giving(word, operator.and_),
    "U32.or": giving(word, operator.or_),
    "U32.xor": giving(word, operator.xor),
    "U32.min": giving(word, min),
    "U32.max": giving(word, max),
    "U32.not": lambda a: word(~a),
    "U32.inc": lambda a: word(a + 1),
    "U32.shl": lambda a: word(a << 1),
    "U32.shr": lambda a: word(a >> 1),
    "U32.shln": lambda a, count: word(a << min(count, 32)),
    "U32.shrn": lambda a, count: word(a >> min(count, 32)),
    "U32.cmp": order,
    "U32.to_nat": nat,
    "U32.from_nat": word,
}


def computed(name: str, arguments: tuple[Value, ...], read: Callable[[Value], int | None]) -> Value | None:
    numbers = []
    for argument in arguments:
        if (number := read(argument)) is None:
            return None
        numbers.append(number)
    return NATIVE[name](*numbers)
