"""Does each command of a transcript print what stands below it?"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bendbook.checks.fences import rewriting
from bendbook.checks.runs import Runs
from bendbook.model.book import Book
from bendbook.model.chapters import Pasted, Use
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.examples import Case, Example
from bendbook.model.measurements import Ending, Part
from bendbook.model.outcomes import filtered, shown_text
from bendbook.model.problems import Place
from bendbook.text.plain import split_lines
from bendbook.text.sessions import Step, looks_typed, steps_of
from bendbook.text.transcripts import corrected, matches, trimmed
from bendbook.text.varying import comparable, proposal
from bendbook.text.words import count

_BLANK_LINE = "<BLANKLINE>"  # doctest's word for one


class _Mismatch(Struct, frozen=True):
    step: Step
    rows: range  # of its output, less the notes after that
    right: list[str]
    obstacle: str


def check_transcript(runs: Runs) -> Iterator[Check]:
    example, book = runs.example, runs.verdict.book
    lines = book.sources[example.source].lines
    for job, found in runs.measurements.items():
        if not (found and found.ending is Ending.RAN and found.parts):
            continue
        if found.reason:
            last = min(found.parts, key=len)
            step = example.steps[len(last) - 1]
            if "child processes" in found.reason:
                step = next(
                    (
                        each
                        for each in reversed(example.steps)
                        if re.search(r"(?<![&>|])&(?![&>])", each.command)
                    ),
                    step,
                )
            message = f"`{step.headline}` in `{example.name}` {found.reason}"
            check = runs.check(Topic.RUN, [job], State.FAILED, message, detail=shown_text(last[-1].stdout))
            yield replace(
                check, place=example.origins[step.row], also=tuple(dict.fromkeys(book.places[example.name]))
            )
            continue
        wrong = [
            mismatch
            for step, *parts in zip(example.steps, *found.parts, strict=True)
            if (
                mismatch := _mismatch(
                    step,
                    parts,
                    lines,
                    runs.case,
                    is_last=step is example.steps[-1],
                    in_fence=example.name in book.fences,
                )
            )
        ]
        holders: Sequence[Use | None] = book.fences.get(example.name, [])
        for use in holders or [None]:
            subject = Subject(Topic.FENCE, use, example.name, runs.case.name, jobs=(job,))
            yield (
                _check(subject, wrong, example, book)
                if wrong
                else Check(example.origins[0], subject, State.PASSED)
            )


def _mismatch(
    step: Step, parts: Sequence[Part], lines: Sequence[str], case: Case, *, is_last: bool, in_fence: bool
) -> _Mismatch | None:
    """`parts` has what each distinct run gave. No `...` stands for the status of a command that failed."""
    kind, texts = case.program.tool.language, [shown_text(filtered(part.stdout, case.run)) for part in parts]
    outputs = [trimmed(split_lines(text)) for text in texts]
    statuses = [
        [f"[{part.status if part.status > 0 else 128 - part.status}]"] if part.status else []
        for part in parts
    ]
    end = step.output.stop
    while end > step.output.start and _is_note(lines[end - 1], outputs[0], is_last=is_last):
        end -= 1
    pasted = [line.rstrip() for line in lines[step.output.start : end]]

    def key(line: str) -> str:
        return "" if line == _BLANK_LINE and kind == "pycon" else comparable(line)

    def holds(text: list[str]) -> bool:
        return all(
            text[len(text) - len(status) :] == status
            and matches(text[: len(text) - len(status)], output, unordered=case.run.unordered, key=key)
            for output, status in zip(outputs, statuses, strict=True)
        )

    if holds(pasted):
        return None
    has_status = bool(statuses[0] and pasted and re.fullmatch(r"\[\d+\]", pasted[-1]))
    right = corrected(pasted[:-1] if has_status else pasted, outputs[0], key) + statuses[0]
    obstacle = ""
    if not holds(right):
        other = next(text for text in [*texts, ""] if text != texts[0] or not text)
        key_that_does = (
            f"give it `{found}`, or " if (found := proposal(texts[0], other, in_comment=in_fence)) else ""
        )
        obstacle = (
            f"it differs from run to run, so {key_that_does}write `...` in place of the lines that vary"
        )
    elif [each.command for each in steps_of([*lines[step.row : step.output.start], *right], kind)] != [
        step.command
    ]:
        obstacle = "it prints a line that would be read as a command, so write `...` in place of that"
    elif lost := next((line for line in pasted if line not in right and looks_typed(line)), ""):
        obstacle = f"`{lost.strip()}` may be a command or a note of yours, so correct or remove it by hand"
    elif "bash: syntax error" in texts[0] and pasted:
        obstacle = "bash cannot read the command, so the lines below it may belong to it; correct it by hand"
    return _Mismatch(step, range(step.output.start, end), right, obstacle)


def _is_note(line: str, output: list[str], *, is_last: bool) -> bool:
    """Before a command, an author may leave blank lines and comments; and after the last, a bare prompt."""
    text = line.rstrip()
    return not text or (text not in output and (text == "$" if is_last else text.startswith("#")))


def _check(subject: Subject, wrong: list[_Mismatch], example: Example, book: Book) -> Check:
    old = book.sources[example.source].lines
    new = list(old)
    for mismatch in reversed(wrong):
        new[mismatch.rows.start : mismatch.rows.stop] = mismatch.right
    first = next((mismatch for mismatch in wrong if mismatch.obstacle), wrong[0])
    pasted = subject.use.pasted if subject.use else None
    place = example.origins[first.step.row]
    if subject.use and pasted:
        place = Place(subject.use.place.file, pasted.first_line + first.step.row)
    more = f" (and {count(len(wrong) - 1, 'more command')})" if len(wrong) > 1 else ""
    message = f"`{first.step.headline}` does not print what stands below it{more}"
    check = rewriting(
        subject, place, message, pasted or Pasted(old, 1, "", file=example.source), new, first.obstacle, book
    )
    return replace(
        check, also=(subject.use.place,) if subject.use else tuple(dict.fromkeys(book.places[example.name]))
    )
