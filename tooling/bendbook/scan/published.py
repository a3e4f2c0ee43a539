"""What of a book may leave this machine: what a page shows, and what a reader needs in order to run that."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from bendbook.directives.examples import Examples
from bendbook.directives.quote import Included, Quote
from bendbook.model.book import Book, Published
from bendbook.model.examples import Example
from bendbook.model.problems import BookError
from bendbook.scan.code_dir import CodeDir
from bendbook.scan.inputs import locate
from bendbook.store.private import private_among


def with_published(book: Book, code: CodeDir) -> Book:
    shown = {name for name in _named(book) if name in book.examples}
    examples = [book.examples[name] for name in sorted(shown) if book.examples[name].table.publish]
    quoted = {excerpt.source for excerpt in book.excerpts.values()}
    chosen = quoted | {name for example in book.examples.values() for name in _spelt_out(example, code)}
    files = {example.name: example.files - _bare_copies(example, code) for example in examples}
    unasked = [code.path(name) for name in set().union(*files.values()) - chosen]
    private = private_among(unasked, book.settings.code_dir, book.settings.root)
    sources = {example.source for example in examples}
    secret = {
        e.source: e.name for e in book.examples.values() if not e.table.publish and e.source not in sources
    }
    withheld = {}
    for name, own in files.items():
        for file in sorted(own - book.examples[name].placeholders, reverse=True):
            if file in secret:
                withheld[name] = f"it needs `{file}`, and `{secret[file]}` has `publish = false`"
            elif code.path(file) in private:
                advice = "to publish that file, list it by name in `inputs`"
                withheld[name] = f"it needs `{file}`, which {private[code.path(file)]}; {advice}"
    listings = sources | quoted & {name for e in examples for name in e.parts} - secret.keys()
    # Examples that share a run share the last one's archive, and their fences need no listing.
    last = {id(e.cases[0].program): e.name for e in book.examples.values() if e.cases[0].share}
    downloads = {e.name: last.get(id(e.cases[0].program), e.name) for e in examples if e.name not in withheld}
    listings -= {e.source for e in examples if e.cases[0].share and book.sources[e.source].fence}
    published = Published(shown, downloads, listings, withheld, chosen)
    return replace(book, published=published)


def _bare_copies(example: Example, code: CodeDir) -> set[str]:
    return {name for name in example.cases[0].program.inputs if not code.has(name)}


def _named(book: Book) -> Iterator[str]:
    """An include that the host expands has no badge, so it names nothing."""
    staying = {
        part for chapter in book.chapters for span in chapter.spans if span.stays for part in span.parts
    }
    for use, names in book.users.items():
        if use in staying and isinstance(use.directive, Included):
            continue
        if isinstance(use.directive, Examples):
            yield from book.examples
        elif isinstance(use.directive, Quote):
            yield from use.directive.own_examples(use, book)
        else:
            yield from names


def _spelt_out(example: Example, code: CodeDir) -> Iterator[str]:
    """The files that its table names one by one."""
    table = example.table
    yield example.source
    for typed in (
        *table.inputs,
        *table.flags,
        table.expect_file or "",
        table.stdin_file or "",
        table.wrapper or "",
        *table.altered_files,
    ):
        if code.has(typed) or code.has(posixpath.join(posixpath.dirname(example.source), typed)):
            with suppress(BookError):
                yield locate(typed, example.source, code)
