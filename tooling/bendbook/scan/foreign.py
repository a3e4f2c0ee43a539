"""Telling our braces and comments, and near misses of them, from those of other tools and from notes."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from bendbook.directives.registry import DIRECTIVES, TIES

NEAR = 0.8  # how alike a name and a directive's must be: `qoute` and `timing` are, `timestamp` is not
NEAR_OUR_NAME = 0.66  # `bend` is, `notebook` is not

_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_CALLED = re.compile(r"""(?<![\w.|])(?<!\| )(\w+)\s*\(|^\s*(\w+)\s+["\u201c]""")
_OWN_MACRO = re.compile(r"\{%[-+]?\s*macro\s+(\w+)")
_NAME_AND_CALL = re.compile(r"""\W*(\w+(?:\Wbook)?)[\W_]+(\w+)[\s:=]*([(\[{"'\u201c\u2018\uff08]*)""", re.I)
_TIE = "|".join(TIES)
_NAME_AND_TIE = re.compile(rf"\W*(\w+)\s*(?::\s*(?:{_TIE})\b|\s(?:{_TIE})\s+\S+\.\w+\W*$)", re.I)


def calls_a_directive(expression: str, chapter: str, defined: frozenset[str] | None) -> bool:
    """Or a near miss of one. `defined` are the names of another tool that reads braces."""
    names = {match[1] or match[2] for match in _CALLED.finditer(_STRING.sub('""', expression))}
    unknown = names.difference(defined or (), _OWN_MACRO.findall(chapter))
    return any(_is_near(name, DIRECTIVES) for name in unknown)


def is_meant_to_tie(comment: str) -> bool:
    """It starts with our name and a call, however they are spelt. `bendbook: a note` does not."""
    if (match := _NAME_AND_TIE.match(comment)) and _is_near(match[1], ["bendbook"]):
        return True
    match = _NAME_AND_CALL.match(comment)
    if not match or not match[3] or not _is_near(match[1], ["bendbook"], NEAR_OUR_NAME):
        return False
    return _is_near(match[2], [*TIES, *DIRECTIVES]) or match[3].startswith(('("', "('"))


def _is_near(name: str, known: Iterable[str], cutoff: float = NEAR) -> bool:
    return bool(get_close_matches(name.lower(), known, n=1, cutoff=cutoff))
