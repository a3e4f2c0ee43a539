"""What every directive can do. `docs/pages/reasons/extending.md` shows a whole one."""

from collections.abc import Iterable
from typing import Self

from msgspec.structs import replace

from bendbook.model.book import Reference
from bendbook.model.chapters import Call, Use
from bendbook.model.checks import Check
from bendbook.model.settings import HERE
from bendbook.model.verdict import Verdict, View


class Directive(Call, frozen=True):
    """Where it asks for what is not there, any of these raises `BookError`."""

    def on_machine(self, default: str | None) -> Self:
        """With the option `machine` in place of an argument that was not given."""
        if "machine" not in self.__struct_fields__:
            return self
        return replace(self, machine=None if self.recording == HERE else self.recording or default)

    @property
    def takes_stale(self) -> bool:
        return False

    def references(self, use: Use, verdict: Verdict) -> Iterable[Reference]:
        """Line numbers for the lock to pin, beside those that the scan finds in quotes."""
        return ()

    def checks(self, use: Use, verdict: Verdict) -> Iterable[Check]:
        return ()

    def view(self, use: Use, verdict: Verdict) -> View:
        raise NotImplementedError


class InlineView(View):
    """Words inside a sentence. Every host can show them."""

    template = "inline.html"
    text: str
    title: str = ""
    marks: tuple[str, ...] = ()
    code: bool = False

    def __str__(self) -> str:
        return f"{self.text} ({', '.join(self.marks)})" if self.marks else self.text
