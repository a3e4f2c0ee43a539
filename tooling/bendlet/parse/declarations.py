"""Imports, types, laws and defs."""

import re
from dataclasses import dataclass

from bendlet.errors import Rejected, Unsupported
from bendlet.parse import literals, syntax
from bendlet.parse.scanner import Scanner, unexpected
from bendlet.parse.syntax import Quantity
from bendlet.parse.terms import TermParser
from bendlet.source import Source, Span

IMPORT_WORD = re.compile(r"import(\s|$)")
IMPORT_LINE = re.compile(r"import\s+(\S+)(?:\s+as\s+([A-Za-z_][A-Za-z0-9_]*))?\s*(?:#.*)?")


@dataclass(frozen=True)
class Import:
    """The span is that of the path. Only Base has no alias."""

    span: Span
    alias: str | None
    line: str


def parse_imports(source: Source) -> tuple[list[Import], int]:
    """The import lines that open a file, and the position where its declarations start."""
    imports = []
    line_start = declarations_start = 0
    for raw in source.text.split("\n"):
        line = raw.strip().removeprefix("\ufeff")
        if IMPORT_WORD.match(line):
            found = IMPORT_LINE.fullmatch(line)
            target = found.group(1) if found else line
            start = line_start + raw.index(line) + (found.start(1) if found else 0)
            span = Span(source, start, start + len(target))
            if not found or (found.group(2) is None and target != "Base"):
                raise Rejected(span, "an import ('import Base', or 'import <path> as <Name>')", f"'{line}'")
            imports.append(Import(span, found.group(2), line))
            declarations_start = line_start + len(raw)
        elif line and not line.startswith("#"):
            break
        line_start += len(raw) + 1
    if imports and "\ufeff" in source.text[:1] and imports[0].span.line > 1:
        raise unexpected(Span(source, 0, 0), "'def', 'type' or 'law'")
    return imports, declarations_start


class DeclarationParser:
    def __init__(self, source: Source, start: int) -> None:
        self.scanner = Scanner(source, start)
        self.terms = TermParser(self.scanner)

    # declaration = type | law | ["@unsafe"] def
    def declaration(self) -> syntax.Declaration:
        scanner = self.scanner
        if scanner.take("@"):
            if not scanner.take_word("unsafe"):
                raise scanner.error("'unsafe' (the one decorator)")
            if not scanner.take_word("def"):
                raise scanner.error("'def' (@unsafe marks the def below it)")
            return self.definition(unsafe=True)
        if scanner.take_word("def"):
            return self.definition(unsafe=False)
        if scanner.take_word("type"):
            return self.datatype()
        if scanner.take_word("law"):
            return self.law()
        raise scanner.error("'def', 'type' or 'law'")

    # def = "def" name ["?"] "(" parameter* ")" ["->" term] ":" body
    def definition(self, unsafe: bool) -> syntax.Def:
        scanner = self.scanner
        name = scanner.name()
        unsafe |= scanner.touching and scanner.take("?")
        scanner.expect("(")
        parameters = self.parameters(")")
        after_parameters = scanner.here()
        result = self.terms.term() if scanner.take("->") else None
        scanner.expect(":")
        body = None if self.take_foreign_body() else self.terms.body(0)
        return syntax.Def(name, parameters, result, body, unsafe, after_parameters)

    def take_foreign_body(self) -> bool:
        """Base marks its primitives as foreign defs. No other file may have any."""
        scanner = self.scanner
        keyword = scanner.here(len("import"))
        if not scanner.take_word("import"):
            return False
        if not scanner.at('"'):
            raise scanner.error("'\"'")
        literals.string(scanner)
        if not scanner.source.is_base:
            raise Unsupported(keyword, 'foreign defs (a body of import "./x.c")')
        return True

    # type = "type" name ["<" parameter* ">"] "is" term ":" (name "{" parameter* "}")*
    def datatype(self) -> syntax.TypeDeclaration:
        scanner = self.scanner
        name = scanner.name()
        parameters = self.parameters(">") if scanner.take("<") else []
        if not scanner.take_word("is"):
            raise scanner.error("'is'")
        kind = self.terms.term()
        scanner.expect(":")
        variants = []
        while scanner.word() not in ("", "def", "type", "law"):
            constructor = scanner.name()
            scanner.expect("{")
            variants.append(syntax.Variant(constructor, self.fields()))
        return syntax.TypeDeclaration(name, parameters, kind, variants)

    def fields(self) -> list[syntax.Parameter]:
        fields = self.parameters("}")
        seen = set()
        for field in fields:
            name = field.name
            if name.text in seen:
                raise unexpected(name.span, f"a fresh field name (duplicate declaration: {name.text})")
            seen.add(name.text)
        return fields

    # law = "law" name ":" (("for" | "exs") parameter ["where" term])* body
    def law(self) -> syntax.Law:
        scanner = self.scanner
        name = scanner.name()
        scanner.expect(":")
        clauses: list[syntax.Parameter] = []
        words = []
        while (word := scanner.word()) in ("for", "exs"):
            scanner.take(word)
            if word == "exs" and not scanner.word():
                raise scanner.error("a name")
            clauses.append(self.clause(clauses))
            words.append(word)
        claim = self.terms.block()
        while "exs" in words:
            clause = clauses.pop()
            assert clause.type
            if words.pop() == "for":
                claim = syntax.Forall(clause.name.span, clause, claim)
            else:
                claim = syntax.Exists(clause.name.span, clause.name, clause.type, claim)
        return syntax.Law(name, clauses, claim)

    def clause(self, earlier: list[syntax.Parameter]) -> syntax.Parameter:
        """With `where`, the variable is a pair of the value and the evidence."""
        clause = self.parameter(earlier, template_noun="clause")
        if clause.type is None:
            raise self.scanner.error("':'")
        if self.scanner.take_word("where"):
            clause.type = syntax.Exists(clause.name.span, clause.name, clause.type, self.terms.term())
        return clause

    def parameters(self, closer: str) -> list[syntax.Parameter]:
        parameters: list[syntax.Parameter] = []
        while not self.scanner.take(closer):
            parameters.append(self.parameter(parameters, template_noun="binder" if closer == ")" else None))
            self.terms.limit_chain(parameters)
            self.scanner.take(",")
        return parameters

    # parameter = ["+" | "-" | "~"] name ":" term | name
    def parameter(self, earlier: list[syntax.Parameter], template_noun: str | None) -> syntax.Parameter:
        """`template_noun` is what errors call a `~` parameter, in the places that allow one."""
        scanner = self.scanner
        is_template = template_noun is not None and scanner.at("~")
        if is_template and earlier and not earlier[-1].is_template:
            raise scanner.error(f"a plain {template_noun} (only leading {template_noun}s take ~)")
        if scanner.take("~" if is_template else "-"):
            quantity = Quantity.ERASED
        else:
            quantity = Quantity.MANY if scanner.take("+") else Quantity.ONCE
        name = scanner.name()
        if quantity == Quantity.ONCE and not scanner.at(":"):
            return syntax.Parameter(name, Quantity.ERASED, None)
        scanner.expect(":")
        return syntax.Parameter(name, quantity, self.terms.term(), is_template)
