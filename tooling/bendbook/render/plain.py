"""Chapters as plain Markdown, for other site generators."""

import re
from urllib.parse import quote

from bendbook.model.directives import Chapter
from bendbook.model.jobs import digest
from bendbook.render import downloads
from bendbook.render.cells import Cell
from bendbook.render.code import CodeView
from bendbook.render.geometry import ChartView
from bendbook.render.inline import InlineView
from bendbook.render.outputs import ImageView, OutputView, pictures
from bendbook.render.report import REPORT, report
from bendbook.render.tables import TableView
from bendbook.render.templates import Templates
from bendbook.render.views import ExamplesView, MachinesView, View, Views
from bendbook.verify.verdict import Verdict


def escape(text: str) -> str:
    """Character references mean the same in every Markdown, where backslashes do not."""
    return re.sub(r"[\\`*_{}\[\]<>&|~$\n]", lambda match: f"&#{ord(match[0])};", text)


def fenced(text: str, language: str = "text") -> str:
    marks = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{marks}{language}\n{text}\n{marks}"


def _table(headings: list[str], rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in [headings, ["---"] * len(headings), *rows])


def _cell(cell: Cell) -> str:
    notes = ", ".join(filter(None, [cell.spread, *cell.marks]))
    return f"{cell.text} ({notes})" if notes else cell.text


def _source(provenance: str, url: str | None) -> str:
    return escape(provenance) + (f" [Source]({quote(url, safe=':/?#&=%')})" if url else "")


class Plain:
    def __init__(self, verdict: Verdict) -> None:
        self._views = Views(verdict)
        self._templates = Templates(verdict.book.settings)
        self.files = {REPORT: report(verdict), **pictures(verdict), **downloads.files(verdict)}

    def chapter(self, chapter: Chapter, root: str) -> str:
        text, done, position = chapter.text, "", 0
        for span in (span for span in chapter.spans if not span.stays or span.fence is None):
            done += text[position : span.start]
            position = span.end
            texts = [part for part in span.parts if isinstance(part, str)]
            for view in texts if span.stays else self._views.of_span(span):
                if isinstance(view, str | InlineView):
                    done += view if isinstance(view, str) else escape(str(view))
                elif view is not None:
                    done = with_block(done, self._block(view, root), text[span.end : span.end + 200])
        return done + text[position:]

    def _block(self, view: View, root: str) -> str:
        match view:
            case CodeView():
                return self._code(view, root)
            case OutputView():
                parts = [
                    f"{escape(view.title)} ({escape(view.note)}):",
                    fenced(view.text) if view.text else "",
                ]
                parts += (
                    ["On stderr:" if view.stderr_checked else "On stderr (not checked):", fenced(view.stderr)]
                    if view.stderr
                    else []
                )
                return "\n\n".join(filter(None, parts))
            case ImageView():
                shown = f"![{escape(view.alt)}]({root}{view.picture.uri})\n\n" if view.picture else ""
                return f"{shown}{escape(view.title)} ({escape(view.note)})"
            case TableView():
                return self._timings(view)
            case ChartView():
                return self._chart(view, root)
            case ExamplesView():
                rows = [[e.name, e.source, e.checksum, e.badge.text] for e in view.entries]
                return _table(
                    ["Example", "Source", "Checksum", "Status"], [list(map(escape, row)) for row in rows]
                )
        assert isinstance(view, MachinesView)
        rows = [
            [escape(e.name), _source(e.provenance, e.url), escape(e.devices), e.examples]
            for e in view.entries
        ]
        return _table(["Name", "Origin", "Devices", "Results"], rows)

    def _code(self, view: CodeView, root: str) -> str:
        gap = view.gap + "\n"
        parts = [fenced("\n".join(gap * line.after_gap + line.text for line in view.lines), view.language)]
        for caption in view.captions:
            words = [escape(", ".join(filter(None, [caption.source, caption.lines])))]
            for badge in caption.badges:
                link = f" ([download]({root}{quote(badge.download)}))" if badge.download else ""
                words.append(escape(f"{badge.example}: {badge.text}" if badge.example else badge.text) + link)
            parts.append(" · ".join(words))
        return "\n\n".join(parts)

    def _timings(self, view: TableView) -> str:
        rows = []
        for row in view.rows:
            notes = ", ".join(filter(None, [row.lane_note, *row.marks]))
            cells = [_cell(cell) for cell in row.cells] or [row.absence, *[""] * (len(view.headings) - 1)]
            checksum = [str(row.result.value or "")] if view.checksums else []
            rows.append(
                [row.result.case, row.result.lane + (f" ({notes})" if notes else ""), *cells, *checksum]
            )
        headings = ["Example", "Lane", *map(escape, view.headings), *["Checksum"] * view.checksums]
        return (
            _table(headings, [list(map(escape, row)) for row in rows])
            + "\n\n"
            + _source(view.provenance, view.url)
        )

    def _chart(self, view: ChartView, root: str) -> str:
        parts = [*map(escape, view.notes), f"{escape(view.title)}. {_source(view.provenance, view.url)}"]
        if view.height:
            drawing = self._templates.render("chart.svg", view=view, standalone=True)
            self.files[uri := f"bendbook/charts/{digest(drawing)[:16]}.svg"] = drawing.encode()
            parts.insert(0, f"![{escape(view.description)}]({root}{uri})")
        return "\n\n".join(parts)


def with_block(done: str, block: str, following: str) -> str:
    """Add a block, set off by blank lines and indented to stay inside its list item, quote or admonition."""
    before, _, line = done.rpartition("\n")
    lead = re.match(r"[> \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?", line)
    assert lead
    indent = re.sub(r"[^>\t]", " ", lead[0])
    blank = f"\n{indent.rstrip()}\n{indent}"
    if line != lead[0]:
        done = done.rstrip(" ") + blank
    elif line == indent and before.rpartition("\n")[2].strip("> \t"):
        done = before + blank
    done += block.replace("\n", f"\n{indent}")
    rest, _, later = following.partition("\n")
    if rest.strip():
        return done + blank
    return done + f"\n{indent.rstrip()}" * bool(later.partition("\n")[0].strip("> \t"))
