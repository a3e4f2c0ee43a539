"""The chapters and examples to which a command is limited."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from click import UsageError
from msgspec import Struct

from bendbook.directives.examples import Examples
from bendbook.model.book import Book, Plan, path_key
from bendbook.model.checks import Check, Topic
from bendbook.model.jobs import Comparison, Job
from bendbook.model.settings import Project
from bendbook.model.stored import Pin
from bendbook.text.words import suggest


class Selection(Struct, frozen=True):
    book: Book
    is_whole: bool = False
    chapters: set[str] = set()
    named: set[str] = set()  # the examples that were named
    sources: set[str] = set()  # their files, and those that were named
    examples: set[str] = set()  # those that were named, those that the chapters show, and their floors

    def jobs(self, plan: Plan) -> set[Job]:
        return {job for job in plan.jobs if self.is_whole or job.example in self.examples}

    def comparisons(self, plan: Plan) -> tuple[Comparison, ...]:
        """Those of the chapters, and those that hold nothing but named examples."""
        own = {id(comparison) for use, comparison in plan.compared.items() if use.place.file in self.chapters}
        return tuple(
            each
            for each in plan.comparisons
            if self.is_whole or id(each) in own or all(term.job.example in self.named for term in each.terms)
        )

    def covers(self, check: Check) -> bool:
        subject = check.subject
        if self.is_whole or subject.example in self.named or check.place.file in self.chapters:
            return True
        if subject.topic is not Topic.FILES and subject.source in self.sources:
            return True
        if isinstance(subject.entry, Pin) and subject.use is None:
            return subject.entry.chapter in self.chapters
        if subject.use:
            names = self.book.users.get(subject.use, ())
            return subject.use.place.file in self.chapters or (
                bool(names) and self.named.issuperset(names) and not subject.source
            )
        # A manifest or a lock that cannot be read concerns everything.
        is_general = subject.topic is Topic.BOOK and not subject.example and not subject.entry
        return subject.example in self.examples or (is_general and check.place.file not in self.book.texts)


def selection_of(
    book: Book, chapters: Iterable[str], named: Iterable[str] = (), sources: Iterable[str] = ()
) -> Selection:
    chapters, named = set(chapters), set(named)
    uses = [use for use in book.users if use.place.file in chapters]
    examples = named | {name for use in uses for name in book.examples_behind(use)}
    if any(isinstance(use.directive, Examples) for use in uses):
        examples |= set(book.places)
    for example in [book.examples[name] for name in examples if name in book.examples]:
        if (share := example.cases[0].share) and share.after:  # its own output is told from theirs
            examples.update(earlier.name for earlier in book.chain_of(example))
    examples |= {book.floors[name] for name in examples if name in book.floors}
    return Selection(book, False, chapters, named, set(sources), examples)


def select(book: Book, project: Project, names: Sequence[str]) -> Selection:
    """Each name is a chapter, an example or a file of the code. With none, the whole book."""
    if not names:
        return Selection(book, is_whole=True)
    chapters, examples, sources = set[str](), set[str](), set[str]()
    for name in names:
        if name not in book.places and (chapter := chapter_named(name, project)) in book.texts:
            chapters.add(chapter)
            continue
        path = path_key(name.removeprefix(book.settings.options.code_dir + "/"))
        source = next((source for source in book.sources if path_key(source) == path), path)
        found = {name} & set(book.places) or {e.name for e in book.examples.values() if e.source == source}
        if not found and source not in book.sources:
            known = suggest(name, [*book.places, *book.sources, *book.texts])
            raise UsageError(f"there is no example or chapter `{name}`{known}")
        examples |= found
        for example in filter(None, map(book.examples.get, found)):
            sources |= example.cases[0].program.files.keys()
        sources.add(source)
    return selection_of(book, chapters, examples, sources)


def chapter_named(typed: str, project: Project) -> str:
    """Its path may start at the book's root, at the working folder, or among the chapters."""
    bases = (project.settings.root, Path.cwd(), project.docs_dir.absolute())
    paths = [Path(os.path.normpath(base / typed)) for base in bases]
    return project.settings.name_of(next((path for path in paths if path in project.chapters), paths[0]))
