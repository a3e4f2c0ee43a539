"""What a source or a manifest says of its own output, held against what was really said."""

import re
from collections.abc import Iterator, Mapping

from bendbook.model.book import Book
from bendbook.model.checksums import agree, value_of
from bendbook.model.problems import Problem
from bendbook.verify.values import CaseVerdict

_STATED = re.compile(r"\s*#\|(.*)")
_CELL_OPTION = re.compile(r" [a-z][\w-]*: ")  # Quarto's, as in `#| echo: false`


def misquotes(book: Book, cases: Mapping[str, CaseVerdict]) -> Iterator[Problem]:
    """A reader takes any `#|` line for output, wherever it stands and whatever `expect` says."""
    for use, excerpt in book.excerpts.items():
        lines = book.sources[excerpt.source].lines
        shown = {
            n: match[1] for group in excerpt.groups for n in group if (match := _STATED.match(lines[n - 1]))
        }
        shown = {
            number: text for number, text in shown.items() if text.strip() and not _CELL_OPTION.match(text)
        }
        if not shown or any("|#" in line for line in lines):  # Lisp's block comments
            continue
        examples = filter(None, map(book.examples.get, book.users[use]))
        judged = [cases[case.name] for example in examples if not example.altered for case in example.cases]
        wrong = [_first_wrong(shown, case) for case in judged]
        if wrong and all(wrong) and (number := wrong[0]):
            where = f"line {number} of `{excerpt.source}`"
            message = (
                f"{where} says `{lines[number - 1].strip()}`, which `{judged[0].case.name}` does not print"
            )
            yield Problem(use.place, f"{message}; mend that line, or leave it out of the quote")


def _first_wrong(shown: dict[int, str], case: CaseVerdict) -> int | None:
    """None also where nothing has run, or the case has a problem already: its badge then says so."""
    result = next((result for result in case.results if result.passed), None)
    table = case.example.table
    if result is None or any(problem.kind == "error" for problem in case.problems):
        return None
    if any(words in "\n".join(shown.values()) for words in table.refusals):
        return None
    said = result.measurement.stdout if case.example.runnable else result.measurement.stderr
    texts = [said, str(result.value or ""), (result.value and result.value.text) or ""]
    if case.example.runnable and case.case.expected:
        texts += [case.case.expected.checksum, case.case.expected.text or ""]
    printed = {value_of(line.strip().encode()) for text in texts for line in text.split("\n")}
    for number, text in shown.items():
        stated = value_of(text.strip().encode())
        if stated not in printed and not any(agree(stated, line, table.tolerance) for line in printed):
            return number
    return None
