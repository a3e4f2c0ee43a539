"""The names that C++ and Rust give their functions in assembly."""

import re

_OF_A_TRAIT = re.compile(r"_\$LT\$(?:\w+\.\.)*(\w+).*")  # `<m::Shelf as m::Count>` is `Shelf`


def demangled(label: str) -> list[str]:
    """C++ and Rust write each part of a name after its length."""
    if not (start := re.match(r"_Z(N[A-Z]*|L?)(?=\d)|_R", label)):
        return [label]
    path, rest = [], re.sub(r"Cs\w*?_|B\w{0,3}_", "", label[2:]) if start[0] == "_R" else label[start.end() :]
    while length := (re.search if start[0] == "_R" else re.match)(r"\d+", rest):
        end = length.end() + int(length[0])
        path.append(rest[length.end() : end])
        rest = "" if start[1] in ("", "L") else rest[end:].removeprefix("L")
    path = [_OF_A_TRAIT.sub(r"\1", part) for part in path]
    return [part for part in path if not re.fullmatch(r"h[0-9a-f]{16}", part)] or [label]


def with_plain_names(text: str) -> str:
    return re.sub(r"\b_[ZR][\w$.]+", lambda match: f"{match[0]} {'::'.join(demangled(match[0]))}", text)
