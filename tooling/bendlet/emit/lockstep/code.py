"""The statements of one lockstep function: regions under masks, and the joins after them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from bendlet.emit.lockstep.words import Row, Word, on_halves

Lines = list["str | Lines"]  # an inner list can be filled in later


def flattened(lines: Lines, depth: int = 0) -> Iterator[str]:
    pending = [iter(lines)]
    while pending:
        if (line := next(pending[-1], None)) is None:
            pending.pop()
        elif isinstance(line, str):
            depth -= line.startswith("}")
            yield "    " * min(depth, 12) + line
            depth += line.endswith("{")
        else:
            pending.append(iter(line))


@dataclass
class Region:
    """Statements that run together, under one mask.

    It `needs_a_lane` if it must not run under an empty mask: it makes a call, or a scalar may overflow.
    """

    mask: str
    numbers: Iterator[int] = field(default_factory=itertools.count)
    lines: Lines = field(default_factory=list)
    cost: int = 0  # its own operations
    inner_cost: int = 0
    needs_a_lane: bool = False

    def inner(self, mask: str) -> "Region":
        return Region(mask, self.numbers)

    def name(self, prefix: str = "w") -> str:
        return f"{prefix}{next(self.numbers)}"

    def set(self, expression: str, is_nat: bool = False, varies: bool = True, mask: str = "") -> Word:
        """An expression with `@` in it is worked out for each half."""
        word = Word(self.name(), is_nat, varies, mask)
        expression = on_halves(expression) if "@" in expression else expression
        self.lines.append(f"{word.type} {word.text} = {expression};")
        return word

    def counted(self) -> Lines:
        return [[f"COUNT({self.mask}, {self.cost});"] * bool(self.cost), self.lines]

    def absorb(self, header: str, other: "Region") -> None:
        self.lines += [f"{header} {{".lstrip(), other.counted(), "}"]
        self.inner_cost += other.cost + other.inner_cost
        self.needs_a_lane |= other.needs_a_lane


@dataclass
class Join:
    """Variables that several paths give values to. Lanes that took different paths are merged by selects."""

    sites: list[tuple[Lines, Row, str]] = field(default_factory=list)

    def arrive(self, region: Region, row: Row) -> Lines:
        self.sites.append(([], row, region.mask))
        region.lines.append(self.sites[-1][0])
        return self.sites[-1][0]

    def varies(self, place: int, diverged: bool) -> bool:
        words = {row[place].text: row[place] for _, row, _ in self.sites}
        return any(word.varies for word in words.values()) or (diverged and len(words) > 1)

    def fill(self, targets: Row, selecting: bool) -> None:
        for lines, row, mask in self.sites:
            for target, word in zip(targets, row, strict=True):
                value = word.vector if target.varies else word.text
                if target.varies and selecting:
                    picked = f"pick{'_nat' * target.is_nat}({mask}.@, {word.half}, {target.half})"
                    value = f"({target.type}){on_halves(picked)}"
                lines.append(f"{target.text} = {value};")
