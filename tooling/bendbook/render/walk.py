"""The one walk of a chapter. Each output format is a `Writer` that says how a view is written."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

from bendbook.directives.base import InlineView
from bendbook.directives.emitted import EmittedView
from bendbook.directives.quote import QuoteView
from bendbook.model.chapters import Chapter, Span, Use
from bendbook.model.verdict import Verdict, View
from bendbook.render.code import code_view, emitted_view, fence_view

Replacement = tuple[Span, str]


class Writer(ABC):
    expands_includes = False  # else the host does, after us

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict

    @abstractmethod
    def write(self, view: View | None, span: Span, root: str) -> str:
        """The view is None where a problem hides it. `root` is the way to the site's root."""

    def set_off(self, block: str, before: str, after: str) -> str:
        """Between blank lines, and indented to stay inside its list item, quote or admonition."""
        above, _, line = before.rpartition("\n")
        lead = re.match(r"[> \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?", line)
        assert lead
        indent = re.sub(r"[^>\t]", " ", lead[0])
        blank, text = f"\n{indent.rstrip()}\n{indent}", block.replace("\n", f"\n{indent}")
        if line != lead[0]:
            text = blank + text
        elif line == indent and above.rpartition("\n")[2].strip("> \t"):
            text = f"\n{indent}{text}"
        rest, _, later = after.partition("\n")
        if rest.strip():
            return text + blank
        return f"{text}\n{indent.rstrip()}" if later.partition("\n")[0].strip("> \t") else text

    def walk(self, chapter: Chapter, root: str) -> list[Replacement]:
        replacements, before, position = [], "", 0
        for span in chapter.spans:
            if span.stays and (span.fence is not None or not self.expands_includes):
                continue
            before += chapter.text[position : span.start]
            start, position = len(before), span.end
            for view in views_of(span, self.verdict):
                text = view if isinstance(view, str) else self.write(view, span, root)
                is_block = isinstance(view, View) and not isinstance(view, InlineView)
                before += (
                    self.set_off(text, before, chapter.text[position : position + 200]) if is_block else text
                )
            replacements.append((span, before[start:]))
        return replacements

    def chapter(self, chapter: Chapter, root: str) -> str:
        return replaced(chapter.text, self.walk(chapter, root))


def views_of(span: Span, verdict: Verdict) -> list[str | View | None]:
    """Text and views in order. A fence is one view, however many include lines it holds."""
    if span.stays:
        return [part for part in span.parts if isinstance(part, str)]
    use = span.parts[0] if span.parts else None
    if span.fence is not None and not (isinstance(use, Use) and use.pasted):
        return [fence_view(span, verdict)]
    views = [part if isinstance(part, str) else verdict.views.get(part) for part in span.parts] or [None]
    views = [emitted_view(view) if isinstance(view, EmittedView) else view for view in views]
    return [
        code_view(view, span.fence or "", verdict.book) if isinstance(view, QuoteView) else view
        for view in views
    ]


def replaced(text: str, replacements: Iterable[Replacement], start: int = 0) -> str:
    """The text from offset `start` on."""
    parts = []
    for span, replacement in replacements:
        if span.start >= start:
            parts += [text[start : span.start], replacement]
            start = span.end
    return "".join([*parts, text[start:]])
