"""Stage 4: hold what was measured and stored against what the book says."""
