"""Bend: upstream's compiler and bendlet, which share a command line."""
