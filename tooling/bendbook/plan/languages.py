"""What can be told about a program from its text: its language, its files, whether it runs."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from bendbook.plan.code_dir import CodeDir
from bendbook.problems import BookError, Place
from bendbook.settings import Recipe
from bendbook.text import normalise

MAX_FILES = 1000

_SUFFIXES = {".bend": "bend", ".c": "c", ".cu": "cuda"}
_BEND_IMPORT = re.compile(rb'^[ \t]*import[ \t]+(?:"([^"\n]+)"|([^\s#][^#\n]*?\.bend)[ \t]+as\b)', re.M)
_HUB_PACKAGE = re.compile(r"0x[0-9a-fA-F]+/|[^/]+@[0-9.]+/")
_C_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)', re.M)
_LITERALS = rb""""(?:\\.|[^"\\])*"|'(?:\\[^'\n]*.|[^'\\\n])'"""
_BEND_NOISE = re.compile(rb"#[^\n]*|" + _LITERALS, re.S)
_C_NOISE = re.compile(rb"//[^\n]*|/\*.*?\*/|" + _LITERALS, re.S)


def language_of(source: str, recipes: Mapping[str, Recipe]) -> str | None:
    for name, recipe in recipes.items():
        if any(source.endswith("." + suffix.lstrip(".")) for suffix in recipe.suffixes):
            return name
    return _SUFFIXES.get(posixpath.splitext(source)[1])


def split_expectation(text: str) -> tuple[str, str | None]:
    """The source less the `#|` lines that end it, and the output that they spell."""
    lines = text.rstrip().split("\n")
    start = len(lines)
    while start and lines[start - 1].startswith("#|"):
        start -= 1
    if start == len(lines):
        return text, None
    return "".join(line + "\n" for line in lines[:start]), "\n".join(line[2:] for line in lines[start:])


def gather(code: CodeDir, language: str, source: str, text: str, flags: tuple[str, ...]) -> dict[str, bytes]:
    """The source and every file in the folder that it imports or includes, however indirectly.

    A build sees these files and no others, so one that is missed here fails to compile; it cannot go stale.
    """
    files = {source: text.encode()}
    for flag in flags:  # further sources and headers, as in `flags = ["util.c"]`
        if not flag.startswith(("-", "/")) and code.has(flag):
            files.setdefault(code.locate(flag), normalise(code.data(code.locate(flag))))
    folders = [flags[i + 1] for i, flag in enumerate(flags[:-1]) if flag == "-I"]
    folders += [flag[2:] for flag in flags if flag.startswith("-I") and flag[2:]]
    queue = list(files)
    for name in queue:
        for target, offset in _references(code, language, name, files[name], folders):
            try:
                found = code.locate(target)
            except BookError as error:
                line = files[name].count(b"\n", 0, offset) + 1
                raise BookError(error.message, Place(code.shown(name), line)) from error
            if found not in files:
                files[found] = normalise(code.data(found))
                queue.append(found)
            if len(files) > MAX_FILES:
                raise BookError(f"`{source}` uses more than the limit of {MAX_FILES} files")
    return dict(sorted(files.items()))


def _references(
    code: CodeDir, language: str, name: str, data: bytes, folders: list[str]
) -> Iterator[tuple[str, int]]:
    here = posixpath.dirname(name)
    pattern = _BEND_IMPORT if name.endswith(".bend") else _C_INCLUDE
    for match in pattern.finditer(data) if language in _SUFFIXES.values() else ():
        target = (match[1] or match[2]).decode(errors="replace")
        if pattern is _BEND_IMPORT:
            bases = [] if _HUB_PACKAGE.match(target) else [here]
        else:
            bases = [folder for folder in folders if not folder.startswith("/")]
            bases = [here, *bases] if match[1] else bases
        candidates = (posixpath.join(base, target) for base in bases)
        if found := next((candidate for candidate in candidates if code.has(candidate)), None):
            yield found, match.start()


def has_main(language: str, source: str, files: Mapping[str, bytes]) -> bool:
    if language == "bend":
        return bool(re.search(rb"\bdef\s+main\??\s*\(", _BEND_NOISE.sub(b" ", files[source])))
    if language in _SUFFIXES.values():
        return any(re.search(rb"\bmain\s*\(", _C_NOISE.sub(b" ", data)) for data in files.values())
    return True


def has_bang(files: Mapping[str, bytes]) -> bool:
    """Whether a Bend program has a `!` anywhere. The compiler later says whether `main` reaches one."""
    modules = (data for name, data in files.items() if name.endswith(".bend"))
    return any(re.search(rb"\w\s*!\s*\(", _BEND_NOISE.sub(b" ", data)) for data in modules)


def uses_opencl(files: Mapping[str, bytes]) -> bool:
    return any(re.search(rb'^\s*#\s*include\s*[<"](?:Open)?CL/', data, re.M) for data in files.values())
