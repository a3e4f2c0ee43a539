"""Reading the numbers that a program reports of itself."""

import math
import re

from bendbook.model.jobs import Run
from bendbook.model.metrics import is_too_long
from bendbook.timing.units import parse_unit, printed_unit
from bendbook.toolchains.base import Failed
from bendbook.toolchains.commands import Finished

_NUMBER = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(.*)", re.S)


def read_metrics(
    run: Run, finished: Finished, stderr: bytes, cores: int
) -> tuple[dict[str, float], dict[str, str]]:
    """Each in its base unit; and the unit of each that is no time."""
    text, amounts, units = (finished.stdout + b"\n" + stderr).decode(errors="replace"), {}, {}
    for name, metric in run.metrics.items():
        match = re.search(metric.pattern, text, re.MULTILINE)
        number = _NUMBER.fullmatch(match[1] or "") if match else None
        printed = printed_unit(number[2] + text[match.end(1) :][:40]) if match and number else None
        if not number or (number[2].strip() and not printed) or not 0 <= float(number[1]) < math.inf:
            raise Failed(
                f"printed no number that matches its metric `{name}` (`{metric.pattern}`)", finished.stdout
            )
        # A unit inside the group may differ from run to run, as Rust's durations do.
        unit = (
            printed if printed and (number[2].strip() or not metric.unit) else parse_unit(metric.unit or "s")
        )
        amounts[name] = unit.to_base(float(number[1]))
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
