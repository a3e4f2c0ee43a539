"""A module for each thing that is compared. Nothing here reads a file or runs anything."""
