"""`python -m bendbook`."""

from bendbook.hosts.cli import main

main(prog_name="bendbook")
