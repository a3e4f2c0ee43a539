"""From a book's files to a `Book`: every name in a chapter is resolved to an example or an excerpt."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from bendbook.model.book import Book, Excerpt, Reference, Source
from bendbook.model.directives import Chapter, Quote, Timed, Use
from bendbook.model.examples import MANIFEST, Example, Table
from bendbook.model.problems import BookError, Place, Problem, suggest
from bendbook.model.schema import FieldError
from bendbook.model.settings import Settings
from bendbook.scan import excerpts
from bendbook.scan.chapters import read_chapters
from bendbook.scan.code_dir import CodeDir
from bendbook.scan.examples import make_example
from bendbook.scan.manifest import Manifest, read_manifest
from bendbook.toolchains.commands import environment_digest
from bendbook.toolchains.registry import syntax_of, toolchain_for


def scan(settings: Settings, paths: Iterable[Path]) -> Book:
    chapters, problems = read_chapters(settings, paths)
    code = CodeDir(settings)
    try:
        manifest = read_manifest(code.path(MANIFEST), code.shown(MANIFEST))
    except BookError as error:
        return Book(settings, chapters, (*problems, error.problem()))
    return _Reader(settings, code, manifest).read(chapters, list(problems))


class _Reader:
    def __init__(self, settings: Settings, code: CodeDir, manifest: Manifest) -> None:
        self.settings, self.code, self.manifest = settings, code, manifest
        self.tables_of: dict[str, list[str]] = defaultdict(list)  # by source
        for title, source in manifest.sources.items():
            self.tables_of[code.canonical(source)].append(title)
        self.examples: dict[str, Example] = {}
        self.broken = dict(manifest.broken)
        self.names: dict[str, str] = {}
        self.floors: dict[str, str] = {}
        self.places: dict[str, list[Place]] = defaultdict(list)
        self.users: dict[Use, tuple[str, ...]] = {}
        self.excerpts: dict[Use, Excerpt] = {}
        self.references: list[Reference] = []
        self.sources: dict[str, Source] = {}

    def read(self, chapters: tuple[Chapter, ...], problems: list[Problem]) -> Book:
        for title, table in self.manifest.tables.items():
            self._define(title, table)
        for title in self.manifest.tables:
            self._link_floor(title)
        for use in (use for chapter in chapters for use in chapter.uses):
            try:
                self.users[use] = self._resolve_use(use)
            except BookError as error:
                problems.append(error.at(use.place))
        places = self._all_places()
        for name, cause in self.broken.items():
            first, *others = dict.fromkeys(places[name])
            problems.append(Problem(first, cause.at(first).message, example=name, also=tuple(others)))
        return Book(
            self.settings,
            chapters,
            tuple(problems),
            sources=self.sources,
            examples=self.examples,
            names=self.names,
            floors=self.floors,
            places=places,
            users=self.users,
            excerpts=self.excerpts,
            references=tuple(self.references),
            env=environment_digest(self.settings.options.env),
        )

    def _all_places(self) -> dict[str, tuple[Place, ...]]:
        """An example that no page names is placed where it serves as a floor, or else in the manifest."""
        places = {name: tuple(found) for name, found in self.places.items()}
        for name, floor in self.floors.items():
            if name != floor:
                places.setdefault(floor, places.get(name, (self.manifest.place(name),))[:1])
        for name in self.examples:
            places.setdefault(name, (self.manifest.place(name),))
        for name, cause in self.broken.items():
            if name not in places or places[name][0].file == self.manifest.name:
                places[name] = (cause.place or places.get(name, (self.manifest.place(name),))[0],)
        return places

    def _source(self, name: str) -> Source:
        if name not in self.sources:
            self.sources[name] = Source(tuple(self.code.lines(name)), syntax_of(name))
        return self.sources[name]

    def _define(self, name: str, table: Table) -> None:
        try:
            self.examples[name] = make_example(name, table, self.code, self.settings)
            self._source(self.examples[name].source)
        except BookError as error:
            if isinstance(error, FieldError) and name in self.manifest.tables:
                error = BookError(f"[{name}]: {error}", self.manifest.place(name, error.key))
            self.broken[name] = error

    def _link_floor(self, name: str) -> None:
        typed = self.manifest.tables[name].floor
        if typed is None or name in self.broken:
            return
        try:
            floor = self._resolve(typed)
            if floor in self.examples and len(self.examples[floor].cases) > 1:
                raise BookError("a floor cannot have a sweep")
        except BookError as error:
            self.broken[name] = BookError(f"[{name}]: floor: {error}", self.manifest.place(name, "floor"))
            del self.examples[name]
        else:
            self.floors[name] = floor
            self.floors.setdefault(floor, floor)

    def _resolve_use(self, use: Use) -> tuple[str, ...]:
        """The examples behind a directive."""
        directive = use.directive
        if isinstance(directive, Quote):
            return self._resolve_quote(use, directive)
        typed = directive.names()
        if isinstance(directive, Timed) and directive.machine is not None:
            # Figures from elsewhere may be of programs that the book does not have.
            typed = tuple(name for name in typed if self._is_table(name) or self.code.has(name))
        names = tuple(map(self._resolve, typed))
        for name in names:
            self.places[name].append(use.place)
        return names

    def _resolve_quote(self, use: Use, quote: Quote) -> tuple[str, ...]:
        source = self._locate(self.manifest.sources.get(quote.source, quote.source))
        lines = self._source(source).lines
        names = tuple(self.tables_of.get(source, ()))
        if not names and toolchain_for(source, self.settings.options.toolchains):
            names = (self._resolve_path(source),)
        for name in names:
            self.places[name].append(use.place)
        self.references += excerpts.references(use, quote, source)
        self.excerpts[use] = excerpts.select(quote, source, lines)
        return names

    def _resolve(self, typed: str) -> str:
        """The name of the example that an author means, which is made now if it is a bare path."""
        if typed not in self.names:
            self.names[typed] = typed if self._is_table(typed) else self._resolve_path(typed)
        return self.names[typed]

    def _is_table(self, name: str) -> bool:
        return name in self.manifest.tables or name in self.manifest.broken

    def _locate(self, typed: str) -> str:
        if "." not in typed and not self.code.has(typed):
            known = suggest(typed, [*self.manifest.sources, *self.code.all_files()])
            raise BookError(f"`{typed}` is neither a table in {self.manifest.name} nor a file{known}")
        return self.code.locate(typed)

    def _resolve_path(self, typed: str) -> str:
        source = self._locate(typed)
        titles = self.tables_of.get(source)
        if not titles:
            if self._is_table(source):
                raise BookError(f"the table [{source}] has another file as its source; rename the table")
            if source not in self.examples and source not in self.broken:
                self._define(source, Table(source))
            return source
        tables = self.manifest.tables
        plain = [title for title in titles if title not in tables or not tables[title].replace]
        if len(plain) != 1:
            choices = ", ".join(f"`{title}`" for title in plain or titles)
            raise BookError(f"`{typed}` does not say which example is meant; use a table's name: {choices}")
        return plain[0]
