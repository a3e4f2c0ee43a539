"""A Cargo package, as Cargo describes it: the files that its build needs, and the target of a source."""

import os
import posixpath
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from bendbook.model.jobs import Program, Run, digest
from bendbook.model.problems import BookError, Place
from bendbook.store.cache import Cache
from bendbook.toolchains.base import Content, Entry, Import
from bendbook.toolchains.commands import ask

MANIFEST = "Cargo.toml"
PINS = ("rust-toolchain", "rust-toolchain.toml")
CONFIGS = (".cargo/config", ".cargo/config.toml")
_PROFILE = re.compile(r"--release|-r|--profile(?:=.*)?")
_PROGRAMS = ("bin", "example", "test", "bench")


class Target(Struct, frozen=True):
    name: str
    kind: list[str]
    src_path: str


class Dependency(Struct, frozen=True):
    path: str | None = None


class Package(Struct, frozen=True):
    manifest_path: str
    targets: list[Target]
    dependencies: list[Dependency]


class Workspace(Struct, frozen=True):
    workspace_root: str
    packages: list[Package]


def manifests_above(name: str) -> list[str]:
    return [str(folder / MANIFEST) for folder in PurePosixPath(name).parents]


def folder_of(program: Program) -> str | None:
    """Of the package that holds its source."""
    manifests = (name for name in manifests_above(program.source) if name in program.files)
    return next((posixpath.dirname(name) or "." for name in manifests), None)


def imports(entry: Entry) -> Iterator[Import]:
    """All that Cargo and rustup read for the source, but for the modules that its roots name."""
    root, manifest = _root(entry), _manifest(entry)
    yield from _settings_above(manifest.parent if manifest else root, root, PINS, only_nearest=True)
    if manifest is None:
        return
    yield from _settings_above(manifest.parent, root, CONFIGS, only_nearest=False)
    built, members = [manifest], []
    for each in built:
        workspace = _workspace(each, entry)
        top = Path(workspace.workspace_root)
        if not top.is_relative_to(root):
            advice = "set `code_dir` to hold it, or give the package a `[workspace]` line of its own"
            raise BookError(
                f"its Cargo workspace, `{entry.settings.name_of(top)}`, lies outside the code; {advice}"
            )
        yield from (_import(top / name, root) for name in (MANIFEST, "Cargo.lock"))
        members += workspace.packages
        own = (package for package in workspace.packages if package.manifest_path == str(each))
        folders = [*(d.path for package in own for d in package.dependencies if d.path), *_patches(top)]
        found = (Path(os.path.normpath(folder), MANIFEST) for folder in folders)
        built += [path for path in dict.fromkeys(found) if path not in built and path.is_file()]
    yield _import(manifest, root)
    needs_programs = target(entry)[:1] in ((), ("test",), ("bench",))  # a module may belong to any of them
    for package in members:
        path = Path(package.manifest_path)
        yield from _package_files(
            package, root, library=path in built, programs=needs_programs and path == manifest
        )


def target(entry: Entry) -> tuple[str, ...]:
    """The kind and the name of the target whose root is the source."""
    if (manifest := _manifest(entry)) is None:
        return ()
    targets = (each for package in _workspace(manifest, entry).packages for each in package.targets)
    source = str(_root(entry) / entry.source)
    kinds = (
        each
        for each in targets
        if os.path.normpath(each.src_path) == source and each.kind != ["custom-build"]
    )
    return next(((each.kind[0] if each.kind[0] in _PROGRAMS else "lib", each.name) for each in kinds), ())


def options(program: Program) -> list[str]:
    kind, name = program.target or ("", "")
    chosen = [f"--{kind}", name] if kind in _PROGRAMS else ["--lib"] if kind else []
    is_chosen = program.tests or any(map(_PROFILE.fullmatch, program.flags))
    return ["--quiet", *([] if is_chosen else ["--release"]), *chosen, *program.flags]


def profile_of(program: Program) -> str:
    words = " ".join(options(program))
    if named := re.search(r"--profile[ =](\S+)", words):
        return named[1]
    return "release" if any(map(_PROFILE.fullmatch, words.split())) else "test"


