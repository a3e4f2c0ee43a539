"""Figures and words that stand inside a sentence."""

from msgspec import Struct

from bendbook.model import lanes
from bendbook.model.directives import Availability, Checksum, Speedup, Time, Useful
from bendbook.model.results import Mark, Status
from bendbook.render import badges
from bendbook.render.cells import MEASURING, caveats, figure_cell
from bendbook.timing.figures import Ruling
from bendbook.timing.units import show_interval, show_ratio, show_share
from bendbook.verify.ledger import Basis, Compared, Reading
from bendbook.verify.verdict import Verdict


class InlineView(Struct, frozen=True):
    text: str
    title: str = ""
    marks: tuple[str, ...] = ()
    code: bool = False

    def __str__(self) -> str:
        return self.text + (f" ({', '.join(self.marks)})" if self.marks else "")


def time(directive: Time, reading: Reading) -> InlineView:
    if reading.figure is None:
        return _absent(directive, reading)
    cell = figure_cell(reading, published=directive.per == 1)
    spread = f"Range {cell.spread}. " if cell.spread else ""
    return InlineView(cell.text, spread + badges.provenance(reading.results), _marks(reading) + cell.marks)


def speedup(directive: Speedup, compared: Compared) -> InlineView:
    ratio = compared.ratio
    if ratio is None:
        return _absent(directive, compared)
    text = show_ratio(ratio, directive.bounds)
    interval = show_interval(ratio) if ratio.resolved else ""
    # In the text and not among the marks, so that no template can show the figure without it.
    if compared.ruling is Ruling.UNSETTLED:
        text += f" ({interval}, not confirmed)" if interval else " (not confirmed)"
    if not interval:
        spread = ""
    elif ratio.rounds:
        spread = f"95% interval {interval}, from {ratio.rounds} round{'s' * (ratio.rounds > 1)}. "
    else:
        spread = f"Range {interval}. "
    marks = _marks(compared) + caveats(compared, against=directive.against is not None)
    return InlineView(text, spread + badges.provenance(compared.results), marks)


def checksum(directive: Checksum, verdict: Verdict) -> InlineView:
    results = verdict.ledger.at_one_point(directive.example, None, directive.at)
    state, note = badges.describe(verdict.book.examples[results[0].example], results)
    expected = verdict.cases[results[0].case].expected
    found = [result for result in results if result.value]
    if not found:
        return InlineView(MEASURING if state == "pending" else "not verified here", note)
    marks = ("failed",) if state == "failed" else badges.marks(found)
    # With a tolerance the lanes may differ a little; the value that they were held to is the book's.
    return InlineView(str(expected if expected and not marks else found[0].value), note, marks, code=True)


def availability(directive: Availability, verdict: Verdict) -> InlineView:
    """The end of a sentence that begins "This lane"."""
    result = next((r for r in verdict.ledger.of(directive.example) if str(r.lane) == directive.lane), None)
    if result is None or result.status is Status.PENDING:
        return InlineView(MEASURING)
    if not result.passed:
        return InlineView(f"did not run here: {result.reason}")
    kind = "the CPU device " if result.lane == lanes.GPU_ON_CPU else ""
    return InlineView(f"ran here, on {kind}{result.measurement.device}")


def useful(directive: Useful, verdict: Verdict) -> InlineView:
    result = verdict.ledger.at_one_point(directive.example, directive.machine, directive.at, directive.lane)[
        0
    ]
    basis, lockstep = Basis((result,), result.reason), result.measurement.lockstep
    if lockstep is None or result.status is Status.FAILED:
        return _absent(directive, basis)
    title = f"Of {lockstep.width} lanes, with {result.measurement.device}. {badges.provenance([result])}"
    return InlineView(show_share(lockstep.useful), title, tuple(m for m in _marks(basis) if m != Mark.DRAFT))


def _absent(directive: Time | Useful, basis: Basis) -> InlineView:
    if basis.pending:
        return InlineView(MEASURING)
    where = "here" if directive.machine is None else f"on {directive.machine}"
    return InlineView(f"not measured {where}", basis.missing)


def _marks(basis: Basis) -> tuple[str, ...]:
    origin = basis.results[0].origin
    marks = badges.marks(basis.results, draft=True)
    if origin.citation:
        return ("cited", *marks)
    return (f"on {origin.name}", *marks) if origin.name else marks
