"""Builds books whose examples are compiled, run, timed and checked."""
