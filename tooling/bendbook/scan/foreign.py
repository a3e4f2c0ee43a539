"""Telling our braces from those of another tool that reads the same chapters."""

import re
from difflib import get_close_matches

from bendbook.directives.registry import DIRECTIVES

NEAR = 0.8  # how alike a name and a directive's must be: `qoute` and `timing` are, `timestamp` is not

_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_CALLED = re.compile(r"""(?<![\w.|])(?<!\| )(\w+)\s*\(|^\s*(\w+)\s+["\u201c]""")
_RAW = re.compile(r"\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}", re.S)
_OWN_MACRO = re.compile(r"\{%[-+]?\s*macro\s+(\w+)")


class Foreign:
    def __init__(self, text: str, defined: frozenset[str]) -> None:
        self._defined = defined | set(_OWN_MACRO.findall(text))
        self._raw = [range(*match.span()) for match in _RAW.finditer(text)]

    def shows_as_it_is(self, offset: int) -> bool:
        return any(offset in block for block in self._raw)

    def owns(self, expression: str) -> bool:
        """All but a call of a directive, or of a near miss of one that the other tool does not define."""
        names = (match[1] or match[2] for match in _CALLED.finditer(_STRING.sub('""', expression)))
        unknown = (name.lower() for name in names if name not in self._defined)
        return not any(get_close_matches(name, DIRECTIVES, n=1, cutoff=NEAR) for name in unknown)
