"""The value that every run of an example must give."""

import hashlib
import math
import re
from collections.abc import Iterable

from msgspec import Struct

from bendbook.model.metrics import without_metric
from bendbook.text.plain import diff, printable

MAX_PLAIN_CHARS = 64
MAX_STORED_OUTPUT = 64 * 2**10

_DIGEST = re.compile(r"sha256:[0-9a-f]{12}")
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")


class Value(Struct, frozen=True, omit_defaults=True):
    """A checksum and, where that is a digest of at most `MAX_STORED_OUTPUT`, the output behind it."""

    checksum: str
    output: str | None = None

    @property
    def is_digest(self) -> bool:
        return bool(_DIGEST.fullmatch(self.checksum))

    @property
    def text(self) -> str | None:
        return self.output if self.is_digest else self.checksum

    def __str__(self) -> str:
        return self.checksum or "no output"


def value_of(stdout: bytes, *, unordered: bool = False) -> Value:
    data = stdout.rstrip()
    if unordered:
        data = b"\n".join(sorted(line.rstrip() for line in data.split(b"\n")))
    text = printable(data)
    if len(text) <= MAX_PLAIN_CHARS and "\n" not in text and text.encode() == data:
        return Value(text)
    return Value(digest_of(data), text if len(data) <= MAX_STORED_OUTPUT else None)


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()[:12]


def checked_part(stdout: bytes, pattern: str | None, metrics: Iterable[str]) -> bytes | None:
    """What counts towards the checksum, or None where the author's pattern matches nothing."""
    text = stdout.decode(errors="surrogateescape")
    if pattern is None:
        for metric in metrics:
            text = without_metric(text, metric)
    else:
        matches = list(re.finditer(pattern, text, re.MULTILINE))
        if not matches:
            return None
        text = "\n".join(" ".join(match.groups("")) if match.groups() else match[0] for match in matches)
    return text.encode(errors="surrogateescape")


def value_of_lines(lines: Iterable[str]) -> Value:
    """Text of any length, which messages show as a diff."""
    text = "\n".join(lines)
    return Value(digest_of(text.encode()), text)


def difference(expected: Value | None, found: Value | None) -> str:
    """All that two checksums do not show by themselves."""
    if found is None or expected == found:
        return ""
    if expected is None or expected.text is None:
        return found.output or ""
    if _differ_in_line_ends(expected, found):
        return "(they differ only in their line ends)"
    if found.text is None or not (expected.is_digest or found.is_digest):
        return ""
    return (
        diff(expected.text, found.text) or "(they differ in invisible bytes only: colour codes, or line ends)"
    )


def _differ_in_line_ends(one: Value, other: Value) -> bool:
    for text in filter(None, (one.text, other.text)):
        lines = re.split(r"\n|\\x0d", text)
        variants = {value_of(end.join(lines).encode()).checksum for end in ("\n", "\r\n", "\r")}
        if {one.checksum, other.checksum} <= variants:
            return True
    return False


def agree(expected: Value, found: Value, tolerance: float | None) -> bool:
    """Equal, or, with a tolerance, the same words with every number within it."""
    if expected.checksum == found.checksum:
        return True
    if tolerance is None or expected.text is None or found.text is None:
        return False
    ours, theirs = _NUMBER.split(expected.text), _NUMBER.split(found.text)
    if ours[::2] != theirs[::2]:
        return False
    pairs = zip(ours[1::2], theirs[1::2], strict=True)
    return all(a == b or _close(float(a), float(b), tolerance) for a, b in pairs)


def _close(a: float, b: float, tolerance: float) -> bool:
    return math.isfinite(a) and math.isclose(a, b, rel_tol=tolerance)
