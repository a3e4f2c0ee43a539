"""Stage 3: compile and run jobs on this machine."""
