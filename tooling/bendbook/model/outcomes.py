"""From what a program printed to what is checked and shown of it."""

import re
import signal

from bendbook.model.checksums import MAX_STORED_OUTPUT, checked_part, value_of
from bendbook.model.jobs import Run
from bendbook.model.measurements import Ending, Measurement, Part
from bendbook.text.plain import printable
from bendbook.text.terminal import on_screen
from bendbook.text.varying import without_rusts_noise

# A divided run prints this between its parts, with the status so far.
DIVIDER = "\x1e\x1fbendbook %d\x1f\x1e"
_DIVIDER = re.compile(re.escape(DIVIDER).replace("%d", r"(\d+)").encode())
_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")


def outcome_of(run: Run, stdout: bytes, stderr: bytes) -> Measurement:
    """One run's values and texts; or a failure, where it did not print what its table looks for."""
    if not run.prints_picture:
        stdout = filtered(stdout, run)
    stderr, patterns = filtered(stderr, run), [metric.pattern for metric in run.metrics.values()]
    if run.stderr and run.stderr not in printable(stderr):
        return failure(f"did not print `{run.stderr}` on stderr, as its `stderr` says", stderr)
    if (checked := checked_part(stdout, run.checksum, patterns)) is None:
        return failure(f"printed nothing that matches its `checksum` pattern `{run.checksum}`", stdout)
    said = shown_text(stderr)
    return Measurement(
        Ending.RAN,
        compiled=True,
        values=(value_of(checked, unordered=run.unordered),),
        runs=1,
        stdout=shown_text(stdout),
        stderr=said,
        stderr_texts=(said,),
        stderr_values=(value_of(checked_part(stderr, None, patterns) or b"", unordered=run.unordered),),
        coloured="" if run.prints_picture else coloured(stdout, stderr),
    )


def failure(reason: str, output: bytes) -> Measurement:
    return Measurement(Ending.FAILED, reason=reason, compiled=True, stderr=shown_text(output))


def filtered(data: bytes, run: Run) -> bytes:
    text = without_rusts_noise(data.decode(errors="surrogateescape"))
    for pattern, new in run.filters.items():
        text = re.sub(pattern, new, text, flags=re.MULTILINE)
    return text.encode(errors="surrogateescape")


def coloured(*streams: bytes) -> str:
    """All that they hold, if any has a colour code."""
    if not any(map(_COLOUR.search, streams)):
        return ""
    return "\x1b[0m\n".join(data[: 4 * MAX_STORED_OUTPUT].decode(errors="replace") for data in streams)


def shown_text(data: bytes) -> str:
    shown = on_screen(data).rstrip().encode()
    if len(shown) <= MAX_STORED_OUTPUT:
        return shown.decode()
    start = shown[: shown.rfind(b"\n", 0, MAX_STORED_OUTPUT) + 1 or MAX_STORED_OUTPUT]
    return f"{start.decode(errors='ignore').rstrip()}\n… and {len(shown) - len(start):,} more bytes"


def parts_of(stdout: bytes, stderr: bytes, status: int) -> tuple[Part, ...]:
    pieces, errors = _DIVIDER.split(stdout), _DIVIDER.split(stderr)[::2]
    texts, statuses = pieces[::2], [*map(int, pieces[1::2]), status]
    errors = [*errors[: len(texts) - 1], b"".join(errors[len(texts) - 1 :]), *[b""] * len(texts)]
    return tuple(map(Part, texts, errors, statuses))


def wrong_ending(status: int, expected: int | str) -> str | None:
    """As the end of a sentence about the program."""
    if status == (expected if isinstance(expected, int) else -signal.Signals[expected]):
        return None
    if status >= 0:
        return f"exited with status {status}, where {expected} was expected (`exit`)"
    name = next((each.name for each in signal.Signals if each == -status), "")
    advice = f'; if it should, give it `exit = "{name}"`' if name else ""
    return f"crashed with signal {-status} ({signal.strsignal(-status)}){advice}"
