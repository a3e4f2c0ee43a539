"""The text or the picture that an `output` or an `image` shows."""

from msgspec import Struct

from bendbook.model.checksums import MAX_KEPT_BYTES
from bendbook.model.directives import Image, Output
from bendbook.model.measurements import STDOUT
from bendbook.model.pictures import Picture, picture_of
from bendbook.model.problems import BookError
from bendbook.model.ranges import fits, parse_ranges, spell
from bendbook.model.results import Result, Status
from bendbook.model.transcripts import ANY
from bendbook.text.plain import split_lines
from bendbook.text.terminal import on_screen
from bendbook.text.words import count, suggest
from bendbook.verify.ledger import Ledger
from bendbook.verify.values import CaseVerdict


class Printed(Struct, frozen=True):
    """`text` is None where nothing has run and nothing is expected."""

    results: list[Result]
    result: Result  # the one that it is from
    text: str | None
    stderr: str = ""
    only_expected: bool = False


class Drawn(Struct, frozen=True):
    results: list[Result]
    picture: Picture | None


def printed(directive: Output, ledger: Ledger, cases: dict[str, CaseVerdict]) -> Printed:
    results = ledger.at_one_point(directive.example, directive.machine, directive.at, directive.lane)
    ran = [result for result in results if result.value or result.passed or result.status is Status.RECORDED]
    result = (ran or results)[0]
    case = cases.get(result.case)
    if directive.machine is not None:
        _check_kept(directive.machine, result)
    if result.value:
        text, stderr = result.measurement.stdout, result.measurement.stderr
    elif ran or (case and not case.example.runnable and result.status is Status.FAILED):
        text, stderr = result.measurement.stderr, ""
    elif (
        case
        and case.expected
        and case.expected.text
        and result.status in (Status.UNAVAILABLE, Status.SKIPPED)
    ):
        text = on_screen(case.expected.text.replace("\\x0d", "\r").encode())
        return Printed(results, result, _selected(text, directive), only_expected=True)
    else:
        return Printed(
            results, result, None, result.measurement.stderr if result.status is Status.FAILED else ""
        )
    return Printed(results, result, _selected(text, directive), stderr if directive.lines is None else "")


def _check_kept(machine: str, result: Result) -> None:
    if result.status is Status.CITED:
        raise BookError(f"`{machine}` holds cited times, and no output")
    if result.status is Status.UNAVAILABLE:
        raise BookError(f"`{result.case}` did not run on `{machine}`: {result.reason}")
    if result.value and result.value.text is None and not result.measurement.stdout:
        raise BookError(
            f"`{machine}` did not keep an output of over {MAX_KEPT_BYTES // 2**10} KiB; record again"
        )


def _selected(text: str, directive: Output) -> str:
    if directive.lines is None:
        return text
    lines, ranges = split_lines(text), parse_ranges(directive.lines)
    if not fits(ranges, len(lines)):
        has = count(len(lines), "line")
        raise BookError(f'lines="{spell(ranges)}" goes past the end of the output, which has {has}')
    shown, last = [], None
    for part in ranges:
        numbers = part.numbers(len(lines))
        if last is not None and numbers.start <= last:
            raise BookError(f'the ranges in lines="{spell(ranges)}" overlap or are out of order')
        shown += [ANY] * (last is not None and numbers.start > last + 1) + [lines[n - 1] for n in numbers]
        last = numbers[-1]
    return "\n".join(shown)


def drawn(directive: Image, ledger: Ledger, cases: dict[str, CaseVerdict]) -> Drawn:
    results = ledger.at_one_point(directive.example, None, directive.at)
    example, file = cases[results[0].case].example, directive.file
    if not example.runnable:
        raise BookError(f"`{example.name}` is only compiled, never run, so it draws nothing")
    if file is not None and file not in example.table.outputs:
        advice = suggest(file, example.table.outputs) or f'; give its table `outputs = ["{file}"]`'
        raise BookError(f"`{file}` is not among the `outputs` of `{example.name}`{advice}")
    written = next((result.measurement.written for result in results if result.value), None)
    try:
        return Drawn(
            results, picture_of(written[file or STDOUT]) if written and (file or STDOUT) in written else None
        )
    except BookError as error:
        hint = "; to show a file that it writes, name the file" * (
            file is None and bool(example.table.outputs)
        )
        raise BookError(
            f"{f'`{file}`' if file else f'what `{example.name}` prints'} {error}{hint}"
        ) from error
