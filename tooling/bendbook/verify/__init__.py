"""Stage 4: hold what was found against what the book says."""
