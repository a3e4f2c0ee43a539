"""A reader takes any quoted `#|` line for output, wherever it stands and whatever `expect` says."""

import re
from collections.abc import Iterator

from bendbook.model.chapters import Use
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.checksums import agree, value_of
from bendbook.model.examples import Case, Example
from bendbook.model.verdict import Verdict

_OUTPUT = re.compile(r"\s*#\|(?! [a-z][\w-]*: )(.*\S.*)")  # not Quarto's options, as in `#| echo: false`


def check_comments(verdict: Verdict, use: Use) -> Iterator[Check]:
    book, excerpt = verdict.book, verdict.book.excerpts[use]
    lines = book.sources[excerpt.source].lines
    shown = {n: match[1] for group in excerpt.groups for n in group if (match := _OUTPUT.match(lines[n - 1]))}
    if not shown or any("|#" in line for line in lines):  # Lisp's block comments
        return
    examples = [book.examples[name] for name in book.users[use] if name in book.examples]
    cases = [
        (example, case)
        for example in examples
        if not (example.altered or example.steps)
        for case in example.cases
    ]
    wrong = [_first_wrong(shown, verdict, example, case) for example, case in cases]
    if wrong and all(wrong) and (number := wrong[0]):
        said = f"line {number} of `{excerpt.source}` says `{lines[number - 1].strip()}`"
        message = f"{said}, which `{cases[0][1].name}` does not print"
        subject = Subject(Topic.STDOUT, use, source=excerpt.source)
        yield Check(use.place, subject, State.FAILED, message, "mend that line, or leave it out of the quote")


def _first_wrong(shown: dict[int, str], verdict: Verdict, example: Example, case: Case) -> int | None:
    """None also where nothing has run, or the case has a problem already: its badge then says so."""
    result = next((r for r in verdict.results.named(example.name) if r.passed and r.case == case.name), None)
    if result is None or any(check.state is State.FAILED for check in verdict.about(case.name)):
        return None
    if any(words in "\n".join(shown.values()) for words in example.table.refusals):
        return None
    texts = [result.measurement.stdout if example.runnable else result.measurement.stderr]
    for value in filter(None, (result.value, case.expected) if example.runnable else ()):
        texts += [str(value), value.text or ""]
    printed = {value_of(line.strip().encode()) for text in texts for line in text.split("\n")}
    for number, text in shown.items():
        if not any(agree(value_of(text.strip().encode()), line, example.table.tolerance) for line in printed):
            return number
    return None
