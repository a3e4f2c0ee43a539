"""Which files of a Cargo project a build needs."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from bendbook.toolchains.api import Content, Import, Program, Run

MANIFEST = "Cargo.toml"

_TARGET_FOLDERS = {"bin": "src/bin", "example": "examples", "test": "tests", "bench": "benches"}
_ROOT = re.compile(r"(?:^|/)(?:main|lib|build|(?:bin|examples)/[^/]+)\.rs$")


def is_root(name: str) -> bool:
    return bool(_ROOT.search(name))


def manifests_above(name: str) -> list[str]:
    return [str(folder / MANIFEST) for folder in PurePosixPath(name).parents]


def manifest_of(program: Program) -> str | None:
    return next((name for name in manifests_above(program.source) if name in program.files), None)


def imports(name: str, data: bytes, source: str) -> Iterator[Import]:
    folder, document = posixpath.dirname(name), _parsed(data)

    def at(*paths: str, content: Content = Content.TEXT) -> Import:
        return Import([posixpath.join(folder, path) for path in paths], content=content)

    for path in ("Cargo.lock", ".cargo/config.toml", "rust-toolchain.toml", "build.rs", "src/lib.rs"):
        yield at(path)
    # Cargo builds the programs of the example's own package, and only the libraries of the others.
    programs = Content.TEXT if name in manifests_above(source) else Content.NONE
    for path in ("src/main.rs", "src/bin/*.rs", "src/bin/*/main.rs"):
        yield at(path, content=programs)
    for kind, home in _TARGET_FOLDERS.items():
        for target in _tables(document.get(kind)):
            usual = f"{home}/{target.get('name')}"
            paths = [str(target["path"])] if "path" in target else [f"{usual}.rs", f"{usual}/main.rs"]
            yield at(*paths, content=programs if kind == "bin" else Content.NONE)
    for named in (_table(document, "lib").get("path"), _table(document, "package").get("build")):
        if isinstance(named, str):
            yield at(named)
    members = _table(document, "workspace").get("members")
    for path in [*_dependency_paths(document), *(members if isinstance(members, list) else [])]:
        yield at(f"{path}/{MANIFEST}")
    if "workspace" not in document and re.search(rb"\bworkspace\s*=", data):
        yield Import(manifests_above(name)[1:])


def selection(program: Program, manifest: str) -> list[str]:
    """Cargo's options for building the source, with all else that the program's files hold."""
    kind, name = _target(program, manifest)
    chosen = ["--example", name] if kind == "example" else []
    return ["--quiet", "--release", "--manifest-path", f"./{manifest}", *chosen, *program.flags]


def by_hand(program: Program, manifest: str, run: Run | None) -> list[str]:
    if run is None:
        return ["cargo", "build", *selection(program, manifest)]
    kind, name = _target(program, manifest)
    chosen = ["--bin", name] if kind == "bin" and name else []
    return ["cargo", "run", *selection(program, manifest), *chosen, "--", *run.args]


def _target(program: Program, manifest: str) -> tuple[str, str]:
    """The kind and the name of the target whose root is the source."""
    document = _parsed(program.files[manifest])
    path = posixpath.relpath(program.source, posixpath.dirname(manifest) or ".")
    for kind in ("bin", "example"):
        for target in _tables(document.get(kind)):
            if posixpath.normpath(str(target.get("path"))) == path:
                return kind, str(target.get("name"))
        if match := re.fullmatch(rf"{_TARGET_FOLDERS[kind]}/([^/]+)(?:/main)?\.rs", path):
            return kind, match[1]
    return "bin", str(_table(document, "package").get("name", ""))


def _parsed(data: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode())
    except ValueError:  # Cargo will say what is wrong with it
        return {}


def _table(document: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := document.get(key), dict) else {}


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _dependency_paths(table: dict[str, Any]) -> Iterator[str]:
    for key in table.keys() - {"lib"}:
        if isinstance(inner := table[key], dict):
            if isinstance(inner.get("path"), str):
                yield inner["path"]
            yield from _dependency_paths(inner)
