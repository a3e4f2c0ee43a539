"""Chapters as plain Markdown, for other site generators."""

from urllib.parse import quote

from bendbook.directives.base import InlineView
from bendbook.directives.cells import Cell
from bendbook.directives.chart import ChartView
from bendbook.directives.examples import ExamplesView
from bendbook.directives.image import ImageView
from bendbook.directives.machines import MachineEntry, MachinesView
from bendbook.directives.output import OutputView
from bendbook.directives.tables import TableView
from bendbook.model.chapters import Span
from bendbook.model.jobs import digest
from bendbook.model.verdict import Verdict, View
from bendbook.render import downloads
from bendbook.render.charts import drawing
from bendbook.render.code import CodeView
from bendbook.render.report import REPORT, report
from bendbook.render.site import attachments
from bendbook.render.walk import Writer
from bendbook.text.markdown import escape, fenced, markdown_table


def _cell(cell: Cell) -> str:
    notes = ", ".join(filter(None, [cell.spread, *cell.marks]))
    return f"{cell.text} ({notes})" if notes else cell.text


def _source(view: TableView | ChartView | MachineEntry) -> str:
    return escape(view.provenance) + (f" [Source]({quote(view.url, safe=':/?#&=%')})" if view.url else "")


def _numbers(view: TableView | ChartView, root: str) -> str:
    return f" [Numbers as CSV]({root}{view.sheet.uri})" if view.sheet else ""


def _output(view: OutputView) -> str:
    parts = [f"{escape(view.title)} ({escape(view.note)}):", view.text and fenced(view.text)]
    if view.stderr:
        parts += ["On stderr:" if view.stderr_checked else "On stderr (not checked):", fenced(view.stderr)]
    return "\n\n".join(filter(None, parts))


class Markdown(Writer):
    expands_includes = True

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.files = {REPORT: report(verdict), **attachments(verdict), **downloads.files(verdict)}

    def write(self, view: View | None, span: Span, root: str) -> str:
        match view:
            case InlineView():
                return escape(str(view))
            case CodeView():
                return self._code(view, root)
            case OutputView():
                return _output(view)
            case ImageView():
                shown = f"![{escape(view.alt)}]({root}{view.picture.uri})\n\n" if view.picture else ""
                return f"{shown}{escape(view.title)} ({escape(view.note)})"
            case TableView():
                return self._timings(view, root)
            case ChartView():
                return self._chart(view, root)
            case ExamplesView():
                rows = (map(escape, [e.name, e.source, e.checksum, e.badge.text]) for e in view.entries)
                return markdown_table(["Example", "Source", "Checksum", "Status"], rows)
        assert isinstance(view, MachinesView)
        origins = ([escape(e.name), _source(e), escape(e.devices), e.examples] for e in view.entries)
        return markdown_table(["Name", "Origin", "Devices", "Results"], origins)

    def _code(self, view: CodeView, root: str) -> str:
        signs = {"added": "+", "removed": "-", "": " "} if any(line.change for line in view.lines) else {}
        texts = ((line, signs.get(line.change, "") + line.text) for line in view.lines)
        lines = (f"{view.gap}\n{text}" if line.after_gap else text for line, text in texts)
        parts = [fenced("\n".join(lines), "diff" if signs else view.language)] if view.lines else []
        for caption in view.captions:
            words = [escape(", ".join(filter(None, [caption.source, caption.lines])))]
            for badge in caption.badges:
                link = f" ([download]({root}{quote(badge.download)}))" if badge.download else ""
                words.append(escape(f"{badge.example}: {badge.text}" if badge.example else badge.text) + link)
            parts.append(" · ".join(words))
        return "\n\n".join(parts)

    def _timings(self, view: TableView, root: str) -> str:
        rows = []
        for example, row in ((group.example, row) for group in view.groups for row in group.rows):
            notes = ", ".join(filter(None, [row.lane_note, *row.marks]))
            cells = [_cell(cell) for cell in row.cells] or [row.absence, *[""] * (len(view.headings) - 1)]
            checksum = [str(row.result.value or "")] if view.checksums else []
            lane = f"{row.lane} ({notes})" if notes else row.lane
            case = f"{example}[{row.point}]" if row.point else example
            rows.append(map(escape, [case, lane, *cells, *checksum]))
        headings = ["Example", "Lane", *view.headings, *(["Checksum"] if view.checksums else [])]
        note = f"{escape(view.explanation)} {_source(view)}{_numbers(view, root)}".lstrip()
        return f"{markdown_table(headings, rows)}\n\n{note}"

    def _chart(self, view: ChartView, root: str) -> str:
        parts = [*map(escape, view.notes), f"{escape(view.title)}. {_source(view)}{_numbers(view, root)}"]
        if view.spec:
            svg = drawing(self.verdict.book.settings.cache_dir, view, standalone=True).encode()
            self.files[uri := f"bendbook/charts/{digest(svg)[:16]}.svg"] = svg
            parts.insert(0, f"![{escape(view.description)}]({root}{uri})")
        return "\n\n".join(parts)
