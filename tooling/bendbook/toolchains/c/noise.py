"""What is not code in a C source: its comments and literals."""

import re

LITERALS = rb""""(?:\\.|[^"\\])*"|'(?:\\[^'\n]*.|[^'\\\n])'"""
NOISE = re.compile(rb"//[^\n]*|/\*.*?\*/|" + LITERALS, re.S)
