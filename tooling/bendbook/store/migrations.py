"""Bringing what earlier releases stored up to date, as it is read. No other module knows of the old forms."""

from typing import Any


def migrate_lock(document: dict[str, Any]) -> None:
    """0.1 noted how like a passage its nearest twin was. What is damaged is left for the reader to refuse."""
    for pin in _tables(document.get("pins")):
        for passage in _tables(pin.get("passages")):
            passage.pop("twin", None)


def migrate_recording(document: dict[str, Any]) -> None:
    """0.1 listed the metrics that were bytes; all others were seconds."""
    for row in _tables(document.get("results")):
        if isinstance(sizes := row.pop("sizes", None), list):
            row["units"] = dict.fromkeys(map(str, sizes), "B")


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
