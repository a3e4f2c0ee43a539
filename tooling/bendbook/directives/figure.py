"""`figure`: an expression of other figures, numbers and numeric checksums."""

from typing import Any, Self

from msgspec.structs import replace

from bendbook.directives.figures import OF_THE_WHOLE, Operand, Quantity
from bendbook.model.chapters import Need
from bendbook.model.figures import Operation, leaves_of, with_leaves
from bendbook.model.problems import BookError
from bendbook.text.words import listed


class FigureDirective(Quantity, frozen=True):
    positional = ("expression",)
    expression: Any  # an operation or an operand, as the scan read it

    def __post_init__(self) -> None:
        operands = self.parts()[1:]
        if not operands:
            raise BookError("a figure must rest on something that is measured or counted, such as `time(…)`")
        for name in (
            name for part in operands for name in OF_THE_WHOLE if getattr(part, name, None) is not None
        ):
            raise BookError(f"`{name}` is for the whole expression; write `figure(…, {name}=…)` around it")

    def on_machine(self, default: str | None) -> Self:
        expression = with_leaves(
            self.expression, lambda leaf: leaf.on_machine(default) if isinstance(leaf, Operand) else leaf
        )
        placed = replace(self, expression=expression)
        if len(machines := placed._machines()) > 1:
            names = listed(f"`{name}`" if name else "this one" for name in machines)
            raise BookError(f"this has terms from two machines, {names}; give each the same `machine`")
        return placed

    def formula(self) -> Operation | Operand:
        formula: Operation | Operand = with_leaves(
            self.expression, lambda leaf: leaf.formula() if isinstance(leaf, Operand) else leaf
        )
        return formula

    def parts(self) -> list[Operand]:
        return [
            self,
            *(
                part
                for leaf in leaves_of(self.expression)
                if isinstance(leaf, Operand)
                for part in leaf.parts()
            ),
        ]

    def needs(self) -> list[Need]:
        return [
            need for leaf in leaves_of(self.expression) if isinstance(leaf, Operand) for need in leaf.needs()
        ]

    @property
    def recording(self) -> str | None:
        return next(iter(self._machines()), None)

    def _machines(self) -> list[str | None]:
        """A checksum and a file's size are the same on every machine."""
        leaves = (leaf for leaf in leaves_of(self.formula()) if isinstance(leaf, Quantity) and leaf.needs())
        return list(dict.fromkeys(leaf.recording for leaf in leaves))
