"""From a book's files to a `Book`: every name in a chapter is resolved to an example or an excerpt."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from bendbook.directives.chart import Chart
from bendbook.directives.figures import Operand
from bendbook.directives.quote import Define, Included, Quote
from bendbook.directives.size import Size
from bendbook.model.book import Book, Excerpt, Reference, Source, Syntax
from bendbook.model.chapters import Chapter, Sizes, Use
from bendbook.model.examples import Example, Table
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.settings import Settings
from bendbook.scan import excerpts, included
from bendbook.scan.chapters import read_chapters
from bendbook.scan.code_dir import MAX_INPUT_BYTES, CodeDir
from bendbook.scan.examples import Makers
from bendbook.scan.inline import read_inline
from bendbook.scan.manifest import Manifest, read_manifest
from bendbook.scan.published import with_published
from bendbook.scan.rust_fences import check_attributes, keys_for
from bendbook.scan.specs import read_spec
from bendbook.store.schema import FieldError, convert
from bendbook.text.plain import normalise, split_lines
from bendbook.text.transcripts import ANY
from bendbook.text.words import suggest
from bendbook.toolchains.commands import environment_digest
from bendbook.toolchains.registry import Toolchains
from bendbook.toolchains.rust.cargo import manifests_above


def scan(settings: Settings, paths: Iterable[Path]) -> Book:
    chapters, problems = read_chapters(settings, paths)
    code, uses = CodeDir(settings), [use for chapter in chapters for use in chapter.uses]
    try:
        toolchains = Toolchains(settings.options)
        inline, refused = read_inline(uses, code, toolchains)
        problems += refused.values()
        main_of = partial(_main_of, code, toolchains)
        manifest = read_manifest(code, inline, main_of)
    except BookError as error:
        problems.append(error.at(error.place or settings.place_of_option("languages")))
        return Book(settings, chapters, tuple(problems))
    uses = [use for use in uses if use not in refused]
    return with_published(
        _Reader(settings, code, toolchains, manifest, uses).read(chapters, uses, problems), code
    )


def _main_of(code: CodeDir, toolchains: Toolchains, typed: str) -> str:
    """A project's folder, or the file that marks it, stands for its program."""
    for toolchain in toolchains.active:
        for mark, main in toolchain.folder_mains.items():
            folder = posixpath.dirname(typed) if posixpath.basename(typed) == mark else typed
            if code.has(posixpath.join(folder, mark)):
                return posixpath.join(folder, main)
    return typed


