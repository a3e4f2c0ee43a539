"""`examples`: an index of every example."""

from msgspec import Struct

from bendbook.checks.badges import Badge, badge_of
from bendbook.directives.base import Directive
from bendbook.model.addresses import listing_of
from bendbook.model.chapters import Use
from bendbook.model.verdict import Verdict, View
from bendbook.text.words import count


class ExampleEntry(Struct, frozen=True):
    name: str
    source: str
    listing: str
    checksum: str
    badge: Badge


class ExamplesView(View):
    template = "examples.html"
    entries: list[ExampleEntry]


class Examples(Directive, frozen=True):
    def view(self, use: Use, verdict: Verdict) -> ExamplesView:
        entries = []
        for name, example in sorted(verdict.book.examples.items()):
            values = {verdict.expected(case.name) for case in example.cases}
            checksum = count(len(values), "value") if len(values) > 1 else str(values.pop() or "")
            checksum = checksum if example.table.publish else ""
            badge = badge_of(verdict, name, named=False)
            entries.append(
                ExampleEntry(name, example.source, listing_of(example.source, verdict.book), checksum, badge)
            )
        return ExamplesView(entries)
