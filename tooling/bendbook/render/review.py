"""Two states of a book side by side, as Markdown for a reviewer."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from operator import itemgetter

from bendbook.directives.output import Output
from bendbook.model.book import Book
from bendbook.model.figures import Figure
from bendbook.model.problems import Place
from bendbook.model.results import Result
from bendbook.model.stored import Lock, Stored
from bendbook.text.markdown import escape, fenced, markdown_table
from bendbook.text.plain import abridge, split_lines
from bendbook.text.words import count
from bendbook.timing.changes import has_changed
from bendbook.timing.display import show_figure
from bendbook.timing.figures import figure_of

Side = tuple[Book, Stored]


def review(ref: str, old: Side, new: Side) -> str:
    sections = {
        "Outputs": list(_differences(_outputs(*old), _outputs(*new))),
        "Quotes": list(_quote_differences(old[0], new[0])),
        "Recorded times": [
            part for name in new[1].recordings | old[1].recordings for part in _times(name, old[1], new[1])
        ],
    }
    parts = [part for title, own in sections.items() if own for part in (f"### {title}", *own)]
    if not old[0].chapters:
        parts.insert(0, "That commit has no chapters in this folder, so everything is new.")
    if new[0].problems:
        parts.append(
            f"The book has {count(len(new[0].problems), 'problem')} in its text, so this may not be all."
        )
    return (
        "\n\n".join(
            [f"## The book since {escape(ref)}", *(parts or ["No output, quote or recorded time differs."])]
        )
        + "\n"
    )


def _outputs(book: Book, stored: Stored) -> dict[str, str]:
    """What each example is held to, wherever that is written."""
    values = {str(key): value for key, value in (stored.lock or Lock()).values.items()}
    values |= {name: case.expected for name, case in book.cases.items() if case.expected}
    found = {name: value.checksum if value.text is None else value.text for name, value in values.items()}
    for use, names in book.users.items():
        if use.pasted and isinstance(use.directive, Output):
            found.setdefault(names[0], "\n".join(use.pasted.lines))
    return found | {
        name: book.sources[each.source].text.rstrip() for name, each in book.examples.items() if each.steps
    }


def _differences(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[str]:
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) != new.get(name):
            yield _difference(name, old.get(name), new.get(name))


def _difference(name: str, old: str | None, new: str | None) -> str:
    how = "is new" if old is None else "is gone" if new is None else "has changed"
    lines = list(unified_diff(split_lines(old or ""), split_lines(new or ""), n=2, lineterm=""))[3:]
    return "\n\n".join(
        [f"**{escape(name)}** {how}.", *([fenced(abridge("\n".join(lines)), "diff")] if lines else [])]
    )


def _quote_differences(old: Book, new: Book) -> Iterator[str]:
    """A quote that has only moved, in its file or to another chapter, is no difference."""
    before, after = _quotes(old), _quotes(new)
    for same in (lambda quote: (quote[0].file, *quote[1:]), itemgetter(1, 2), itemgetter(2)):
        for quote in list(after):
            if earlier := next((each for each in before if same(each) == same(quote)), None):
                before.remove(earlier)
                after.remove(quote)
    for place, source, text in after:
        earlier = next((each for each in before if (each[0].file, each[1]) == (place.file, source)), None)
        if earlier:
            before.remove(earlier)
        yield _difference(f"{place}, of {source},", earlier and earlier[2], text)
    yield from (_difference(f"{place}, of {source},", text, None) for place, source, text in before)


def _quotes(book: Book) -> list[tuple[Place, str, str]]:
    transcripts = {example.source for example in book.examples.values() if example.steps}
    return [
        (use.place, excerpt.source, "\n…\n".join(map("\n".join, book.lines_of(excerpt))))
        for use, excerpt in book.excerpts.items()
        if excerpt.source not in transcripts
    ]


def _times(file: str, old: Stored, new: Stored) -> Iterator[str]:
    before, after = (
        {(row.case, row.lane): row for row in side.recordings.get(file, [])} for side in (old, new)
    )
    rows, changes = [], 0
    for key in after | before:
        sides = [side.get(key) for side in (before, after)]
        metrics = dict.fromkeys(name for row in sides if row for name in row.times.metrics)
        for metric in (None, *metrics):
            one, other = (figure_of(row.times, metric) if row else None for row in sides)
            if one != other:
                words = _change(one, other, sides, is_wall=metric is None)
                changes += words != "~"
                cells = [
                    key[0] + (f", {metric}" if metric else ""),
                    str(key[1]),
                    *(show_figure(each) if each else "—" for each in (one, other)),
                    words,
                ]
                rows.append(map(escape, cells))
    if rows:
        noise = "`~` is a difference that noise could explain."
        yield f"In {escape(file)}, {count(changes, 'figure') if changes else 'no figure'} changed. {noise}"
        yield markdown_table(["Example", "Lane", "Before", "Now", "Change"], rows).replace(
            "| &#126; |", "| ~ |"
        )


def _change(old: Figure | None, new: Figure | None, rows: Sequence[Result | None], *, is_wall: bool) -> str:
    if old is None or new is None or old.unit != new.unit:
        return "new" if new else "gone"
    is_same = len({(row.fingerprint, row.measurement.toolchain, row.value) for row in rows if row}) == 1
    if old.observations and not has_changed(old, new, is_same_program=is_same, is_wall=is_wall):
        return "~"
    if not (old.value and new.value):
        return "changed"
    way = ("slower", "faster") if old.unit == "s" else ("higher", "lower")
    return f"{max(new.value / old.value, old.value / new.value):.1f}× {way[new.value < old.value]}"
