"""`checks`: a table of the lanes of examples that are too slow to time, or whose times do not matter."""

from bendbook.directives.base import Directive
from bendbook.directives.cells import Cell
from bendbook.directives.series import Names
from bendbook.directives.tables import Column, TableView, table_of
from bendbook.model.chapters import Need, Use
from bendbook.model.measurements import Ending
from bendbook.model.results import Result
from bendbook.model.verdict import Verdict


class Checks(Directive, frozen=True):
    examples: Names

    def needs(self) -> list[Need]:
        return [Need(example) for example in self.examples]

    def view(self, use: Use, verdict: Verdict) -> TableView:
        results = [result for name in self.examples for result in verdict.results.of(name)]
        return table_of(results, [Column("Status", _status, "")], verdict)


def _status(result: Result) -> Cell:
    if result.measurement.ending is Ending.RAN:
        return Cell("verified")
    return Cell("rejected" if result.measurement.ending is Ending.REJECTED else "compiled")
