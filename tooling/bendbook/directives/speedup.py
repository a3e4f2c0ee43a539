"""`speedup`: the time of a baseline divided by this one. With a bound, it is a claim."""

import math
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from bendbook.checks.claims import check_claim, check_figure, claims_are_required, unjudged_claim
from bendbook.directives.base import InlineView
from bendbook.directives.cells import caveats, inline_marks, not_measured, provenance
from bendbook.directives.time import Time
from bendbook.model.chapters import At, Need, Use
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.jobs import Bounds, Comparison, Term
from bendbook.model.problems import BookError
from bendbook.model.results import Mark
from bendbook.model.verdict import Verdict
from bendbook.text.words import count
from bendbook.timing.figures import Ruling, rule
from bendbook.timing.readings import Compared, compare
from bendbook.timing.units import show_interval, show_ratio

Bound = Annotated[float, Meta(gt=0)] | None


class Speedup(Time, frozen=True):
    positional = ("example", "lane", "over")
    over: str | None = None
    against: str | None = None
    over_at: At = None
    over_metric: str | None = None
    at_least: Bound = None
    at_most: Bound = None
    min_cores: int = 1
    stale_ok: bool = False
    same: bool = False

    def needs(self) -> list[Need]:
        return self._baseline.needs() + super().needs()

    def comparison(self, terms: tuple[Term, ...]) -> Comparison:
        return Comparison(terms, self._bounds if len(terms) == 2 else None, self.min_cores)

    def checks(self, use: Use, verdict: Verdict) -> Iterator[Check]:
        compared = self._compare(verdict)
        if self.same and compared.ratio and not compared.same_answers and not compared.has(Mark.OLD):
            yield Check(
                use.place, Subject(Topic.FIGURE, use), State.FAILED, self._different_answers(compared)
            )
        if self._bounds is None and not (self.same and compared.missing):
            yield check_figure(use, compared, compared.ratio)
        else:
            yield unjudged_claim(verdict, use, compared, stale_ok=self.stale_ok) or self._claim(
                use, verdict, compared
            )

    def view(self, use: Use, verdict: Verdict) -> InlineView:
        compared = self._compare(verdict)
        if (ratio := compared.ratio) is None:
            return not_measured(compared, self.machine)
        text, interval = show_ratio(ratio, self._bounds), show_interval(ratio) if ratio.resolved else ""
        # In the text and not among the marks, so that no template can show the figure without it.
        if any(check.state is State.UNSETTLED for check in verdict.about(use)):
            text += f" ({interval}, not confirmed)" if interval else " (not confirmed)"
        note = provenance(compared.results)
        if interval and ratio.rounds:
            note = f"95% interval {interval}, from {count(ratio.rounds, 'round')}. {note}"
        elif interval:
            note = f"Range {interval}. {note}"
        return InlineView(
            text, note, inline_marks(compared) + caveats(compared, against=self.against is not None)
        )

    @property
    def _bounds(self) -> Bounds | None:
        if self.at_least is None and self.at_most is None:
            return None
        return Bounds(self.at_least or 0, self.at_most or math.inf)

    @property
    def _baseline(self) -> Time:
        differs = self.against or self.over_at is not None or self.over_metric
        own_point = self.at if self.against is None else None
        return Time(
            self.against or self.example,
            self.over or (self.lane if differs else "cpu:1"),
            self.per,
            machine=self.machine,
            net=self.net and not self.over_metric,
            metric=self.over_metric or self.metric,
            at=own_point if self.over_at is None else self.over_at,
        )

    def _compare(self, verdict: Verdict) -> Compared:
        if self._bounds and self._bounds.at_least > self._bounds.at_most:
            raise BookError("`at_least` is greater than `at_most`")
        compared = compare(self._baseline.reading(verdict), self.reading(verdict), verdict.book)
        if self._baseline.needs() == super().needs():
            raise BookError("this compares a time with itself; name the baseline with `over` or `against`")
        cores = verdict.results.origins[self.machine].cores
        if cores is not None and cores < self.min_cores:
            return Compared((), f"it needs {self.min_cores} cores, and the machine has {cores}")
        return compared

    def _claim(self, use: Use, verdict: Verdict, compared: Compared) -> Check:
        ratio, baseline, is_draft = compared.ratio, self._baseline, compared.has(Mark.DRAFT)
        assert ratio and self._bounds
        bounds = {"at least": self.at_least, "at most": self.at_most}
        wanted = " and ".join(f"{words} {bound:g}×" for words, bound in bounds.items() if bound)
        over = (
            baseline.lane if baseline.example == self.example else f"`{baseline.example}` on {baseline.lane}"
        )
        expected = f"a speed-up of {wanted} for `{self.example}` on {self.lane} over {over}"
        found = show_ratio(ratio, self._bounds)
        if spread := show_interval(ratio):
            found += f" ({'95% interval' if ratio.rounds else 'range'} {spread})"
        if is_draft:
            found += " in draft samples"
        if ratio.busy:
            found += " on a busy machine"
        ruling = rule(ratio, self._bounds, final=self.machine is not None, draft=is_draft)
        if self.machine and not ratio.resolved and ruling is Ruling.UNSETTLED:
            raise BookError(
                f"this claim can never be checked on `{self.machine}`: a time is below resolution"
            )
        subject = Subject(Topic.CLAIM, use, jobs=verdict.jobs_of(compared.results))
        required = claims_are_required(verdict) and not is_draft
        return replace(check_claim(subject, ruling, expected, found, required=required), figure=ratio)

    def _different_answers(self, compared: Compared) -> str:
        if compared.same_answers is None:
            return f"`same=true` cannot be checked: `{self.machine}` gives no checksums"
        sides = [result for result in compared.results if result.example != result.floor] or compared.results
        values = " and ".join(f"`{result.case}` gave {result.value}" for result in (sides[0], sides[-1]))
        return f"different answers: {values}; mend one of them, or remove `same=true`"
