"""What a download tells its reader: a README, and a script that runs the example and checks it."""

import shlex
import textwrap

from bendbook.model.checksums import Value, value_of
from bendbook.model.examples import MANIFEST, Table
from bendbook.render.wheel import wheel_name

SCRIPT = "run.sh"

_PLAIN_CHECK = """\
printed=$({command}; echo ".$?")
printf %s "${{printed%.*}}"
status=${{printed##*.}} printed=${{printed%.*}}
printed=${{printed%"${{printed##*[![:space:]]}}"}}
if [ "$status" != {status} ] || [ "$printed" != "$expected" ]; then
  printf '\\nWRONG: the book expects exit status {status} and this output:\\n%s\\n' "$expected" >&2
  exit 1
fi"""
_FULL_CHECK = """\
{command} || true
# Only a part of the result counts, or more than the output does, so bendbook is the judge.
bendbook verify . >&2"""


def script(table: Table, expected: Value | None, commands: list[str]) -> str:
    """It exits non-zero on a wrong result."""
    *building, command = commands
    lines = ["#!/bin/sh", "set -e", 'cd "$(dirname "$0")"', 'PATH="$PWD/.venv/bin:$PATH"']
    if table.fails:
        lines.append(_FULL_CHECK.format(command=" && ".join(commands)))
    elif expected is None and not table.outputs:
        lines += commands
    elif not _is_plain(table, expected):
        lines += [*building, _FULL_CHECK.format(command=command)]
    else:
        assert expected and expected.text is not None
        check = _PLAIN_CHECK.format(command=f"set +e; {command}", status=table.exit)
        lines += [*building, f"expected={shlex.quote(expected.text)}", check]
    return "\n".join([*lines, ""])


def _is_plain(table: Table, expected: Value | None) -> bool:
    """Whether the result is all of the output, and is known byte for byte."""
    if table.given(["checksum", "metrics", "tolerance", "outputs", "stderr"]) or expected is None:
        return False
    return expected.text is not None and value_of(expected.text.encode()).checksum == expected.checksum


def readme(name: str, table: Table, expected: Value | None, commands: list[str], site_url: str) -> str:
    by_hand = textwrap.indent("\n".join(commands), "    ")
    if not commands[0].startswith("bendlet ") and "bendbook verify" not in script(table, expected, commands):
        return f"""{name}

You need Linux or macOS, and the tools that the commands below name. Here, run:

    sh {SCRIPT}

It builds and runs the example, and fails on a wrong result.

{_outcome(table)}

By hand, it is:

{by_hand}
"""
    wheel = f"bendbook/tool/{wheel_name()}"
    where = f"Fetch {site_url.rstrip('/')}/{wheel}" if site_url else f"Fetch {wheel} from the book's site"
    return f"""{name}

You need Linux or macOS, Python 3.11 or later, and a C compiler (`cc`).
The commands `bendbook` and `bendlet` come in one package, which the book carries.
{where},
and put it in this folder. Then, here:

    python3 -m venv .venv
    .venv/bin/pip install {wheel_name()}
    sh {SCRIPT}
    .venv/bin/bendbook verify .

`{SCRIPT}` builds and runs the example, and fails on a wrong result.
`verify` checks it on every lane that your machine has, and says what the others lack.

{_outcome(table)}

By hand, with .venv/bin on your PATH, it is:

{by_hand}
"""


def _outcome(table: Table) -> str:
    if table.fails:
        outcome = f"The compiler must reject it, saying: {'; '.join(table.refusals)}"
    elif table.expect is None:
        outcome = "The book has no checksum for it."
    else:
        outcome = f"Expected checksum: {table.expect}"
        if str(table.expect).startswith("sha256:"):
            outcome += "\n(the start of the SHA-256 of its output, less trailing white space)"
        if table.checksum or table.metrics or table.tolerance:
            outcome += f"\n{MANIFEST} says which part of the output counts, and how closely."
    if table.exit:
        outcome += f"\nIt must exit with status {table.exit}."
    if isinstance(table.outputs, dict):
        outcome += "".join(f"\nIt must write {name} ({digest})." for name, digest in table.outputs.items())
    return outcome
