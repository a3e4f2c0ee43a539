"""Reads a file and all that it imports into one program."""

import os
import re
from pathlib import Path

from bendlet import limits
from bendlet.errors import Refused, Rejected, Unsupported
from bendlet.parse.declarations import DeclarationParser, Import, parse_imports
from bendlet.resolve.base import Base
from bendlet.resolve.declarations import declare
from bendlet.resolve.program import Module, Program
from bendlet.source import Source, Span

PLAIN_PATH = re.compile(r"(/|(\.\./)*)([A-Za-z_][\w-]*/)*[A-Za-z_][\w-]*", re.ASCII)
HUB_PATH = re.compile(r"(0x[0-9a-f]+|[^/]*@[^/]*)/")


def load_program(path: Path) -> Program:
    loader = Loader(Path(os.path.realpath(path)).parent)
    loader.load(path, "", None)
    laws = path.with_name("LAWS.bend")
    if path.name == "PROOF.bend" and laws.exists() and os.path.realpath(laws) not in loader.program.files:
        raise Refused("SOME PROOFS FAIL\nError: PROOF.bend must import ./LAWS.bend")
    return loader.program


class Loader:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.program = Program()
        self.loading: set[str] = set()

    def load(self, path: Path, prefix: str, imported_at: Span | None) -> None:
        real = os.path.realpath(path)
        if real in self.loading:
            raise Rejected(imported_at, f"an import cycle through {path}")
        if real in self.program.files:
            return
        self.program.files.add(real)
        self.loading.add(real)
        source = read_source(path, imported_at)
        imports, start = parse_imports(source)
        module = Module(self.program, prefix)
        directory = Path(real).parent if path.is_symlink() else path.parent
        for each in imports:
            self.follow(each, module, directory)
        parser = DeclarationParser(source, start)
        while not parser.scanner.finished:
            declaration = parser.declaration()
            try:
                self.program.order.append(declare(declaration, module))
            except Unsupported as error:
                raise Unsupported(error.span or declaration.name.span, error.feature) from None
        self.program.todos += parser.terms.todos.values()
        self.loading.remove(real)

    def follow(self, imported: Import, module: Module, directory: Path) -> None:
        span, alias, target = imported.span, imported.alias, imported.span.text
        if alias is None:
            self.program.base = self.program.base or Base(self.program)
            return
        if not target.endswith(".bend"):
            raise Rejected(span, "an import of a .bend file", f"'{target}'")
        if alias in module.aliases:
            raise Rejected(span, f"a fresh alias ({alias} names an earlier import)", f"'{imported.line}'")
        if HUB_PATH.match(target):
            raise Unsupported(span, "hub imports")
        require_plain(target.removeprefix("./"), span)
        path = directory / target
        from_root = os.path.relpath(os.path.realpath(path), self.root)
        if path.exists():
            require_plain(from_root, span)
        module.aliases[alias] = from_root.removesuffix(".bend") + ":"
        self.load(path, module.aliases[alias], span)


def require_plain(path: str, span: Span) -> None:
    if not PLAIN_PATH.fullmatch(path.removesuffix(".bend")):
        expected = (
            "an import path of plain names (letters, digits, _ and -; the hub's files import the hub's)"
        )
        raise Rejected(span, expected, f"'{span.text}'")


def read_source(path: Path, imported_at: Span | None) -> Source:
    """As upstream does, read bytes that are not UTF-8 as U+FFFD, which only strings and comments may hold."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.SOURCE_BYTES + 1)
    except FileNotFoundError:
        raise Rejected(imported_at, f"no such file: {path}") from None
    except OSError as error:
        raise Rejected(imported_at, f"cannot read {path}: {error.strerror}") from None
    if len(data) > limits.SOURCE_BYTES:
        raise Unsupported(imported_at, f"a source file over {limits.SOURCE_BYTES} bytes ({path})")
    return Source(str(path), data.decode("utf-8", errors="replace"))
