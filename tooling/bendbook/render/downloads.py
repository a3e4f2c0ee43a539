"""An example as an archive that a reader can build, run and check without the book."""

import json
import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import Any

import msgspec

from bendbook.model.addresses import download_uri, safe_name
from bendbook.model.examples import MANIFEST, THREADS, Case, Example, Table, point_label
from bendbook.model.jobs import Program
from bendbook.model.results import Result
from bendbook.model.settings import Options
from bendbook.model.verdict import Verdict
from bendbook.render.instructions import Instructions, sweep_readme
from bendbook.render.wheel import archive, own_wheel, wheel_name
from bendbook.timing.figures import figure_of

OPTIONS = "bendbook.toml"  # the options that the example needs, and the book's times
README = "README.txt"
WHOLE = "whole"
_DIVIDER_LINE = re.compile(rb"^.*(?:\x1f|\\x1f)bendbook .*\n", re.M)


def files(verdict: Verdict, site_url: str = "") -> dict[str, bytes]:
    """Each example that is published and, if one of them needs it, this tool."""
    found = {}
    for name in sorted(set(verdict.book.published.downloads.values())):
        folders = _folders(verdict.book.examples[name], verdict, site_url)
        found[download_uri(name)] = archive(folders, compress_from=2000)
        if any(path.endswith(README) and wheel_name().encode() in data for path, data in folders.items()):
            found[f"bendbook/tool/{wheel_name()}"] = own_wheel()
    return found


def _folders(example: Example, verdict: Verdict, site_url: str) -> dict[str, bytes]:
    """One folder, or one for each point of a sweep."""
    found: dict[str, bytes] = {}
    for case in example.cases:
        folder = "/".join(map(safe_name, filter(None, [example.name, point_label(case.point)])))
        files, instructions = _folder(example, case, verdict, site_url)
        found |= {f"{folder}/{name}": data for name, data in files.items()}
    if example.table.sweep:
        points = [safe_name(point_label(case.point)) for case in example.cases]
        readme = sweep_readme(example.name, points, instructions.needs())
        found[f"{safe_name(example.name)}/{README}"] = readme.encode()
    return found


def _toml(document: dict[str, Any]) -> bytes:
    import tomli_w

    return tomli_w.dumps(msgspec.to_builtins(document)).encode()


def _folder(
    example: Example, case: Case, verdict: Verdict, site_url: str
) -> tuple[dict[str, bytes], Instructions]:
    book, program, results = verdict.book, case.program, verdict.results.named(example.name)
    files, commands = program.inputs | program.files, _commands(example, case, results)
    tables = {example.name: _table(example, case, verdict)}
    is_in_pieces = bool(example.steps or example.table.continues)
    if is_in_pieces:
        chain = book.chain_of(example)
        tables = {each.name: _table_of_piece(each, verdict) for each in chain}
        if not example.steps:  # for a reader's own tools, all the pieces as one program
            whole = _DIVIDER_LINE.sub(b"", program.files[program.source])
            files |= {f"{WHOLE}/{name}": data for name, data in (files | {program.source: whole}).items()}
            commands = [f"cd {WHOLE}", *commands]
        files |= {
            name: book.sources[name].text.encode()
            for name in (program.source, *(each.source for each in chain))
        }
    variables = book.settings.options.env
    needs_judge = is_in_pieces or any(result.measurement.shortened for result in results)
    expected = verdict.expected(case.name) if example.runnable else None
    instructions = Instructions(
        case.name,
        tables[example.name],
        expected,
        commands,
        files,
        variables,
        needs_judge,
        bool(example.steps),
        program.tool.language,
        _tools(case, results),
    )
    own_files = {
        instructions.own_name(README): instructions.readme(site_url).encode(),
        instructions.own_name("run.sh"): instructions.script().encode(),
        MANIFEST: _toml(tables),
    }
    options = _options(program, book.settings.options) | {
        "env": variables,
        "times": _times(example, case, verdict),
    }
    if options := {key: value for key, value in options.items() if value}:
        own_files[OPTIONS] = _toml(options)
    return files | own_files, instructions


