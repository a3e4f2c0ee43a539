"""Base, the standard library. Its files are only indexed: a declaration is parsed when it is used.

The defs in `base/equations/` unfold in the checker as upstream's do. One there with no signature gives the
equations of a def that is compiled from a faster form in `base/`.
"""

import re
from dataclasses import replace
from pathlib import Path

from bendlet.errors import Unsupported
from bendlet.parse import syntax
from bendlet.parse.declarations import DeclarationParser
from bendlet.resolve.core import Definition
from bendlet.resolve.declarations import declare, fill
from bendlet.resolve.program import Module, Program, base_name
from bendlet.resolve.terms import TermResolver
from bendlet.source import Source

DIRECTORY = Path(__file__).parent.parent / "base"
DECLARATION = re.compile(r"^(?:@unsafe\n)?(def|type) ([\w.]+)", re.MULTILINE)
CONSTRUCTOR = re.compile(r"^  ([\w.]+)\{", re.MULTILINE)


class Base:
    def __init__(self, program: Program) -> None:
        self.module = Module(program, is_base=True)
        self.places: dict[str, tuple[Source, int]] = {}
        self.datatype_of: dict[str, str] = {}
        self.equation_places: dict[str, tuple[Source, int]] = {}
        for path in sorted(DIRECTORY.glob("*.bend")) + sorted(DIRECTORY.glob("equations/*.bend")):
            name = path.relative_to(DIRECTORY).as_posix()
            self.index(Source(f"Base/{name}", path.read_text(encoding="utf-8"), is_base=True))
        self.omitted, self.omitted_constructors = read_omitted()

    def index(self, source: Source) -> None:
        for found in DECLARATION.finditer(source.text):
            name = base_name(found.group(2))
            self.places.setdefault(name, (source, found.start()))
            if source.path.startswith("Base/equations/") and found.group(1) == "def":
                self.equation_places[name] = (source, found.start())
            if found.group(1) == "type":
                paragraph_end = source.text.index("\n\n", found.start())
                for constructor in CONSTRUCTOR.findall(source.text, found.start(), paragraph_end):
                    self.datatype_of[base_name(constructor)] = name

    def declares(self, name: str) -> bool:
        return name in self.places or name in self.omitted

    def declares_constructor(self, name: str) -> bool:
        return name in self.datatype_of or name in self.omitted_constructors

    def load(self, name: str) -> None:
        if name in self.omitted:
            raise Unsupported(None, f"{self.omitted[name]} ({name})")
        if name in self.places:
            declare(DeclarationParser(*self.places[name]).declaration(), self.module)

    def load_constructor(self, name: str) -> None:
        if name in self.omitted_constructors:
            raise Unsupported(None, f"{self.omitted_constructors[name]} ({name})")
        if name in self.datatype_of:
            self.module.program.find(self.datatype_of[name])

    def equations(self, name: str) -> Definition | None:
        """The def as the checker unfolds it. With no body, upstream's never unfolds either."""
        declared, place = self.module.program.definition(name), self.equation_places.get(name)
        if declared is None or place is None:
            return None
        if place == self.places[name]:
            return declared
        written = DeclarationParser(*place).declaration()
        assert isinstance(written, syntax.Def)
        return fill(replace(declared, body=None), written, TermResolver(self.module))


def read_omitted() -> tuple[dict[str, str], dict[str, str]]:
    """Upstream's globals and constructors that this Base leaves out, each with the feature it belongs to."""
    names: dict[str, str] = {}
    constructors: dict[str, str] = {}
    feature = ""
    for line in (DIRECTORY / "omitted.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            feature = line.strip("[]")
        elif not line.startswith("#"):
            for word in line.split():
                (constructors if word.endswith("{}") else names)[word.removesuffix("{}")] = feature
    return names, constructors
