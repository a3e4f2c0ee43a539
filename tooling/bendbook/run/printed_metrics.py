"""Reading the numbers that a program reports of itself."""

import math
import re

from bendbook.model.jobs import Run
from bendbook.model.metrics import is_too_long
from bendbook.model.units import parse_unit, printed_unit
from bendbook.toolchains.base import Failed
from bendbook.toolchains.commands import Finished

_NUMBER = re.compile(r"\s*([-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(.*)", re.S)


def read_metrics(
    run: Run, finished: Finished, stderr: bytes, cores: int
) -> tuple[dict[str, float], dict[str, str]]:
    """Each in its base unit; and the unit of each that is no time."""
    text, amounts, units = (finished.stdout + b"\n" + stderr).decode(errors="replace"), {}, {}
    for name, metric in run.metrics.items():
        match = re.search(metric.pattern, text, re.MULTILINE)
        number = _NUMBER.fullmatch(match[1] or "") if match else None
        printed = printed_unit(number[2] + text[match.end(1) :][:40]) if match and number else None
        if match is None:
            raise Failed(
                f"printed no number that matches its metric `{name}` (`{metric.pattern}`)", text.encode()
            )
        amount = float(number[1].replace(",", "")) if number else math.nan
        if not number or (number[2].strip() and not printed) or not 0 <= amount < math.inf:
            raise Failed(
                f"gave `{match[1]}` for its metric `{name}`, which must be a number of zero or more",
                text.encode(),
            )
        stated = parse_unit(metric.unit or "s")
        if (
            metric.unit
            and printed
            and not number[2].strip()
            and printed.base == stated.base == "s"
            and printed.amount != stated.amount
        ):
            raise Failed(
                f"prints its metric `{name}` in {printed.name}, "
                f"and its `unit` says {metric.unit}; mend one of them"
            )
        # A unit inside the group may differ from run to run, as Rust's durations do.
        unit = printed if printed and (number[2].strip() or not metric.unit) else stated
        amounts[name] = unit.to_base(amount)
        if unit.base != "s":
            units[name] = unit.name
        elif not metric.unit and is_too_long(amounts[name], finished.seconds, cores):
            said = (
                f"reports {number[1]} {unit.name} as its metric `{name}`, "
                f"in a run of {finished.seconds:.2g} s"
            )
            advice = f"""give the metric its unit, as in `{{ pattern = '{metric.pattern}', unit = "ms" }}`"""
            raise Failed(f"{said}; {advice}", finished.stdout)
    return amounts, units
