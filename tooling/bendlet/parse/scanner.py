"""A cursor over source text.

There is no token stream: what a character means in Bend depends on the spaces and columns around it.
The cursor always rests on something that is neither blank nor a comment.
"""

import re

from bendlet.errors import Rejected
from bendlet.parse.syntax import Name
from bendlet.source import Source, Span

KEYWORDS = frozenset(
    {"def", "type", "law", "match", "case", "do", "return", "for", "exs", "where", "is", "import"}
    | {"Type", "Data", "Kind", "Quant"}
)
BLANKS = re.compile(r"(?:[ \t\r\n]+|#[^\n]*)*")
WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_.]*")
DOTTED_WORDS = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*")
ENCODING_NOTES = {
    "\ufeff": "this is a byte order mark (BOM). Save the file as UTF-8 without one.",
    "\ufffd": "the bytes here are not UTF-8. Save the file as UTF-8.",
}


class Scanner:
    def __init__(self, source: Source, start: int = 0) -> None:
        self.source = source
        self.text = source.text
        self.position = start
        self.last_end = start
        self.move_to(start)

    def move_to(self, position: int) -> None:
        """Consume everything before `position`, and the blanks after it."""
        blanks = BLANKS.match(self.text, position)
        assert blanks
        self.last_end, self.position = position, blanks.end()

    def peek(self, ahead: int = 0) -> str:
        return self.text[self.position + ahead : self.position + ahead + 1]

    def at(self, symbol: str | tuple[str, ...]) -> bool:
        return self.text.startswith(symbol, self.position)

    def take(self, symbol: str) -> bool:
        found = self.text.startswith(symbol, self.position)
        if found:
            self.move_to(self.position + len(symbol))
        return found

    def expect(self, symbol: str) -> None:
        if not self.take(symbol):
            raise self.error(f"'{symbol}'")

    def word(self) -> str:
        """The name or keyword under the cursor, if there is one."""
        found = WORD.match(self.text, self.position)
        return found.group() if found else ""

    def take_word(self, word: str) -> bool:
        return self.word() == word and self.take(word)

    def name(self) -> Name:
        start, word = self.position, self.word()
        if not word:
            raise self.error("a name")
        self.take(word)
        span = self.span_from(start)
        if word in KEYWORDS:
            raise unexpected(span, f"a name (got the keyword '{word}')")
        if "." in word and not DOTTED_WORDS.fullmatch(word):
            raise unexpected(span, f"a name (words joined by dots, got '{word}')")
        return Name(span, word)

    @property
    def finished(self) -> bool:
        return self.position >= len(self.text)

    @property
    def touching(self) -> bool:
        """Nothing parts the cursor from what was last consumed."""
        return self.position == self.last_end

    @property
    def starts_line(self) -> bool:
        return self.text.find("\n", self.last_end, self.position) >= 0

    def column(self, position: int | None = None) -> int:
        position = self.position if position is None else position
        return position - self.text.rfind("\n", 0, position)

    def span_from(self, start: int) -> Span:
        return Span(self.source, start, self.last_end)

    def here(self, length: int = 0) -> Span:
        return Span(self.source, self.position, self.position + length)

    def error(self, expected: str, position: int | None = None) -> Rejected:
        position = self.position if position is None else position
        return unexpected(Span(self.source, position, position), expected)


def unexpected(span: Span, expected: str) -> Rejected:
    """A syntax error. It quotes the span, or the next character when the span is empty."""
    found = span.text or span.source.text[span.start : span.start + 1]
    observed = f"'{found}'" if found else "end of input"
    return Rejected(span, expected, observed, note=ENCODING_NOTES.get(found, ""))
