"""Units: reading them, multiplying them, and choosing one in which to show a number.

A base unit is text, such as `s`, `B/s` or `cycles`. It is empty for a ratio or a count.
"""

import re
from collections import Counter
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.problems import BookError


class Unit(Struct, frozen=True):
    name: str
    amount: float  # in the base unit
    base: str

    def to_base(self, number: float) -> float:
        """The rounding keeps 44 ms from becoming 0.044000000000000004."""
        return float(f"{number * self.amount:.15g}")


_DECIMAL = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
_SPELT = {
    "second": 1,
    "millisecond": 1e-3,
    "microsecond": 1e-6,
    "nanosecond": 1e-9,
    "minute": 60,
    "hour": 3600,
}
_SHORT = {"": 1, "m": 1e-3, "µ": 1e-6, "μ": 1e-6, "u": 1e-6, "n": 1e-9, "p": 1e-12}  # two signs for micro
_PREFIXED = {
    "B": "B",
    "FLOP": "FLOP",
    "Hz": "cycles/s",
    **dict.fromkeys(["FLOPS", "FLOPs", "Flops", "flops"], "FLOP/s"),
    **dict.fromkeys(["op", "ops"], "ops"),
    **dict.fromkeys(["cycle", "cycles"], "cycles"),
}
_MULTIPLES = _DECIMAL | {
    word + end: amount
    for word, amount in {"thousand": 1e3, "million": 1e6, "billion": 1e9}.items()
    for end in ("", "s")
}
_KNOWN: dict[str, tuple[float, str]] = {
    **{word + end: (amount, "s") for word, amount in _SPELT.items() for end in ("", "s")},
    **{start + end: (amount, "s") for start, amount in _SHORT.items() for end in ("s", "sec", "secs")},
    **{start + end: (amount, base) for start, amount in _DECIMAL.items() for end, base in _PREFIXED.items()},
    **{f"{start}iB": (1024 ** (power + 1), "B") for power, start in enumerate("KMGT")},
    **dict.fromkeys(["byte", "bytes"], (1, "B")),
    **{start + end: (amount / 8, "B") for start, amount in _DECIMAL.items() for end in ("bit", "bits")},
    **{word: (amount, "") for word, amount in _MULTIPLES.items()},
    "fps": (1, "frames/s"),
    "percent": (0.01, ""),
    "ppm": (1e-6, ""),
    **dict.fromkeys(["×", "x", "1", ""], (1, "")),
    "min": (60, "s"),
    "h": (3600, "s"),
    "%": (0.01, ""),
}
_WORD = re.compile(rf"(?:({'|'.join(filter(None, _MULTIPLES))}) )?([^\W\d][\w -]*)")
_QUANTITY = re.compile(r"\s*([-+−]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)\.?\d*(?:[eE][-+]?\d+)?)\s*(.*?)\s*", re.S)
# Not a label, as in `0.2 min=3`.
_PRINTED = re.compile(r"[ \t]?[(\[]?(%|×|(?:[^\W\d]+)?(?:(?: ?/ ?| per )[^\W\d]+)*)(?![\w/]|\s?[=:])")

# For each base unit: the units in which it is shown, each with the least number for which it is.
_LADDERS: dict[str, dict[str, float]] = {
    "s": {"s": 0.995, "ms": 1e-4, "µs": 0.995e-6, "ns": 0},
    "B": {"GiB": 2**30, "MiB": 2**20, "KiB": 2**10, "B": 0},
    "B/s": {"TB/s": 1e12, "GB/s": 1e9, "MB/s": 1e6, "kB/s": 1e3, "B/s": 0},
    "FLOP/s": {"TFLOPS": 1e12, "GFLOPS": 1e9, "MFLOPS": 1e6, "kFLOPS": 1e3, "FLOPS": 0},
}


