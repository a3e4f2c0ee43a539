"""What all directives that give one figure have in common: computing it, showing it, and bounding it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from bendbook.checks.claims import check_claim, check_figure, claims_are_required, unjudged_claim
from bendbook.directives.base import Directive, InlineView
from bendbook.directives.cells import (
    UNCERTAIN,
    WITHIN_NOISE,
    caveats_of,
    explained,
    inline_marks,
    not_measured,
    provenance,
)
from bendbook.model.chapters import Need, Sizes, Use
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.examples import Filled
from bendbook.model.figures import Bounds, Figure, Operation, leaves_of, with_leaves
from bendbook.model.jobs import Comparison, Term
from bendbook.model.problems import BookError
from bendbook.model.results import Mark
from bendbook.model.units import Unit, is_count, is_unit_of, kind_of, parse_quantity, parse_unit
from bendbook.model.verdict import Verdict
from bendbook.text.words import count
from bendbook.timing.arithmetic import MayBeZero, work_out
from bendbook.timing.display import show_figure, show_interval, show_range, unit_of, with_unit
from bendbook.timing.figures import Ruling, rule
from bendbook.timing.readings import Reading

Bound = float | str | None
OF_THE_WHOLE = ("at_least", "at_most", "unit", "show", "text")  # a part of an expression takes none of these
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "/"}


class Operand(Directive, frozen=True):
    """A directive that can be computed with."""

    is_inline = True

    def formula(self) -> "Operation | Operand":
        """Its leaves are operands that can be read, and numbers."""
        return self

    def read(self, verdict: Verdict) -> Reading:
        raise NotImplementedError

    def known(self, sizes: Sizes) -> Figure | None:
        """Its figure, if nothing need run for that."""
        return None

    def parts(self) -> list["Operand"]:
        """Itself, and the directives that its author wrote inside it."""
        return [self]

    def caveats(self, verdict: Verdict) -> Iterable[str]:
        return ()

    def faults(self, verdict: Verdict) -> Iterable[str]:
        """What it says must be so, beside any bounds, and is not."""
        return ()


class Quantity(Operand, frozen=True, kw_only=True):
    """An operand that a page shows as a figure. With a bound, it is a claim."""

    at_least: Bound = None
    at_most: Bound = None
    unit: Filled | None = None
    show: Literal["median", "range"] | None = None
    text: Filled | None = None
    min_cores: int = 1
    stale_ok: bool = False

    def comparison(self, terms_of: Callable[[Need], Sequence[Term]], sizes: Sizes) -> Comparison:
        def planned(leaf: Operand | float) -> Term | Figure | None:
            if not isinstance(leaf, Operand):
                return Figure.of(leaf)
            terms = [term for need in leaf.needs() for term in terms_of(need)]
            return terms[0] if len(terms) == 1 else leaf.known(sizes)

        formula = with_leaves(self.formula(), planned)
        leaves = leaves_of(formula)
        terms = tuple(leaf for leaf in leaves if isinstance(leaf, Term))
        return Comparison(terms, None if None in leaves else formula, self.bounds(), self._min_cores)

    def checks(self, use: Use, verdict: Verdict) -> Iterator[Check]:
        reading, bounds = self.reading(verdict), self.bounds()
        if reading.figure and not reading.has(Mark.OLD):
            for fault in (fault for part in self.parts() for fault in part.faults(verdict)):
                yield Check(use.place, Subject(Topic.FIGURE, use), State.FAILED, fault)
        must_be_measured = reading.missing and any(getattr(part, "same", False) for part in self.parts())
        if bounds is None and not must_be_measured:
            yield check_figure(use, reading)
        else:
            yield unjudged_claim(verdict, use, reading, stale_ok=self.takes_stale) or self._claim(
                use, verdict, reading
            )

    def view(self, use: Use, verdict: Verdict) -> InlineView:
        reading = self.reading(verdict)
        if (figure := reading.figure) is None:
            absent = not_measured(reading, self.recording)
            return replace(absent, text=f"{self.text} ({absent.text})") if self.text else absent
        unit = self._unit(figure)
        number, interval = show_figure(figure, unit, self.bounds()), show_interval(figure, unit)
        if self.show == "range" and figure.resolved:
            number = show_range(figure, unit, digits=2) or number
        text, note = self.text or number, self._note(reading, figure, unit, number)
        marks = [*inline_marks(reading, verdict.book.settings.options.machine), *caveats_of(reading)]
        marks += (word for part in self.parts() for word in part.caveats(verdict))
        states = {check.state for check in verdict.about(use, Topic.CLAIM)}
        if State.UNSETTLED in states:
            # In the text and not among the marks, so that no template can show the figure without it.
            text += f" ({interval}, not confirmed)" if interval and figure.resolved else " (not confirmed)"
        if State.UNSETTLED in states or self.text or self.show == "range":
            marks = [mark for mark in marks if mark not in (UNCERTAIN, WITHIN_NOISE)]
        return InlineView(text, f"{note} {explained(marks)}".rstrip(), tuple(dict.fromkeys(marks)))

    def reading(self, verdict: Verdict) -> Reading:
        def read(leaf: Operand | float) -> Reading:
            return (
                leaf.read(verdict)
                if isinstance(leaf, Operand)
                else Reading((), "", Figure.of(leaf), f"{leaf:,.15g}")
            )

        readings = with_leaves(self.formula(), read)
        results = tuple(result for reading in leaves_of(readings) for result in reading.results)
        whole = Reading(results, subject=_subject(readings))
        origin = verdict.results.origins.get(self.recording)
        if origin and origin.cores is not None and origin.cores < self._min_cores:
            return Reading((), f"it needs {self._min_cores} cores, and the machine has {origin.cores}")
        for reading in reversed(leaves_of(readings)):
            if reading.figure is None:
                return replace(whole, missing=reading.missing)
        try:
            return replace(whole, figure=work_out(with_leaves(readings, lambda reading: reading.figure)))
        except MayBeZero:
            if whole.has(Mark.DRAFT) or whole.has(Mark.OLD):
                return replace(whole, missing="a draft has too few rounds to tell its divisor from zero")
            raise

    def bounds(self) -> Bounds | None:
        """In the figure's base unit."""
        if self.at_least is None and self.at_most is None:
            if self.text:
                raise BookError("`text` needs `at_least` or `at_most`, or nothing would check those words")
            return None
        amounts = {name: unit.to_base(number) for name, (number, unit) in self._limits().items()}
        if (bounds := Bounds(**amounts)).at_least > bounds.at_most:
            raise BookError("`at_least` is greater than `at_most`")
        return bounds

    @property
    def takes_stale(self) -> bool:
        return any(getattr(part, "stale_ok", False) for part in self.parts())

    @property
    def _min_cores(self) -> int:
        return max(getattr(part, "min_cores", 1) for part in self.parts())

    def _limits(self) -> dict[str, tuple[float, Unit]]:
        given = {"at_least": self.at_least, "at_most": self.at_most}
        return {name: parse_quantity(str(bound)) for name, bound in given.items() if bound is not None}

    def _unit(self, figure: Figure) -> Unit:
        """The one in which it is shown. Raises if that, or a bound's, does not fit."""
        unit = parse_unit(self.unit) if self.unit else unit_of(figure)
        is_divided = len(self.parts()) > 1 or getattr(self, "per", 1) != 1
        if not is_unit_of(unit, figure.unit, is_divided=is_divided) or (figure.shown_in == "×" and unit.base):
            raise BookError(
                f"the units do not fit: this is {kind_of(figure.unit)}, "
                f"so it cannot be shown in `{unit.name}`"
            )
        for name, (number, own) in self._limits().items():
            if (
                own.name
                and own.base not in (figure.unit, unit.base)
                and not (own.base == "FLOP/s" and figure.unit == "1/s")
            ):
                raise BookError(
                    f"the units do not fit: this is {kind_of(figure.unit)}, and `{name}` is in `{own.name}`"
                )
            is_plain = is_count(figure.unit) and (unit.amount == 1 or (unit.name == "%" and abs(number) <= 1))
            if number and not own.name and not is_plain:
                raise BookError(f'`{name}` needs its unit, as in `{name}="{with_unit(f"{number:g}", unit)}"`')
        return unit

    def _note(self, reading: Reading, figure: Figure, unit: Unit, number: str) -> str:
        subject = reading.subject.replace("`", "")
        sentences = [subject[0].upper() + subject[1:] + (f": {number}." if self.text else ".")]
        if figure.resolved and not figure.combined and (spread := show_range(figure, unit)):
            sentences.append(f"Range {spread}.")
        if (
            figure.resolved
            and (figure.combined or (figure.rounds and self.bounds()))
            and (spread := show_interval(figure, unit))
        ):
            sentences.append(
                f"95% interval {spread}, from {count(figure.rounds, 'round')}."
                if figure.rounds
                else f"Range {spread}."
            )
        sentences.append(provenance(reading.results) if reading.results else "Counted by this build.")
        return " ".join(sentences)

    def _claim(self, use: Use, verdict: Verdict, reading: Reading) -> Check:
        figure, bounds, is_draft = reading.figure, self.bounds(), reading.has(Mark.DRAFT)
        assert figure and bounds
        unit, wanted = self._unit(figure), []
        for name, (number, own) in self._limits().items():
            typed = (
                with_unit(f"{number:,.15g}", own)
                if own.name
                else with_unit(f"{number / unit.amount:,.12g}", unit)
            )
            wanted.append(f"{name.replace('_', ' ')} {typed}")
        found = show_figure(figure, unit, bounds)
        if spread := show_interval(figure, unit):
            found += f" ({'95% interval' if figure.rounds else 'range'} {spread})"
        if is_draft and figure.rounds:
            found += " in draft samples, and measuring goes on"
        if figure.busy:
            found += " on a busy machine"
        ruling = rule(figure, bounds, final=self.recording is not None, draft=is_draft)
        if self.recording and not figure.resolved and ruling is Ruling.UNSETTLED:
            raise BookError(
                f"this claim can never be checked on `{self.recording}`: a time is below resolution"
            )
        jobs = (
            ()
            if figure.is_constant
            else verdict.jobs_of(result for result in reading.results if result.times.seconds)
        )
        subject, expected = (
            Subject(Topic.CLAIM, use, jobs=jobs),
            f"{' and '.join(wanted)} for the {reading.subject}",
        )
        required = claims_are_required(verdict) and not is_draft
        return replace(check_claim(subject, ruling, expected, found, required=required), figure=figure)


def _subject(formula: Operation | Reading, *, is_inner: bool = False) -> str:
    if isinstance(formula, Reading):
        return formula.subject
    left, right = (_subject(side, is_inner=True) for side in (formula.left, formula.right))
    if formula.operator == "speedup":
        words = f"speed-up in {right} over {left}"
    else:
        words = f"{'' if is_inner else 'result of '}{left} {_SIGNS[formula.operator]} {right}"
    return f"({words})" if is_inner else words
