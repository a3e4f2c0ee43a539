"""`machines`: an index of every source of figures."""

from msgspec import Struct

from bendbook.directives.base import Directive
from bendbook.directives.cells import provenance
from bendbook.model.chapters import Use
from bendbook.model.verdict import Verdict, View
from bendbook.text.words import count, listed


class MachineEntry(Struct, frozen=True):
    name: str
    provenance: str
    url: str | None
    devices: str
    examples: str


class MachinesView(View):
    template = "machines.html"
    entries: list[MachineEntry]


class Machines(Directive, frozen=True):
    def view(self, use: Use, verdict: Verdict) -> MachinesView:
        entries = []
        for name, origin in verdict.results.origins.items():
            results = [result for result in verdict.results.all if result.origin.name == name]
            devices = listed(filter(None, (r.measurement.device for r in results if r.lane.on_device)))
            examples = count(len({result.example for result in results}), "example")
            entries.append(
                MachineEntry(name or "this build", provenance(results), origin.url, devices, examples)
            )
        return MachinesView(entries)
