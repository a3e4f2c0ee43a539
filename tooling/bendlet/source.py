"""Source files, and positions in them."""

from dataclasses import dataclass

from bendlet.records import node

EXCERPT_WIDTH = 200


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    path: str
    text: str
    is_base: bool = False


@node
class Span:
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def excerpt(self) -> list[str]:
        """The span's first line with carets under it, between the lines on either side."""
        lines = self.source.text.split("\n")
        here, offset = self.line, self.column - 1
        last = min(len(lines), here + 1)
        gutter = len(str(last))
        skipped = max(0, offset - EXCERPT_WIDTH // 2) if offset >= EXCERPT_WIDTH else 0
        shown = []
        for number in range(max(1, here - 1), last + 1):
            text = lines[number - 1].rstrip("\r")[skipped : skipped + EXCERPT_WIDTH]
            shown.append(f"{number:>{gutter}}{'>' if number == here else ' '}| {text}".rstrip())
            if number == here:
                before = text[: offset - skipped]
                underlined = text[len(before) :][: self.end - self.start].rstrip()
                padding = "".join("\t" if character == "\t" else " " for character in before)
                shown.append(f"{'':>{gutter}} | {padding}{'^' * max(1, len(underlined))}")
        return shown
