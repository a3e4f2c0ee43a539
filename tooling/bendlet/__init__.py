"""A compiler for the computational part of Bend 2.

The stages, in order, are the packages `parse`, `resolve`, `check`, `lower` and `emit`; `cli` runs them.
"""

VERSION = "0.2.0"
