"""Output as a terminal would leave it, once progress bars have been drawn over each other."""

import re

from bendbook.text.plain import TERMINAL_CODE, printable

_MOVE = re.compile(r"\r(?!\n)|\x08|\x1b\[[0-9]{0,4}[AFGK]")
_TOKEN = re.compile(f"(\r|\n|{_MOVE.pattern})")


def on_screen(data: bytes) -> str:
    """Carriage returns, backspaces, and the codes that erase a line or go up, take effect."""
    text = data.decode(errors="surrogateescape")
    if not _MOVE.search(text):
        return printable(data)
    screen = _Screen()
    for index, piece in enumerate(_TOKEN.split(text)):
        if index % 2:
            screen.move(piece)
        elif piece:
            screen.write(TERMINAL_CODE.sub("", piece))
    return printable("\n".join(map("".join, screen.lines)).encode(errors="surrogateescape"))


class _Screen:
    def __init__(self) -> None:
        self.lines: list[list[str]] = [[]]
        self.row = self.column = 0

    def write(self, text: str) -> None:
        line = self.lines[self.row]
        line += " " * (self.column - len(line))
        line[self.column : self.column + len(text)] = text
        self.column += len(text)

    def move(self, code: str) -> None:
        number = int(code[2:-1] or 0)
        match code[-1]:
            case "\n":
                self.row, self.column = self.row + 1, 0
                if self.row == len(self.lines):
                    self.lines.append([])
            case "\r":
                self.column = 0
            case "\b":
                self.column = max(0, self.column - 1)
            case "G":
                self.column = max(0, number - 1)
            case "A" | "F":
                self.row = max(0, self.row - (number or 1))
                self.column = self.column if code.endswith("A") else 0
            case "K" if number == 1:
                line = self.lines[self.row]
                line[: self.column + 1] = " " * min(len(line), self.column + 1)
            case "K":
                del self.lines[self.row][0 if number else self.column :]
