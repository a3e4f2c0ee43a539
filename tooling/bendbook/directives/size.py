"""`size` and `lines`: of a file, or of what a compiler made of an example."""

from typing import ClassVar

from bendbook.directives.emitted import PRODUCTS, product_of
from bendbook.directives.figures import Quantity
from bendbook.model.chapters import At, Need, Sizes
from bendbook.model.figures import Figure
from bendbook.model.problems import BookError
from bendbook.model.verdict import Verdict
from bendbook.timing.readings import Reading


class Size(Quantity, frozen=True):
    positional = ("source", "product")
    counts: ClassVar[str] = "size"
    source: str
    product: str | None = None
    at: At = None
    machine: str | None = None

    @property
    def recording(self) -> str | None:
        return self.machine if self.product else None

    def needs(self) -> list[Need]:
        return [Need(self.source, at=self.at, product=self.product)] if self.product else []

    def known(self, sizes: Sizes) -> Figure | None:
        return None if self.product else self._figure(sizes[self.counts, self.source])

    def read(self, verdict: Verdict) -> Reading:
        if self.product is None:
            return Reading((), "", self.known(verdict.book.sizes), f"{self.counts} of `{self.source}`")
        if self.counts == "lines" and self.product == "binary":
            raise BookError("a binary has no lines; `size` gives its bytes")
        result, product = product_of(self.needs()[0], verdict, self.machine)
        if product is None:
            return Reading((result,), result.reason or "not compiled")
        subject = f"{self.counts} of the {PRODUCTS[self.product]} of `{result.case}`"
        return Reading((result,), "", self._figure(getattr(product, self.counts)), subject)

    def _figure(self, number: int) -> Figure:
        return Figure.of(number, "B" if self.counts == "size" else "")


class Lines(Size, frozen=True):
    counts = "lines"