def _times(example: Example, case: Case, verdict: Verdict) -> list[dict[str, object]]:
    """The book's own, for a reader to compare."""
    names = dict.fromkeys([verdict.book.settings.options.machine, *verdict.results.origins])
    results = (result for name in names for result in verdict.results.named(example.name, name))
    return [
        {
            "lane": str(result.lane),
            "seconds": figure.value,
            "machine": f"{result.origin.machine}, {result.measurement.toolchain}",
        }
        for result in results
        if result.case == case.name
        and not result.marks
        and not result.origin.citation
        and (figure := figure_of(result.times))
    ]


def _by_hand(case: Case, results: Sequence[Result]) -> list[list[str]]:
    """With the compiler that the book used."""
    compiler = next(filter(None, (result.measurement.toolchain for result in results)), "").partition(" ")[0]
    return case.by_hand.get(compiler) or next(iter(case.by_hand.values()))


def _tools(case: Case, results: Sequence[Result]) -> tuple[str, ...]:
    names = (command[0] for command in _by_hand(case, results))
    return tuple(dict.fromkeys(name for name in names if name != "cd" and "/" not in name))


def _commands(example: Example, case: Case, results: Sequence[Result]) -> list[str]:
    """What a reader types."""
    run = case.run
    if example.steps:
        commands: list[str] = json.loads(case.program.files[case.program.source])
        return (
            [f"cd {shlex.quote(f'./{run.workdir}')}", *commands]
            if run.workdir and case.program.tool.language == "console"
            else commands
        )
    *building, last = _by_hand(case, results)
    if not example.runnable:
        return list(map(shlex.join, [*building, last]))
    words = [*(["env"] if run.env else []), *(f"{name}={value}" for name, value in run.env.items()), *last]
    command = shlex.join(word.replace(THREADS, "1") for word in words)
    if run.stdin:
        command = f"printf %s {shlex.quote(run.stdin)} | {command}"
    elif run.stdin_file:
        command += f" < {shlex.quote(run.stdin_file)}"
    return [*map(shlex.join, building), command]


def _table(example: Example, case: Case, verdict: Verdict) -> Table:
    """For its program as it was built, at one point of its sweep."""
    own, program, run = example.table, case.program, case.run
    expected = verdict.expected(case.name) if example.runnable else None
    return msgspec.structs.replace(
        own,
        source=program.source,
        expect=expected and (expected.text if own.tolerance else expected.checksum),
        args=run.args,
        rts=run.rts,
        stdin=run.stdin,
        stdin_file=run.stdin_file or None,
        env={**run.env},
        flags=program.flags,
        inputs=tuple(program.inputs),
        timeout=own.timeout or verdict.book.settings.options.timeout,
        extends=None,
        wrap=None,
        expect_file=None,
        outputs=verdict.expected_files(case.name) or own.outputs,
        replace={},
        sweep={},
        floor=None,
    )


def _table_of_piece(example: Example, verdict: Verdict) -> Table:
    (case,), own = example.cases, example.table
    wrap = case.program.source if own.wrapper else own.wrap
    inputs = tuple(
        name for name in case.program.inputs if not own.workdir or not name.startswith(f"{case.run.workdir}/")
    )
    return msgspec.structs.replace(
        _table(example, case, verdict), source=example.source, wrap=wrap, inputs=inputs
    )


def _options(program: Program, options: Options) -> dict[str, Any]:
    name = program.chosen or program.tool.language
    recipe = program.tool.recipe or options.toolchains.get(program.chosen)
    if recipe:  # where a compiler lies on the author's machine is no business of the reader's
        recipe = msgspec.structs.replace(recipe, compiler=posixpath.basename(recipe.compiler))
        return {"toolchains": {name: recipe}}
    return {"languages": [name]} if name in options.languages else {}
