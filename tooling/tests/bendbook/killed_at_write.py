"""Runs `bendbook ARGS…`, and kills it at its Nth change to the book: killed_at_write.py N ARGS…

Opening a file for writing counts twice, before and after, so that one written in place is left empty.
"""

import os
import signal
import sys

from bendbook.hosts.cli import main

left = int(sys.argv.pop(1))
root = os.getcwd()  # noqa: PTH109


def tick(before_dying=lambda: None):
    global left
    left -= 1
    if left == 0:
        before_dying()
        os.kill(os.getpid(), signal.SIGKILL)


def watch(event, args):
    if event in ("open", "os.rename") and str(args[0]).startswith(root):
        if event == "os.rename":
            tick()
        elif args[2] & (os.O_WRONLY | os.O_RDWR):
            tick()
            tick(lambda: os.open(args[0], args[2]))


sys.addaudithook(watch)
main()
