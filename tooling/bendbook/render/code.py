"""Quotes and outputs, ready for a template."""

from collections import defaultdict

from markupsafe import Markup
from msgspec import Struct

from bendbook.model.book import Excerpt
from bendbook.model.directives import Output, Quote, Use
from bendbook.model.results import Mark
from bendbook.render import badges, downloads
from bendbook.render.badges import Badge
from bendbook.render.highlight import highlighted, highlighted_line, language_of
from bendbook.verify.findings import State
from bendbook.verify.stderr import stderr_name
from bendbook.verify.verdict import Verdict


class Line(Struct, frozen=True):
    number: int | None  # None for a line that the chapter itself holds
    text: str
    html: Markup
    marked: bool = False
    after_gap: bool = False


class Caption(Struct, frozen=True):
    source: str
    lines: str  # empty for a whole file
    listing: str  # relative to the site's root
    fragment: str
    badges: tuple[Badge, ...]


class CodeView(Struct, frozen=True):
    language: str
    lines: list[Line]
    captions: list[Caption]
    title: str = ""
    gap: str = "…"

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def width(self) -> int:
        return len(str(max((line.number or 0 for line in self.lines), default=0)))


class OutputView(Struct, frozen=True):
    title: str
    text: str
    stderr: str
    marks: tuple[str, ...]
    state: badges.State
    note: str
    stderr_checked: bool = True


# Only a preview shows these. The program may be verified, but these lines are not known to be the right ones.
_QUOTE_BADGES = {
    State.NEW: Badge("pending", "these lines are not accepted yet"),
    State.CHANGED: Badge("pending", "these lines have changed"),
    State.MOVED: Badge("failed", "wrong lines: the quoted text has moved"),
    State.AMBIGUOUS: Badge("failed", "wrong lines: the quoted text has moved"),
}


def listing_uri(source: str) -> str:
    return f"bendbook/source/{source}.html"


class Code:
    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self._book = verdict.book
        self._unsound = {
            f.reference.use: _QUOTE_BADGES[f.state] for f in verdict.findings if f.state in _QUOTE_BADGES
        }
        self._misquoted = {problem.place for problem in verdict.misquotes}
        self._used_by: dict[str, list[str]] = defaultdict(list)
        for example in self._book.examples.values():
            for name in example.cases[0].program.files | example.cases[0].program.inputs:
                self._used_by[name].append(example.name)

    def badge(self, name: str, *, named: bool) -> Badge:
        if (example := self._book.examples.get(name)) is None:
            return Badge("failed", "failed", name)
        state, text = badges.describe(example, self._verdict.ledger.local(name))
        return Badge(state, text, name if named else None, downloads.uri_of(name))

    def listing(self, source: str) -> CodeView:
        lines = self.lines(Excerpt(source, (tuple(range(1, len(self._book.sources[source].lines) + 1)),)))
        found = tuple(self.badge(name, named=True) for name in self._used_by[source])
        return CodeView(self._language(source), lines, [Caption(source, "", "", "", found)])

    def lines(self, excerpt: Excerpt) -> list[Line]:
        source = self._book.sources[excerpt.source]
        texts = source.lines
        html = highlighted(
            texts, self._language(excerpt.source), source.syntax.revision, self._book.settings.cache_dir
        )
        return [
            Line(n, texts[n - 1], Markup(html[n - 1]), n in excerpt.highlight, index > 0 and n == group[0])
            for index, group in enumerate(excerpt.groups)
            for n in group
        ]

    def _language(self, source: str) -> str:
        return self._book.sources[source].syntax.lexer or language_of(source)

    def _gap(self, uses: list[Use]) -> str:
        return self._book.sources[self._book.excerpts[uses[0]].source].syntax.gap if uses else "…"

    def caption(self, use: Use) -> Caption:
        excerpt = self._book.excerpts[use]
        ends = [sorted({group[0], group[-1]}) for group in excerpt.groups]
        lines = ("line " if len(ends) == len(ends[0]) == 1 else "lines ") + ", ".join(
            "–".join(map(str, e)) for e in ends
        )
        fragment = "#" + ",".join("-".join(f"L{number}" for number in pair) for pair in ends)
        if excerpt.whole:
            lines = fragment = ""
        return Caption(
            excerpt.source, lines, listing_uri(excerpt.source), fragment, self._badges(use, excerpt.source)
        )

    def _badges(self, use: Use, source: str) -> tuple[Badge, ...]:
        """Those of the examples that ran this very text, or else of the ones that come nearest."""
        assert isinstance(use.directive, Quote)
        if use in self._unsound:
            return (self._unsound[use],)
        if use.place in self._misquoted:
            return (Badge("failed", "its `#|` lines are wrong"),)
        own, examples = self._book.users[use], self._book.examples
        names = [use.directive.source] if use.directive.source in own else own or self._used_by[source]
        names = [name for name in names if name not in examples or not examples[name].table.replace] or names
        found = tuple(self.badge(name, named=len(names) > 1 or not own) for name in names)
        return found or (Badge("unverified", "quoted, not run"),)

    def quote(self, use: Use) -> CodeView:
        excerpt = self._book.excerpts[use]
        return CodeView(
            self._language(excerpt.source), self.lines(excerpt), [self.caption(use)], gap=self._gap([use])
        )

    def fence(self, parts: tuple[str | Use, ...], language: str, title: str, marked: set[int]) -> CodeView:
        """A fence with include lines: its own lines and the included ones, as one block."""
        lines: list[Line] = []
        uses = [part for part in parts if isinstance(part, Use) and part in self._book.excerpts]
        for part in parts:
            if isinstance(part, str):
                lines.append(Line(None, part, Markup(highlighted_line(part, language))))
            elif part in uses:
                lines += self.lines(self._book.excerpts[part])
        lines = [Line(x.number, x.text, x.html, i in marked, x.after_gap) for i, x in enumerate(lines, 1)]
        return CodeView(language, lines, [self.caption(use) for use in uses], title, self._gap(uses))

    def output(self, directive: Output) -> OutputView:
        results = self._verdict.ledger.at_one_point(directive.example, None, directive.at, directive.lane)
        example = self._book.examples[results[0].example]
        state, note = badges.describe(example, results)
        result = next((result for result in results if result.value or result.passed), results[0])
        if example.runnable:
            title, text, stderr = (
                f"Output of {result.case}",
                result.measurement.stdout,
                result.measurement.stderr,
            )
        else:
            title, text, stderr = f"What the compiler says of {result.case}", result.measurement.stderr, ""
        if not text and (result.value or result.passed):
            text = "(nothing)"
        shown = self._verdict.stderr.get(stderr_name(result.case, directive.lane))
        checked = shown is not None and shown.checked
        if shown and shown.problem:
            state, note = "failed", "its stderr has changed"
        elif state == "verified" and example.runnable and example.table.checksum:
            note += "; only a part of this output is checked"
        return OutputView(
            title, text, stderr, ("old",) if Mark.OLD in result.marks else (), state, note, checked
        )
