"""Stage 1: text to a syntax tree, by recursive descent."""
