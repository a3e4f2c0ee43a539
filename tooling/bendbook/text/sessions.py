"""A transcript as steps: each a command of a shell or of Python, and the rows that hold its output."""

import codeop
import re
import warnings
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bendbook.text.transcripts import end_of_command, is_command

PROMPTS = {"console": "$", "pycon": ">>>"}
_NEAR_MISS = re.compile(r"\s*(?:\([^)]*\) *)?(?:\S+@\S+)?(?:\$ *[A-Za-z./]|% [A-Za-z./]|>>>|\.\.\. +\S|# )")


class Step(Struct, frozen=True):
    command: str
    row: int  # of the prompt, from 0
    output: range  # up to the next command
    is_whole: bool = True

    @property
    def headline(self) -> str:
        return self.command.partition("\n")[0]


def is_prompt(line: str, kind: str) -> bool:
    return is_command(line) if kind == "console" else line.startswith(">>> ") or line.rstrip() == ">>>"


def steps_of(lines: Sequence[str], kind: str) -> list[Step]:
    commands, row = list[Step](), 0
    while row < len(lines):
        if is_prompt(lines[row], kind):
            commands.append(step := (_shell_command if kind == "console" else _python_command)(lines, row))
            row = step.output.start
        else:
            row += 1
    starts = [step.row for step in commands[1:]] + [len(lines)]
    return [
        replace(step, output=range(step.output.start, after))
        for step, after in zip(commands, starts, strict=False)
    ]


def looks_typed(line: str) -> bool:
    """Whether a line that is no command may have been meant as one, or as a note."""
    return bool(_NEAR_MISS.match(line))


def _shell_command(lines: Sequence[str], row: int) -> Step:
    end = end_of_command(lines, row)
    later = lines[row + 1 : end or row + 1]
    if all(line.startswith("> ") or line == ">" for line in later):  # the shell's second prompt
        later = [line[2:] for line in later]
    return Step(
        "\n".join([lines[row][1:].lstrip(" "), *later]), row, range(end or row + 1, 0), end is not None
    )


def _python_command(lines: Sequence[str], row: int) -> Step:
    """A bare `...` ends a statement that is still open. After any other, it stands for output."""
    command, end = lines[row][4:], row + 1
    while end < len(lines) and (lines[end].startswith("... ") or lines[end] == "..."):
        if not lines[end][4:].strip() and _is_whole(command):
            break
        command, end = f"{command}\n{lines[end][4:]}", end + 1
    return Step(command, row, range(end, 0), _is_whole(command + "\n"))


def _is_whole(command: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            return codeop.compile_command(command) is not None
        except (SyntaxError, ValueError, OverflowError, MemoryError, RecursionError):
            return True
