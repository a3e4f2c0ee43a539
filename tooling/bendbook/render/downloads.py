"""An example as an archive that a reader can build, run and check without the book."""

import posixpath
import shlex
from typing import Any

import msgspec

from bendbook.model.addresses import download_uri, safe_name
from bendbook.model.examples import MANIFEST, Case, Example, point_label
from bendbook.model.jobs import Program
from bendbook.model.settings import Options
from bendbook.model.verdict import Verdict
from bendbook.render.instructions import Instructions, sweep_readme
from bendbook.render.wheel import archive, own_wheel, wheel_name

OPTIONS = "bendbook.toml"  # the author's toolchain, where the example needs one
README = "README.txt"


def files(verdict: Verdict, site_url: str = "") -> dict[str, bytes]:
    """Each example that is published and, if one of them needs it, this tool."""
    found = {}
    for name in sorted(verdict.book.published.downloads):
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
        found |= {
            f"{folder}/{name}": data for name, data in _folder(example, case, verdict, site_url).items()
        }
    if example.table.sweep:
        points = [safe_name(point_label(case.point)) for case in example.cases]
        found[f"{safe_name(example.name)}/{README}"] = sweep_readme(example.name, points).encode()
    return found


def _toml(document: dict[str, Any]) -> bytes:
    import tomli_w

    return tomli_w.dumps(msgspec.to_builtins(document)).encode()


def _folder(example: Example, case: Case, verdict: Verdict, site_url: str) -> dict[str, bytes]:
    program, own = case.program, example.table
    labels = (result.measurement.toolchain for result in verdict.results.named(example.name))
    compiler = next(filter(None, labels), "").partition(" ")[0]
    commands = list(map(shlex.join, case.by_hand.get(compiler) or next(iter(case.by_hand.values()))))
    if case.run.stdin and example.runnable:
        commands[-1] = f"printf %s {shlex.quote(case.run.stdin)} | {commands[-1]}"
    expected = verdict.expected(case.name) if example.runnable else None
    table = msgspec.structs.replace(
        own,
        source=program.source,
        expect=expected and (expected.text if own.tolerance else expected.checksum),
        args=case.run.args,
        rts=case.run.rts,
        stdin=case.run.stdin,
        flags=program.flags,
        inputs=tuple(program.inputs),
        timeout=own.timeout or verdict.book.settings.options.timeout,
        extends=None,
        expect_file=None,
        outputs=verdict.expected_files(case.name) or own.outputs,
        replace={},
        sweep={},
        floor=None,
    )
    files, variables = program.inputs | program.files, verdict.book.settings.options.env
    prints_paths = any(result.measurement.shortened for result in verdict.results.named(example.name))
    instructions = Instructions(case.name, table, expected, commands, files, variables, prints_paths)
    own_files = {
        instructions.own_name(README): instructions.readme(site_url).encode(),
        instructions.own_name("run.sh"): instructions.script().encode(),
        MANIFEST: _toml({example.name: table}),
    }
    if options := _options(program, verdict.book.settings.options) | (
        {"env": variables} if variables else {}
    ):
        own_files[OPTIONS] = _toml(options)
    return files | own_files


def _options(program: Program, options: Options) -> dict[str, Any]:
    name = program.chosen or program.tool.language
    recipe = program.tool.recipe or options.toolchains.get(program.chosen)
    if recipe:  # where a compiler lies on the author's machine is no business of the reader's
        recipe = msgspec.structs.replace(recipe, compiler=posixpath.basename(recipe.compiler))
        return {"toolchains": {name: recipe}}
    return {"languages": [name]} if name in options.languages else {}
