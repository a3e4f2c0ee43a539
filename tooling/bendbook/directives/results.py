"""A result as templates and the report read it."""

from typing import Any

from bendbook.model.results import Mark, Result
from bendbook.model.units import parse_unit
from bendbook.timing.figures import figure_of, is_disturbed

_FLAGS = {"old": Mark.OLD, "stale": Mark.STALE, "draft": Mark.DRAFT, "unaccepted": Mark.UNACCEPTED}


class ResultView:
    """The fields of a result, its measurement and its times, side by side. Books' own templates read them."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self.lane = str(result.lane)

    def __getattr__(self, name: str) -> Any:
        result = self._result
        if name in _FLAGS:
            return _FLAGS[name] in result.marks
        for record in (result, result.times):
            if hasattr(record, name):
                return getattr(record, name)
        return getattr(result.measurement, name)

    @property
    def base_units(self) -> dict[str, str]:
        """Those of its `metrics`."""
        times = self._result.times
        return {name: parse_unit(times.units.get(name, "s")).base for name in times.metrics}

    @property
    def busy(self) -> bool:
        figure = figure_of(self._result.times)
        return figure is not None and figure.busy

    @property
    def disturbed(self) -> list[float]:
        """The times of the runs that other work held up."""
        times = self._result.times
        return [
            seconds
            for seconds, lost in zip(times.seconds, times.lost, strict=False)
            if is_disturbed(seconds, lost)
        ]
