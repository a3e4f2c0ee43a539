"""Files as people save them, and output as programs print it."""

import codecs
import re

MAX_DETAIL_LINES = 40

TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z0-9])")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def normalise(data: bytes) -> bytes:
    """Drop a byte-order mark and make every line end a line feed."""
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def split_lines(text: str) -> list[str]:
    """Lines as an editor counts them: `str.splitlines` would also break at form feeds and U+2028."""
    return text.removesuffix("\n").split("\n") if text else []


def printable(data: bytes) -> str:
    """Output for people: no colour codes, and `\\xNN` for what is not UTF-8 text."""
    text = TERMINAL_CODE.sub("", data.decode(errors="backslashreplace")).replace("\r\n", "\n")
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def abridge(text: str, lines: int = MAX_DETAIL_LINES) -> str:
    found = [line if len(line) <= 300 else line[:300] + "…" for line in split_lines(text.rstrip())]
    if len(found) > lines:
        found[lines:] = [f"… and {len(found) - lines} more lines"]
    return "\n".join(found)


def diff(old: str, new: str) -> str:
    from difflib import unified_diff

    lines = unified_diff(old.split("\n"), new.split("\n"), "before", "now", n=2, lineterm="")
    return "\n".join(lines)


def with_detail(headline: str, detail: str) -> str:
    return "\n".join([headline, *(f"  | {line}".rstrip() for line in split_lines(detail))])
