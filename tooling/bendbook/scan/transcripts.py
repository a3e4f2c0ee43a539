"""Reading a transcript, and refusing what makes no sense for one."""

from bendbook.model.examples import RUN_KEYS, THREADS, Table
from bendbook.model.problems import BookError
from bendbook.scan.code_dir import CodeDir
from bendbook.store.schema import FieldError
from bendbook.text.plain import split_lines
from bendbook.text.sessions import PROMPTS, Step, steps_of

_OF_PROGRAMS = (
    *RUN_KEYS,
    "checksum",
    "tolerance",
    "metrics",
    "fails",
    "run",
    "wrap",
    "replace",
    "sweep",
    "args",
    "floor",
    "threads",
    "lanes",
)


def steps_in(source: str, kind: str, table: Table, code: CodeDir) -> tuple[Step, ...]:
    for key in table.given(_OF_PROGRAMS):
        raise FieldError(key, f"a transcript holds its own commands and output, so it has no `{key}`")
    lines = split_lines(code.text(source))
    steps = steps_of(lines, kind)
    if table.skip:
        return tuple(steps) or (Step("", 0, range(1, len(lines))),)
    for row, line in enumerate(lines[: steps[0].row if steps else None]):
        if line.strip() and not line.startswith("#"):
            raise BookError(
                f"a transcript starts with a command, after `{PROMPTS[kind]} `", code.place(source, row + 1)
            )
    if not steps:
        raise BookError(
            f"this transcript has no command; write each after `{PROMPTS[kind]} `", code.place(source, 1)
        )
    for step in (step for step in steps if not step.is_whole):
        advice = (
            "close its quotation, block or here-document"
            if kind == "console"
            else "start each further line with `... `"
        )
        raise BookError(f"this command never ends; {advice}", code.place(source, step.row + 1))
    if any(THREADS in str(value) for value in table.env.values()):
        raise FieldError("env", f"a transcript runs once, so it has no `{THREADS}`")
    return tuple(steps)
