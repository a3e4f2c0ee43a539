"""Stage 2: from a `Book` to the jobs and comparisons that answer it. Nothing here depends on the machine."""
