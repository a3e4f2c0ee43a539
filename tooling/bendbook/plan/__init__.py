"""Stage 2: work out which lines to show and which programs to run. Nothing here depends on the machine."""