def by_hand(program: Program, folder: str, run: Run | None) -> list[list[str]]:
    """Cargo looks for its settings where it is started. The program starts among its inputs."""
    if program.tests and run:
        return [
            ["cd", f"./{folder}"],
            ["cargo", "test", *options(program)[1:], "--", "--test-threads=1", *run.args],
        ]
    back = posixpath.relpath(".", folder)
    build = ["cargo", "build", *options(program), "--target-dir", posixpath.normpath(f"{back}/target")]
    commands = [build] if folder == "." else [["cd", f"./{folder}"], build, ["cd", back]]
    if run is None or not program.target:
        return commands[:2]
    kind, name = program.target
    built = {"dev": "debug", "test": "debug", "bench": "release"}.get(
        profile_of(program), profile_of(program)
    )
    return [*commands, [f"target/{built}/{'examples/' if kind == 'example' else ''}{name}", *run.args]]


def _root(entry: Entry) -> Path:
    return entry.settings.code_dir.resolve()


def _manifest(entry: Entry) -> Path | None:
    return next(filter(Path.is_file, (_root(entry) / name for name in manifests_above(entry.source))), None)


def _import(path: Path, root: Path, content: Content = Content.TEXT) -> Import:
    return Import([os.path.relpath(path, root)], content=content)


def _package_files(package: Package, root: Path, *, library: bool, programs: bool) -> Iterator[Import]:
    """The targets that are built. Every other one that Cargo looks for must be there, and is left empty."""
    manifest = Path(package.manifest_path)
    yield _import(manifest, root)
    declared = manifest.read_text(errors="replace")
    for each in package.targets:
        kind, path = each.kind[0], Path(each.src_path)
        if (kind == "bin" and programs) or (kind not in _PROGRAMS and library):
            yield _import(path, root)
        elif kind not in _PROGRAMS[1:] or f"[[{kind}]]" in declared:
            yield _import(path, root, Content.NONE)


def _patches(top: Path) -> list[str]:
    """Cargo's description leaves these out."""
    sources = tomllib.loads((top / MANIFEST).read_text("utf-8-sig")).get("patch", {}).values()
    return [str(top / crate["path"]) for source in sources for crate in source.values() if "path" in crate]


def _settings_above(
    folder: Path, root: Path, names: tuple[str, ...], *, only_nearest: bool
) -> Iterator[Import]:
    """One that lies above the code is laid out at its top. Cargo reads the one in its own home anyway."""
    home = Path(os.environ.get("CARGO_HOME") or Path("~/.cargo").expanduser()).resolve()
    found = [at / name for at in (folder, *folder.parents) for name in names if (at / name).is_file()]
    found = [path for path in found if path.parent != home][: 1 if only_nearest else None]
    at_top = [
        path for path in found if not path.is_relative_to(root) or path in (root / name for name in names)
    ]
    if len(at_top) > 1 and not at_top[1].is_relative_to(root):
        raise BookError(f"Cargo would merge `{at_top[0]}` and `{at_top[1]}`; put their settings in one file")
    for path in found:
        if path.is_relative_to(root):
            yield _import(path, root)
        else:
            yield Import([next(name for name in names if path.match(name))], data=path.read_bytes())


def _workspace(manifest: Path, entry: Entry) -> Workspace:
    """Asking takes longer than all else for an unchanged example, so the answer is cached."""
    cache, key = (
        Cache(entry.settings.cache_dir / "cargo", tuple[str, Workspace]),
        digest(os.fsencode(manifest)),
    )
    if (known := cache.get(key)) and known[0] == _layout(manifest, Path(known[1].workspace_root)):
        return known[1]
    code, answer = ask(
        ["cargo", "metadata", "--no-deps", "--format-version=1", "--quiet"], cwd=manifest.parent
    )
    if code == 127:  # the build will say that Cargo is missing, or that it is optional
        return Workspace(str(manifest.parent), [])
    if code:
        raise BookError("Cargo cannot read this package", Place(entry.settings.name_of(manifest), 1), answer)
    workspace = msgspec.json.decode(answer.partition("\n")[0], type=Workspace)
    if Path(workspace.workspace_root).is_relative_to(_root(entry)):
        cache.put(key, (_layout(manifest, Path(workspace.workspace_root)), workspace))
    return workspace


def _layout(manifest: Path, top: Path) -> str:
    """All that Cargo's answer depends on: the manifests, and the names of the Rust files."""
    manifests, names = [folder / MANIFEST for folder in manifest.parents], []
    for at, folders, files in os.walk(top):
        folders[:] = sorted(name for name in folders if name != "target" and not name.startswith("."))
        names += [f"{at}/{name}" for name in sorted(files) if name.endswith(".rs")]
        manifests.append(Path(at, MANIFEST))
    return digest(ascii(names), [(ascii(path), path.read_bytes()) for path in manifests if path.is_file()])
