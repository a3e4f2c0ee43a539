"""What a download tells its reader: a README, and a script that runs the example and checks it."""

import shlex
import textwrap
from collections.abc import Collection, Iterable

from msgspec import Struct

from bendbook.model.checksums import Value, value_of
from bendbook.model.examples import MANIFEST, Table
from bendbook.render.wheel import wheel_name
from bendbook.text.words import listed

SCRATCH = "bendbook-run"

_PLAIN_CHECK = """\
printed=$({command}; echo ".$?")
printf %s "${{printed%.*}}"
status=${{printed##*.}} printed=${{printed%.*}}
printed=${{printed%"${{printed##*[![:space:]]}}"}}
if [ "$status" != {status} ] || [ "$printed" != "$expected" ]; then
  printf '\\nWRONG: the book expects exit status {status} and this output:\\n%s\\n' "$expected" >&2
  exit 1
fi"""

_EITHER_COMPILER = """\
# The book used {own}. If you have only the other compiler of Bend, that one is used.
PATH="$PATH:${{BEND_HOME:-$HOME/.bend}}/bin"
if ! command -v {own} >/dev/null; then
  command -v {other} >/dev/null || {{ echo "This needs bend or bendlet; see the README." >&2; exit 1; }}
  {own}() {{ {other} "$@"; }}
fi"""
_OTHER_COMPILER = {"bend": "bendlet", "bendlet": "bend"}
_NEEDS = {
    "bend": ["a compiler of Bend 2 (`bend` or `bendlet`)", "a C compiler (`cc`)"],
    "cuda": ["NVIDIA's CUDA toolkit, for `nvcc`", "an NVIDIA GPU with its driver"],
    "opencl": ["an OpenCL driver, with its headers and its library"],
    "console": ["`bash`", "the tools that the commands below name"],
    "pycon": ["`python3`"],
}
_FULL_CHECK = """\
{command} || true
# Only a part of the result counts, or more than the output does, so bendbook is the judge.
bendbook verify "$top" >&2"""


class Instructions(Struct, frozen=True):
    name: str
    table: Table
    expected: Value | None
    commands: list[str]
    files: Collection[str]  # the example's own
    variables: tuple[str, ...]  # of the environment, which it was given
    is_judged: bool  # only bendbook can check it, whatever its table says
    is_transcript: bool
    language: str
    tools: tuple[str, ...]  # the commands that build and start it

    def own_name(self, name: str) -> str:
        """For a file of ours, beside the example's."""
        return self.own_name(f"bendbook-{name}") if name in self.files else name

    @property
    def needs_wheel(self) -> bool:
        return self.language == "bend" or self._needs_judge

    def needs(self) -> str:
        """A list of all that the reader's machine must have."""
        known = _NEEDS.get(self.language, [])
        tools = [f"`{tool}`" for tool in self.tools if not any(f"`{tool}`" in each for each in known)]
        needs = ["Linux or macOS", *tools, *known]
        if self.needs_wheel:
            needs.append("Python 3.11 or later, for bendbook")
        return "You need:\n\n" + "".join(f"  - {each}\n" for each in needs)

    @property
    def _needs_judge(self) -> bool:
        """Unless the result is all of the output, and is known byte for byte."""
        table, expected = self.table, self.expected
        if self.is_judged or table.fails or table.outputs or isinstance(table.exit, str):
            return True
        if expected is None:
            return False
        is_known = (
            expected.text is not None and value_of(expected.text.encode()).checksum == expected.checksum
        )
        return not is_known or bool(
            table.given(["checksum", "metrics", "tolerance", "stderr", "filters", "unordered", "tests"])
        )

    def script(self) -> str:
        """It exits non-zero on a wrong result."""
        *building, command = self.commands
        lines = ["#!/bin/sh", "set -e", 'cd "$(dirname "$0")"', 'top=$PWD PATH="$PWD/.venv/bin:$PATH"']
        if self.is_transcript:
            return "\n".join([*lines, 'bendbook verify "$top"', ""])
        if self.language == "bend":
            lines.append(_EITHER_COMPILER.format(own=self.tools[0], other=_OTHER_COMPILER[self.tools[0]]))
        if self.table.inputs:
            tops = shlex.join(sorted({f"./{name.partition('/')[0]}" for name in self.files}))
            lines += [
                "# It may change its inputs, so it gets a copy.",
                f"rm -rf {SCRATCH}",
                f"mkdir {SCRATCH}",
            ]
            lines += [f"cp -R {tops} {SCRATCH}", f"cd {SCRATCH}"]
        if self.table.fails:
            lines.append(_FULL_CHECK.format(command=" && ".join(self.commands)))
        elif self._needs_judge:
            lines += [*building, _FULL_CHECK.format(command=command)]
        elif self.expected is None:
            lines += self.commands
        else:
            check = _PLAIN_CHECK.format(command=f"set +e; {command}", status=self.table.exit)
            lines += [*building, f"expected={shlex.quote(self.expected.text or '')}", check]
        return "\n".join([*lines, ""])

    def readme(self, site_url: str) -> str:
        by_hand, script = textwrap.indent("\n".join(self.commands), "    "), self.own_name("run.sh")
        if not self.needs_wheel:
            return f"""{self.name}

{self.needs()}
Here, run:

    sh {script}

It builds and runs the example, and fails on a wrong result.
{self._outcome()}

By hand, it is:

{by_hand}
"""
        wheel = f"bendbook/tool/{wheel_name()}"
        where = f"Fetch {site_url.rstrip('/')}/{wheel}" if site_url else f"Fetch {wheel} from the book's site"
        return f"""{self.name}

{self.needs()}The commands `bendbook` and `bendlet` come in one package, which the book carries.
{where},
and put it in this folder. Then, here:

    python3 -m venv .venv
    .venv/bin/pip install {wheel_name()}
    sh {script}
    .venv/bin/bendbook verify .

`{script}` builds and runs the example, and fails on a wrong result.
`verify` checks it on every lane that your machine has, and says what the others lack.
{self._outcome()}

By hand, with .venv/bin on your PATH, it is:

{by_hand}
"""

    def _outcome(self) -> str:
        table = self.table
        if table.fails:
            outcome = f"The compiler must reject it, saying: {'; '.join(table.refusals)}"
        elif self.is_transcript:
            outcome = f"Each command must print what stands below it in {table.source}."
        elif table.expect is None:
            outcome = "The book has no checksum for it."
        else:
            outcome = f"Expected checksum: {table.expect}"
            if str(table.expect).startswith("sha256:"):
                outcome += "\n(the start of the SHA-256 of its output, less trailing white space)"
            if table.given(["checksum", "metrics", "tolerance", "filters", "unordered", "continues"]):
                outcome += f"\n{MANIFEST} says which part of the output counts, and how closely."
        if table.exit:
            outcome += f"\nIt must end {'by' if isinstance(table.exit, str) else 'with status'} {table.exit}."
        if isinstance(table.outputs, dict):
            outcome += "".join(
                f"\nIt must write {name} ({digest})." for name, digest in table.outputs.items()
            )
        if table.inputs and not self.is_transcript:
            outcome += f"\nThe script works in a copy of the files, in {SCRATCH}/."
        if self.variables:
            outcome += f"\nThe book gave it these variables; set any that it needs: {listed(self.variables)}"
        return outcome


def sweep_readme(name: str, folders: Iterable[str], needs: str) -> str:
    points = "".join(f"    {folder}/\n" for folder in folders)
    words = "The book runs this example at several points. Each has a folder, with a README of its own:"
    return f"{name}\n\n{words}\n\n{points}\n{needs}"
