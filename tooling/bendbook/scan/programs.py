"""The files that make up a program."""

from collections.abc import Mapping

from bendbook.model.problems import BookError
from bendbook.scan.code_dir import MAX_FILES, MAX_INPUT_BYTES, CodeDir
from bendbook.text.plain import normalise
from bendbook.toolchains.base import Content, Entry, Import, Toolchain


def split_expectation(text: str) -> tuple[str, str | None]:
    """The source less the `#|` lines that end it, and the output that they spell."""
    lines = text.rstrip().split("\n")
    start = len(lines)
    while start and lines[start - 1].startswith("#|"):
        start -= 1
    if start == len(lines):
        return text, None
    return "".join(line + "\n" for line in lines[:start]), "\n".join(line[2:] for line in lines[start:])


def gather(code: CodeDir, toolchain: Toolchain, entry: Entry, altered: Mapping[str, str]) -> dict[str, bytes]:
    """The source and every file in the folder that it imports or includes, however indirectly.

    `altered` has the texts that stand in for files. A build sees no other file of the folder, so one that
    is missed here fails to compile; it cannot go stale.
    """

    def read(name: str, content: Content) -> bytes:
        if name in altered:
            return altered[name].encode()
        return normalise(code.data(name)) if content is Content.TEXT else code.data(name, MAX_INPUT_BYTES)

    files, placeholders = {entry.source: read(entry.source, Content.TEXT)}, {}
    for flag in entry.flags:  # further sources, objects and libraries, as in `flags = ["util.c"]`
        if not flag.startswith(("-", "/")) and code.has(flag):
            name = code.locate(flag)
            is_source = name.endswith((*toolchain.suffixes, *toolchain.syntaxes))
            files.setdefault(name, read(name, Content.TEXT if is_source else Content.BYTES))
    queue = list(files)
    for name in queue:
        for wanted in toolchain.imports(name, files[name], entry):
            if wanted.data is not None:
                files[wanted.candidates[0]] = wanted.data
                continue
            try:
                targets = [code.locate(target) for target in _targets(code, wanted)]
            except BookError as error:
                line = files[name].count(b"\n", 0, wanted.offset) + 1
                raise BookError(error.message, code.place(name, line)) from error
            for found in targets:
                if wanted.content is Content.NONE:
                    placeholders[found] = b""
                elif found not in files:
                    files[found] = read(found, wanted.content)
                    queue.append(found)
            if wanted.content is Content.BYTES:
                code.check_total(filter(code.has, files))
            if len(files) > MAX_FILES:
                raise BookError(f"`{entry.source}` uses more than the limit of {MAX_FILES} files")
    return dict(sorted((placeholders | files).items()))


def _targets(code: CodeDir, wanted: Import) -> list[str]:
    for candidate in wanted.candidates:
        if code.has(candidate):
            return [candidate]
        if "*" in candidate and (found := code.matching(candidate)):
            return found
    return []
