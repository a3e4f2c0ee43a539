"""Rounds, and the figures that come of them. Nothing here reads a clock or starts a process."""
