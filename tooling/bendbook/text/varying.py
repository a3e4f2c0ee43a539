"""Output that differs from run to run: what needs no setting, and which setting would do for the rest."""

import re
from collections.abc import Iterable

_THREAD_NUMBER = re.compile(r"^(thread '.*') \(\d+\)(?= panicked| has overflowed)", re.M)
_WAITING = re.compile(r"^ +Blocking waiting for file lock on .*\n", re.M)
# What Cargo says of its own times and folders.
_OF_CARGO = re.compile(
    r"^( +Finished .* in |test result: .* finished in |all doctests ran in )\d.*s$"
    r"|^( +(?:Compiling|Checking|Documenting) \S+ v\S+ )\(.*\)$"
    r"|^( +Running .*/deps/\w+-)[0-9a-f]{16}\)$"
)
_KINDS = {  # with no backslash, which a comment and a manifest read differently
    r"0x[0-9a-fA-F]+": "0x…",
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": "UUID",
    r"[0-9]{2}:[0-9]{2}:[0-9.]+": "HH:MM:SS",
    r"/tmp/[A-Za-z0-9_.]+": "/tmp/…",
}
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def without_rusts_noise(text: str) -> str:
    """Less the number of a thread that panics, and what Cargo says while another Cargo is at work."""
    return _WAITING.sub("", _THREAD_NUMBER.sub(r"\1", text))


def comparable(line: str) -> str:
    """What counts of a line in a transcript."""
    return _OF_CARGO.sub(lambda match: "".join(match.groups("")), without_rusts_noise(line))


def has_cargos_details(lines: Iterable[str]) -> bool:
    return any(map(_OF_CARGO.match, lines))


def proposal(one: str, other: str, *, in_comment: bool) -> str:
    """The key of the manifest that would make two outputs count as the same, or else nothing."""
    if sorted(one.split("\n")) == sorted(other.split("\n")):
        return "unordered = true"
    filters: dict[str, str] = {}
    for pattern, stand_in in _KINDS.items():
        if re.findall(f"({pattern})", one) != re.findall(f"({pattern})", other):
            filters[pattern] = stand_in
            one, other = (re.sub(pattern, stand_in, text) for text in (one, other))
    if _NUMBER.split(one) != _NUMBER.split(other):
        return ""
    for ours, theirs in zip(_NUMBER.finditer(one), _NUMBER.finditer(other), strict=True):
        if ours[0] != theirs[0]:  # the word beside it tells it from the numbers that count
            before = re.search(r"(?:[A-Za-z_]+[ =:]{0,2})?\Z", one[max(0, ours.start() - 30) : ours.start()])
            after = re.match(r"(?: ?[A-Za-z%]+)?", one[ours.end() :])
            assert before and after
            start, end = before[0], "" if before[0] else after[0]
            if not start and not end and ours[0] not in one.split("\n"):
                return ""
            filters[f"{start}[0-9.]+{end}" if start or end else "^[0-9.]+$"] = f"{start}…{end}"
    pairs = (f"'{pattern}'{':' if in_comment else ' ='} \"{new}\"" for pattern, new in filters.items())
    return f"filters = {{ {', '.join(pairs)} }}"
