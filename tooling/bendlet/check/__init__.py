"""Stage 3: check types, uses and termination, and give each def a typed body."""
