"""The files that make up a program."""

from bendbook.model.problems import BookError, Place
from bendbook.model.text import normalise
from bendbook.scan.code_dir import MAX_INPUT_BYTES, CodeDir
from bendbook.toolchains.base import Toolchain

MAX_FILES = 1000


def split_expectation(text: str) -> tuple[str, str | None]:
    """The source less the `#|` lines that end it, and the output that they spell."""
    lines = text.rstrip().split("\n")
    start = len(lines)
    while start and lines[start - 1].startswith("#|"):
        start -= 1
    if start == len(lines):
        return text, None
    return "".join(line + "\n" for line in lines[:start]), "\n".join(line[2:] for line in lines[start:])


def gather(
    code: CodeDir, toolchain: Toolchain, source: str, text: str, flags: tuple[str, ...]
) -> dict[str, bytes]:
    """The source and every file in the folder that it imports or includes, however indirectly.

    A build sees no other file of the folder, so one that is missed here fails to compile; it cannot go stale.
    """
    files = {source: text.encode()}
    for flag in flags:  # further sources, objects and libraries, as in `flags = ["util.c"]`
        if not flag.startswith(("-", "/")) and code.has(flag):
            name = code.locate(flag)
            data = code.data(name, MAX_INPUT_BYTES)
            is_source = name.endswith((*toolchain.suffixes, *toolchain.syntaxes))
            files.setdefault(name, normalise(data) if is_source else data)
    queue = list(files)
    for name in queue:
        for wanted in toolchain.imports(name, files[name], flags):
            target = next(filter(code.has, wanted.candidates), None)
            if target is None:
                continue
            try:
                found = code.locate(target)
            except BookError as error:
                line = files[name].count(b"\n", 0, wanted.offset) + 1
                raise BookError(error.message, Place(code.shown(name), line)) from error
            if found not in files:
                files[found] = normalise(code.data(found))
                queue.append(found)
            if len(files) > MAX_FILES:
                raise BookError(f"`{source}` uses more than the limit of {MAX_FILES} files")
    return dict(sorted(files.items()))
