"""`emitted`: what a compiler made of an example. With `contains` or `lacks`, it is a claim."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from bendbook.checks.badges import Badge
from bendbook.checks.claims import unjudged_claim
from bendbook.directives.base import Directive
from bendbook.directives.cells import MEASURING
from bendbook.directives.quote import Caption
from bendbook.model import lanes
from bendbook.model.chapters import At, Need, Use
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.examples import Filled
from bendbook.model.measurements import Product
from bendbook.model.problems import BookError
from bendbook.model.ranges import select_lines
from bendbook.model.results import Mark, Result, Status, of_one_case
from bendbook.model.verdict import Verdict, View
from bendbook.text.plain import split_lines
from bendbook.text.symbols import with_plain_names
from bendbook.text.words import listed, suggest
from bendbook.timing.readings import Reading, results_for

PRODUCTS = {"binary": "binary", "asm": "assembly", "c": "C", "ptx": "PTX"}
Texts = Filled | Annotated[tuple[Filled, ...], Meta(min_length=1)] | None


class EmittedView(View):
    """It is highlighted when the page is written."""

    language: str
    text: str
    numbers: list[tuple[int, ...]]  # of the lines that are shown, in groups with a gap between them
    caption: Caption


class Emitted(Directive, frozen=True):
    positional = ("example", "product")
    example: str
    product: Literal["asm", "c", "ptx"]
    symbol: str | None = None
    lines: str | int | None = None
    contains: Texts = None
    lacks: Texts = None
    at: At = None

    def needs(self) -> list[Need]:
        return [Need(self.example, at=self.at, product=self.product)]

    def checks(self, use: Use, verdict: Verdict) -> Iterator[Check]:
        if not (self.contains or self.lacks):
            return
        result, product = product_of(self.needs()[0], verdict)
        reading = Reading((result,), "" if product else result.reason or "not compiled")
        if check := unjudged_claim(verdict, use, reading):
            yield check
            return
        assert product
        lines, groups = self._selected(product)
        text = "\n".join(lines[number - 1] for group in groups for number in group)
        code = _spaced(with_plain_names(re.sub(r"(?m)^[\w$.]+:.*", "", text)))  # a label is no instruction
        wrong = [f"has no `{words}`" for words in _each(self.contains) if _spaced(words) not in code]
        wrong += [f"has `{words}`" for words in _each(self.lacks) if _spaced(words) in code]
        message = (
            f"false claim: {self._title(result)}, as {result.measurement.toolchain} makes it, {listed(wrong)}"
        )
        state, advice = State.FAILED if wrong else State.PASSED, "correct the claim and the prose around it"
        yield Check(use.place, Subject(Topic.CLAIM, use), state, message, advice, detail=text)

    def view(self, use: Use, verdict: Verdict) -> EmittedView:
        result, product = product_of(self.needs()[0], verdict)
        lines, groups = self._selected(product) if product else ([], [])
        states = {check.state for check in verdict.about(use)}
        if result.status is Status.PENDING or Mark.OLD in result.marks:
            badge = Badge("pending", MEASURING)
        elif product is None:
            badge = Badge("unverified", f"not compiled here: {result.reason}")
        elif State.FAILED in states:
            badge = Badge("failed", "the claim about it is false")
        else:
            claims = [f"has “{words}”" for words in _each(self.contains)] + [
                f"has no “{words}”" for words in _each(self.lacks)
            ]
            checked = f"; what is shown {listed(claims)}" if claims else ""
            badge = Badge("verified", f"made by {result.measurement.toolchain}{checked}")
        title = self._title(result).replace("`", "").removeprefix("the ")
        caption = Caption(title[0].upper() + title[1:], "", "", "", (badge,), f"quote-{use.place.line}")
        language = {"asm": "gas"}.get(self.product, self.product)
        return EmittedView(language, "\n".join(lines), groups, caption)

    def _title(self, result: Result) -> str:
        part = f"`{self.symbol}` in " if self.symbol else ""
        lines = "" if self.lines is None else f", lines {self.lines}"
        return f"the {PRODUCTS[self.product]} of {part}`{result.case}`{lines}"

    def _selected(self, product: Product) -> tuple[list[str], list[tuple[int, ...]]]:
        """The lines of the symbol, or all; and which of those are shown."""
        lines = split_lines(product.text)
        if self.symbol is not None:
            if not product.symbols.get(self.symbol):
                known = suggest(self.symbol, product.symbols)
                raise BookError(
                    f"the {PRODUCTS[self.product]} has no function `{self.symbol}`, "
                    f"which may have been inlined or have another name{known}"
                )
            lines = [lines[number - 1] for number in product.symbols[self.symbol]]
        if self.lines is None:
            return lines, [tuple(range(1, len(lines) + 1))]
        return lines, select_lines(
            self.lines, "lines", f"the {PRODUCTS[self.product]}", len(lines), in_order=True
        )


def product_of(need: Need, verdict: Verdict, machine: str | None = None) -> tuple[Result, Product | None]:
    results = results_for(need, machine, verdict)
    if results[0].lane != lanes.COMPILE:
        raise BookError(f"`{machine}` has no build of `{need.example}`; record it again")
    result = of_one_case(results)[0]
    product = (
        result.measurement.products.get(need.product or "") if result.status is not Status.FAILED else None
    )
    return replace(result, marks=result.marks - {Mark.DRAFT}), product


def _each(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else texts or ()


def _spaced(text: str) -> str:
    """An assembler's tab is a space to whoever types a claim."""
    return re.sub(r"[ \t]+", " ", text)
