# mypy: allow-untyped-calls
"""A Pygments lexer for Bend 2, registered for fences marked `bend`."""

from typing import Any, ClassVar

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

_NAME = r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*"
_WHOLE_WORD = r"(?!\w|\.[A-Za-z_])"
_ESCAPE = r"\\(?:u\{[0-9a-fA-F]+\}|.)"


class BendLexer(RegexLexer):
    name = "Bend"
    aliases: ClassVar[list[str]] = ["bend", "bend2"]
    filenames: ClassVar[list[str]] = ["*.bend"]

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"\s+", Whitespace),
            (r"#\|.*", Comment.Special),
            (r"#.*", Comment.Single),
            (r"@unsafe\b", Name.Decorator),
            (r'(import)([ \t]+)([^\s"#]+)', bygroups(Keyword.Namespace, Whitespace, Name.Namespace)),
            (rf"(def|law)([ \t]+)({_NAME}\??)", bygroups(Keyword, Whitespace, Name.Function)),
            (rf"(type)([ \t]+)({_NAME})", bygroups(Keyword, Whitespace, Name.Class)),
            (words("match case do return for exs where is import as".split(), suffix=_WHOLE_WORD), Keyword),  # noqa: SIM905
            (words(("Type", "Data", "Kind", "Quant"), suffix=_WHOLE_WORD), Keyword.Type),
            (r"\d+\.\d+(?:e[+-]?\d+)?", Number.Float),
            (r"\d+n?|&[012]\b", Number.Integer),
            (rf"'(?:{_ESCAPE}|[^'\\])'", String.Char),
            (r'"', String.Double, "string"),
            (rf"({_NAME})(!)(?=\()", bygroups(Name.Function, Keyword.Pseudo)),
            (rf"{_NAME}(?=\{{)", Name.Constant),
            (rf"{_NAME}(?=\()", Name.Function),
            (rf"(?=[A-Z]){_NAME}", Name.Class),
            (_NAME, Name),
            (r"\.[&|^]\.|[-+*/%<>=&|~!?@\\]", Operator),
            (r"[()\[\]{},:;^.]", Punctuation),
            (r".", Text),
        ],
        "string": [
            (_ESCAPE, String.Escape),
            (r'[^"\\]+|\\', String.Double),
            (r'"', String.Double, "#pop"),
        ],
    }
