"""Python's prompt for a transcript: python -c THIS COMMANDS DIVIDER. It runs under the book's Python."""

import json
import os
import sys
import traceback


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:  # noqa: PTH123 (it imports as little as it can)
        commands = json.load(file)
    divider, terminal = (sys.argv[2] % 0).encode(), os.dup(1)
    sys.argv = [""]
    module = sys.modules["__main__"] = type(sys)("__main__")
    flags = 0
    for number, command in enumerate(commands):
        if number:
            for stream in (sys.__stdout__, sys.__stderr__):
                if stream and not stream.closed:
                    stream.flush()
            os.write(terminal, divider)
        if all(not line.strip() or line.lstrip().startswith("#") for line in command.split("\n")):
            continue
        try:
            code = compile(command + "\n", "<stdin>", "single", flags, dont_inherit=True)
            flags |= code.co_flags & __import__("__future__").annotations.compiler_flag
            exec(code, vars(module))
        except (Exception, KeyboardInterrupt) as error:
            traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)


main()
