"""Every declaration of a program, and how one file's names refer to them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from bendlet.parse.scanner import unexpected
from bendlet.resolve.core import Constructor, Datatype, Definition
from bendlet.source import Span

BASE_PRIVATE = "Base/:"  # no module has this path
IO_TYPE = BASE_PRIVATE + "_IO"
CHANNEL_TYPE = BASE_PRIVATE + "_Channel"


class Library(Protocol):
    """Declarations that are read only when first asked for."""

    def declares(self, name: str) -> bool: ...

    def declares_constructor(self, name: str) -> bool: ...

    def load(self, name: str) -> None: ...

    def load_constructor(self, name: str) -> None: ...

    def equations(self, name: str) -> Definition | None: ...


@dataclass
class Program:
    """`order` holds what the user's files declare. A law is in it twice: once stated, once filled."""

    globals: dict[str, Datatype | Definition] = field(default_factory=dict)
    constructors: dict[str, Constructor] = field(default_factory=dict)
    order: list[Datatype | Definition] = field(default_factory=list)
    base: Library | None = None
    files: set[str] = field(default_factory=set)  # by real path
    todos: list[Span] = field(default_factory=list)

    def find(self, name: str) -> Datatype | Definition | None:
        if self.base and name not in self.globals:
            self.base.load(name)
        return self.globals.get(name)

    def find_constructor(self, name: str) -> Constructor | None:
        if self.base and name not in self.constructors:
            self.base.load_constructor(name)
        return self.constructors.get(name)

    def datatype(self, name: str) -> Datatype | None:
        found = self.find(name)
        return found if isinstance(found, Datatype) else None

    def definition(self, name: str) -> Definition | None:
        found = self.find(name)
        return found if isinstance(found, Definition) else None

    def in_base(self, name: str) -> bool:
        return self.base is not None and self.base.declares(name)

    def has_global(self, name: str) -> bool:
        return name in self.globals or self.in_base(name)

    def has_constructor(self, name: str) -> bool:
        return name in self.constructors or (self.base is not None and self.base.declares_constructor(name))


@dataclass
class Module:
    """One file. `prefix` starts the full name of all that it declares, and aliases map to such prefixes."""

    program: Program
    prefix: str = ""
    aliases: dict[str, str] = field(default_factory=dict)
    is_base: bool = False

    def own(self, name: str) -> str:
        if self.is_base:
            return base_name(name)
        return self.prefix + name

    def full_name(self, name: str, span: Span) -> str:
        """Defs, types and constructors share their names, so a file's own def hides Base's constructor."""

        def exists(name: str) -> bool:
            return self.program.has_global(name) or self.program.has_constructor(name)

        alias, dot, rest = name.partition(".")
        if dot and alias in self.aliases:
            full = self.aliases[alias] + rest
            if exists(full) and exists(name):
                raise unexpected(span, f"an unambiguous name (the alias {alias} shadows {name})")
        else:
            full = self.own(name)
        return name if full != name and exists(name) and not exists(full) else full

    def fresh(self, name: str, span: Span, taken: Callable[[str], bool], expected: str) -> str:
        """The full name for a new declaration."""
        alias, dot, _ = name.partition(".")
        if dot and alias in self.aliases:
            raise unexpected(span, f"{expected} ({alias} is an import's alias)")
        if not self.is_base and (taken(name) or taken(self.own(name))):
            raise unexpected(span, f"{expected} (duplicate declaration: {name})")
        return self.own(name)


def base_name(name: str) -> str:
    """Base's names that start with an underscore are its own: no program can use them or clash with them."""
    return BASE_PRIVATE + name if name.startswith("_") else name