class _Reader:
    def __init__(
        self, settings: Settings, code: CodeDir, toolchains: Toolchains, manifest: Manifest, uses: list[Use]
    ) -> None:
        self.settings, self.code, self.toolchains, self.manifest = settings, code, toolchains, manifest
        needs = (need for use in uses for need in use.directive.needs())
        apart = {need.example for need in needs if need.timed or need.product or need.picture}
        self.makers = Makers(
            manifest, code, toolchains, apart | {table.floor or "" for table in manifest.tables.values()}
        )
        self.wrappers = {code.canonical(table.wrapper) for table in manifest.tables.values() if table.wrapper}
        self.attributes: dict[str, set[str]] = defaultdict(set)  # of the fences that include each file
        for use in uses:
            if isinstance(use.directive, Included) and "ignore" not in use.attributes:
                self.attributes[code.canonical(use.directive.source)] |= use.attributes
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
        self.modules: set[str] = set()
        self.sizes: Sizes = {}
        self.specs: dict[Use, dict[str, Any]] = {}
        self._made: dict[str, Example] = {}

    def read(self, chapters: tuple[Chapter, ...], uses: list[Use], problems: list[Problem]) -> Book:
        for title in self.makers.chains.order:
            self._define(title, self.manifest.tables[title])
        for title in self.manifest.tables:
            self._link_floor(title)
        for title, inline in self.manifest.inline.items():
            self.places[title].append(inline.place)
        self.modules = self._modules(uses)
        for use in uses:
            try:
                self.users[use] = self._resolve_use(use)
            except BookError as error:
                problems.append(error.at(use.place))
        places = self._all_places()
        for name, cause in self.broken.items():
            first, *others = dict.fromkeys(places[name])
            problems.append(
                Problem(first, cause.at(first).message, cause.detail, example=name, also=tuple(others))
            )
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
            sizes=self.sizes,
            specs=self.specs,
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

    def _modules(self, uses: list[Use]) -> set[str]:
        """The quoted files that are parts of other examples, and no programs of their own."""
        quoted: dict[str, Example] = {}
        programs = list(self.examples.values())
        for use in uses:
            quotes = [use.directive.source] if isinstance(use.directive, Quote) else []
            if "ignore" in use.attributes:
                continue
            for typed in quotes or [need.example for need in use.directive.needs()]:
                if self._is_table(typed) or (example := self._bare(typed)) is None:
                    continue
                if quotes and not self._has_entry_point(example.source):
                    quoted[example.source] = example
                else:
                    programs.append(example)
        parts = {name for example in quoted.values() for name in example.parts}
        modules = {name for example in programs for name in example.parts}
        # Those that nothing imports go first. Of files that only import each other, the first is the program.
        for source in sorted(quoted, key=parts.__contains__):
            if source not in modules:
                modules |= quoted[source].parts
                programs.append(quoted[source])
        return modules & quoted.keys() - {example.source for example in programs}

    def _bare(self, typed: str) -> Example | None:
        """What a path would be as an example of its own. Its faults are reported where it is resolved."""
        source = self.code.canonical(typed)
        if source in self.tables_of or source in self.wrappers or not self.toolchains.for_file(source):
            return None
        with suppress(BookError):
            return self._make(source, self._table_for(source))
        return None

    def _table_for(self, source: str) -> Table:
        """Of a path that has none in the manifest."""
        attributes = self.attributes.get(source, set())
        if not attributes or not self.code.has(source):
            return Table(source)
        in_package = any(map(self.code.has, manifests_above(source)))
        attributes = attributes if self._has_entry_point(source) else attributes - {"should_panic", "no_run"}
        return convert(keys_for(attributes, in_package=in_package) | {"source": source}, Table)

    def _has_entry_point(self, source: str) -> bool:
        reader = self.toolchains.reader(source)
        return bool(reader and reader.has_entry_point(source, self.code.data(source)))

    def _source(self, name: str) -> Source:
        if name not in self.sources:
            text, syntax = self.code.text(name), self.toolchains.syntax_of(name)
            lines = tuple(split_lines(text))
            self.sources[name] = Source(lines, syntax, text.endswith("\n"), self.code.fences.get(name))
        return self.sources[name]

    def _make(self, name: str, table: Table) -> Example:
        if name not in self._made:
            self._made[name] = self.makers.example(name, table)
        return self._made[name]

    def _define(self, name: str, table: Table) -> None:
        try:
            if table.continues in self.broken:
                raise FieldError("continues", f"it continues `{table.continues}`, which has a problem")
            self.examples[name] = example = self._make(name, table)
            program = example.cases[0].program
            if example.steps and not self._source(example.source).fence:
                self.sources[example.source] = replace(
                    self.sources[example.source], syntax=Syntax(program.tool.language, ANY)
                )
            for source in (example.source, program.source):
                self._source(source)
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
        for part in directive.parts() if isinstance(directive, Operand) else ():
            if isinstance(part, Size) and part.product is None:
                self.sizes[part.counts, part.source] = self._count(part)
        if isinstance(directive, Chart) and directive.spec:
            self.specs[use] = read_spec(directive.spec, use.place, self.settings)
        if use.pasted and use.pasted.file:
            self._source(use.pasted.file)
        needs = directive.needs()
        if directive.recording is not None:  # its times may be of programs that the book does not have
            needs = [n for n in needs if not n.timed or self._is_table(n.example) or self.code.has(n.example)]
        names = tuple(self._resolve(need.example) for need in needs)
        for name in names:
            self.places[name].append(use.place)
        return names

    def _count(self, size: Size) -> int:
        source = self._locate(self.manifest.sources.get(size.source, size.source))
        if size.counts == "lines":
            return len(normalise(self.code.data(source, MAX_INPUT_BYTES)).splitlines())
        return (
            len(self.code.data(source))
            if source in self.code.fences
            else self.code.path(source).stat().st_size
        )

    def _resolve_quote(self, use: Use, quote: Quote) -> tuple[str, ...]:
        if isinstance(quote, Define) and quote.source not in self.manifest.sources:
            return (quote.source,)  # its table is broken, and says so
        check_attributes(use.attributes)
        named = not isinstance(quote, Included) and self.manifest.sources.get(quote.source)
        locate = self.code.locate if isinstance(quote, Included) else self._locate
        source = locate(named or quote.source)
        file = self._source(source)
        names = tuple(self.tables_of.get(source, ()))
        is_program = (
            source not in self.modules and source not in self.wrappers and "ignore" not in use.attributes
        )
        if not names and is_program and self.toolchains.for_file(source):
            names = (self._resolve_path(source),)
        for name in names:
            self.places[name].append(use.place)
        self.references += excerpts.references(use, quote, source, file)
        if isinstance(quote, Included):
            self.excerpts[use] = included.select(quote, source, file)
        else:
            excerpt = excerpts.select(quote, source, file.lines, self.toolchains)
            if quote.diff:
                if use.pasted:
                    raise BookError("a tied fence holds the lines of one file, so it takes no `diff`")
                base = self._locate(self.manifest.sources.get(quote.diff, quote.diff))
                excerpt = excerpts.with_changes(excerpt, file.lines, base, self._source(base).lines)
            self.excerpts[use] = excerpts.dedented(excerpt, file.lines) if quote.dedent else excerpt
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
        source = self._locate(_main_of(self.code, self.toolchains, typed))
        titles = self.tables_of.get(source)
        if not titles:
            if self._is_table(source):
                raise BookError(f"the table [{source}] has another file as its source; rename the table")
            if source not in self.examples and source not in self.broken:
                self._define(source, self._table_for(source))
            return source
        tables = self.manifest.tables
        plain = [title for title in titles if title not in tables or not tables[title].replace]
        plain = [
            title for title in plain if title not in tables or tables[title].extends not in plain
        ] or plain
        if len(plain) != 1:
            choices = ", ".join(f"`{title}`" for title in plain or titles)
            raise BookError(f"`{typed}` does not say which example is meant; use a table's name: {choices}")
        return plain[0]
