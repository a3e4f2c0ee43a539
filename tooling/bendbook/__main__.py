"""`python -m bendbook`."""

from bendbook.cli import main

main(prog_name="bendbook")
