"""The entry point of the Pygments lexer for Bend."""

from bendbook.toolchains.bend.lexer import BendLexer

__all__ = ["BendLexer"]
