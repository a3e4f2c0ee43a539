"""The vocabulary: frozen records and pure functions on them. Nothing here reads a file or runs anything."""