@lru_cache(maxsize=1024)
def parse_unit(typed: str) -> Unit:
    """Any word that is not known here is a base unit of its own."""
    top, *bottoms = re.split(r"\s*/\s*|(?:^|\s+)per\s+", typed.strip())
    amount, powers = 1.0, Counter[str]()
    for word, sign in [*((word, 1) for word in top.split("*")), *((word, -1) for word in bottoms)]:
        if word in _KNOWN and (word or sign > 0):
            factor, base = _KNOWN[word]
        elif match := _WORD.fullmatch(word):
            factor, base = _MULTIPLES[match[1] or ""], match[2]
        else:
            raise BookError(f"`{typed}` is no unit; write one such as `ms`, `MB`, `GB/s`, `%` or `cycles`")
        amount *= factor**sign
        powers.update({name: sign * power for name, power in _powers(base).items()})
    return Unit(typed.strip(), amount, _spelt(powers))


def parse_quantity(typed: str) -> tuple[float, Unit]:
    """The number and the unit of a text such as `100 ms`."""
    match = _QUANTITY.fullmatch(typed)
    assert match
    try:
        return float(match[1].replace(",", "").replace("−", "-")), parse_unit(match[2])
    except (ValueError, BookError) as error:
        raise BookError(f'`{typed}` is not a number with a unit, such as "100 ms" or "1.5 GB/s"') from error


def printed_unit(text: str) -> Unit | None:
    """The one that starts a text. Of words that are not known here, only a rate counts."""
    word = match[1] if (match := _PRINTED.match(text)) else ""
    top, *bottoms = re.split(r" ?/ ?| per ", word)
    is_unit = top in _KNOWN and top not in _MULTIPLES
    if is_unit and not all(part in _KNOWN or " " not in word for part in bottoms) and " per " not in word:
        word = top  # the slash stands between two results
    return parse_unit(word) if is_unit or any(part in _KNOWN for part in bottoms) else None


def multiplied(one: str, other: str, sign: int = 1) -> str:
    """Of two base units; with a `sign` of -1, their quotient."""
    powers = _powers(one)
    powers.update({name: sign * power for name, power in _powers(other).items()})
    return _spelt(powers)


def is_rate(base: str) -> bool:
    """So much in a second, or in a cycle."""
    powers = _powers(base)
    return powers["s"] < 0 or (powers["cycles"] < 0 and powers["s"] == 0)


def is_count(base: str) -> bool:
    return not _powers(base).keys() & {"s", "B"}


def is_unit_of(unit: Unit, base: str, *, is_divided: bool = False) -> bool:
    """A word of the author's may name what the figure only counts, as `rows/s` does for `1/s`.

    To name a divisor, or to call a count bytes, the author must have divided by a number or divided one.
    """
    for word, power in _powers(multiplied(unit.base, base, -1)).items():
        is_quotient = is_divided and "/" in unit.base
        if word == "s" or word in _powers(base) or ((word == "B" or power < 0) and not is_quotient):
            return False
        is_near_a_unit = word not in _KNOWN and word.lower() in map(str.lower, _KNOWN)
        if is_near_a_unit or (word not in _KNOWN and re.match(r"[A-Z]|k[^aeiouny]", word)):
            raise BookError(
                f"`{word}` looks like a unit with a prefix, but is none that is known; "
                f"write a multiple as in `million rows`"
            )
    return True


def kind_of(base: str) -> str:
    """For messages."""
    return {"s": "a time", "B": "a size", "": "a plain number"}.get(base, f"a figure in {base}")


def unit_for(amount: float, base: str, shown_in: str = "") -> Unit:
    """The unit that suits a number. No time at all is shown in milliseconds."""
    if shown_in and base not in _LADDERS:
        return replace(parse_unit(shown_in), base=base)
    top, slash, bottom = (base, "", "") if base in _LADDERS else base.partition("/")
    ladder = _LADDERS.get(top, {"" if top == "1" else top: 0})
    name = next(name for name, least in ladder.items() if (abs(amount) or 1e-3) >= least)
    return Unit(name + slash + bottom, parse_unit(name).amount, base)


def _powers(base: str) -> Counter[str]:
    top, *bottoms = base.split("/")
    powers = Counter(word for word in top.split("*") if word not in ("", "1"))
    powers.subtract(bottoms)
    return powers


def _spelt(powers: Counter[str]) -> str:
    top, bottoms = "*".join(sorted(powers.elements())), sorted((-powers).elements())
    return "/".join([top or "1", *bottoms]) if bottoms else top
