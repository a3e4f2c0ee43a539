"""Stage 3: compile and run jobs, and time comparisons in rounds."""
