"""What each part of a chapter shows, whatever the output format."""

from msgspec import Struct

from bendbook.model import directives
from bendbook.model.directives import Span, Use
from bendbook.render import badges, charts, inline, outputs, tables
from bendbook.render.badges import Badge
from bendbook.render.code import Code, CodeView, listing_uri
from bendbook.render.geometry import ChartView
from bendbook.render.inline import InlineView
from bendbook.render.outputs import ImageView, OutputView
from bendbook.render.tables import TableView
from bendbook.text.words import count, listed
from bendbook.verify.ledger import Compared, Reading
from bendbook.verify.printed import Drawn, Printed
from bendbook.verify.verdict import Verdict


class Entry(Struct, frozen=True):
    name: str
    source: str
    listing: str
    checksum: str
    badge: Badge


class ExamplesView(Struct, frozen=True):
    entries: list[Entry]


class MachineEntry(Struct, frozen=True):
    name: str
    provenance: str
    url: str | None
    devices: str
    examples: str


class MachinesView(Struct, frozen=True):
    entries: list[MachineEntry]


View = CodeView | OutputView | ImageView | TableView | ChartView | ExamplesView | MachinesView | InlineView


class Views:
    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict
        self.code = Code(verdict)

    def of_span(self, span: Span) -> list[str | View | None]:
        """Text and views in order, with None for what a problem keeps from being shown."""
        use = span.parts[0] if span.parts else None
        if isinstance(use, Use) and use.pasted:
            return [
                self.code.tied(use, span.fence or "")
                if use in self.verdict.book.excerpts
                else self._of_use(use)
            ]
        if span.fence is not None:
            return [self.code.fence(span.parts, span.fence)]
        return [part if isinstance(part, str) else self._of_use(part) for part in span.parts] or [None]

    def _of_use(self, use: Use) -> View | None:
        verdict = self.verdict
        if use in verdict.book.excerpts:
            return self.code.quote(use)
        if use not in verdict.answers:
            return None
        answer = verdict.answers[use]
        match use.directive:
            case directives.Output() as output if isinstance(answer, Printed):
                return outputs.output(use, output, answer, verdict)
            case directives.Image() as image if isinstance(answer, Drawn):
                return outputs.image(image, answer, verdict)
            case directives.Checksum() as checksum:
                return inline.checksum(checksum, verdict)
            case directives.Availability() as availability:
                return inline.availability(availability, verdict)
            case directives.Useful() as useful:
                return inline.useful(useful, verdict)
            case directives.Speedup() as speedup if isinstance(answer, Compared):
                return inline.speedup(speedup, answer)
            case directives.Time() as time if isinstance(answer, Reading):
                return inline.time(time, answer)
            case directives.Timings() as timings:
                return tables.timings(timings, verdict)
            case directives.Checks() as checks:
                return tables.checks(checks, verdict)
            case directives.Chart() as chart:
                return charts.chart(chart, verdict)
            case directives.Examples():
                return self._examples()
            case directives.Machines():
                return self._machines()
        return None

    def _examples(self) -> ExamplesView:
        entries = []
        for name, example in sorted(self.verdict.book.examples.items()):
            values = {self.verdict.cases[case.name].expected for case in example.cases}
            checksum = count(len(values), "value") if len(values) > 1 else str(values.pop() or "")
            badge = self.code.badge(name, named=False)
            entries.append(Entry(name, example.source, listing_uri(example.source), checksum, badge))
        return ExamplesView(entries)

    def _machines(self) -> MachinesView:
        entries = []
        for name, origin in self.verdict.ledger.origins.items():
            results = [result for result in self.verdict.results if result.origin.name == name]
            devices = listed(filter(None, (r.measurement.device for r in results if r.lane.on_device)))
            examples = count(len({result.example for result in results}), "example")
            entries.append(
                MachineEntry(name or "this build", badges.provenance(results), origin.url, devices, examples)
            )
        return MachinesView(entries)
