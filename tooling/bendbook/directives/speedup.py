"""`speedup`: how many times better one figure is than its baseline."""

from collections.abc import Iterator

from msgspec.structs import replace

from bendbook.directives.cells import DIFFERENT_ANSWERS
from bendbook.directives.figures import Quantity
from bendbook.directives.time import Per, Time
from bendbook.model.chapters import At, Need
from bendbook.model.figures import Operation
from bendbook.model.problems import BookError
from bendbook.model.results import Result
from bendbook.model.verdict import Verdict
from bendbook.timing.readings import same_answers


class _Baseline(Time, frozen=True):
    """At the subject's point, as far as it has that."""

    def needs(self) -> list[Need]:
        return [replace(need, loose=True) for need in super().needs()]

    def result(self, verdict: Verdict) -> Result:
        try:
            return super().result(verdict)
        except BookError as error:
            raise BookError(error.message.replace("`at=", "`over_at=")) from error


class Speedup(Quantity, frozen=True):
    positional = ("example", "lane", "over")
    example: str
    lane: str = "cpu"
    over: str | None = None
    against: str | None = None
    over_at: At = None
    over_metric: str | None = None
    same: bool = False
    per: Per = 1
    machine: str | None = None
    net: bool = False
    metric: str | None = None
    at: At = None

    @property
    def advice_on_lanes(self) -> str:
        return "" if self.against else '. To compare two examples, name the baseline with `against="…"`'

    def formula(self) -> Operation:
        return Operation("speedup", self._baseline, self._subject)

    def needs(self) -> list[Need]:
        return self._baseline.needs() + self._subject.needs()

    def caveats(self, verdict: Verdict) -> list[str]:
        differ = self.against and same_answers(*self._sides(verdict), verdict.book) is False
        return [DIFFERENT_ANSWERS] if differ else []

    def faults(self, verdict: Verdict) -> Iterator[str]:
        baseline, subject = self._sides(verdict)
        if baseline is subject and (self._baseline.metric, self._baseline.net) == (self.metric, self.net):
            yield "this compares a time with itself; name the baseline with `over` or `against`"
        if self.same and (same := same_answers(baseline, subject, verdict.book)) is None:
            yield f"`same=true` cannot be checked: `{self.machine or self.metric}` gives no checksums"
        elif self.same and not same:
            values = " and ".join(f"`{result.case}` gave {result.value}" for result in (subject, baseline))
            yield f"different answers: {values}; mend one of them, or remove `same=true`"

    def _sides(self, verdict: Verdict) -> tuple[Result, Result]:
        return self._baseline.result(verdict), self._subject.result(verdict)

    @property
    def _subject(self) -> Time:
        return Time(self.example, self.lane, self.per, self.machine, self.net, self.metric, self.at)

    @property
    def _baseline(self) -> Time:
        differs = self.against or self.over_at is not None or self.over_metric
        at = self.at if self.over_at is None else self.over_at
        if isinstance(self.at, dict) and isinstance(self.over_at, dict) and not self.against:
            at = self.at | self.over_at
        return (_Baseline if self.over_at is None else Time)(
            self.against or self.example,
            self.over or (self.lane if differs else "cpu:1"),
            self.per,
            self.machine,
            self.net and not self.over_metric,
            self.over_metric or self.metric,
            at,
        )
