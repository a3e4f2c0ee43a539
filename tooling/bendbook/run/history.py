"""What each job rested on when it last ran, so that `check --why` can say what has changed."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from bendbook.model.jobs import Job, digest
from bendbook.store.cache import Cache
from bendbook.text.words import listed

MOST_JOBS = 5000
MOST_NAMED = 4


class History:
    def __init__(self, cache_dir: Path) -> None:
        self._cache = Cache(cache_dir / "history", dict[str, dict[str, str]])
        self._new: dict[str, dict[str, str]] = {}

    @cached_property
    def _old(self) -> dict[str, dict[str, str]]:
        return self._cache.get("jobs") or {}

    def note(self, job: Job, facts: Mapping[str, object]) -> None:
        self._new[str(job)] = _digests(facts)

    def changes(self, job: Job, facts: Mapping[str, object]) -> str:
        if (old := self._old.get(str(job))) is None:
            return "it has not run here before"
        new = _digests(facts)
        return have_changed([name for name in new | old if new.get(name) != old.get(name)])

    def close(self) -> None:
        if self._new:
            others = [pair for pair in self._old.items() if pair[0] not in self._new]
            self._cache.put("jobs", dict([*others, *self._new.items()][-MOST_JOBS:]))


def have_changed(names: Sequence[str]) -> str:
    more = [f"{len(names) - MOST_NAMED} more"] if len(names) > MOST_NAMED else []
    return (
        f"{listed([*names[:MOST_NAMED], *more])} {'has' if len(names) == 1 else 'have'} changed"
        if names
        else ""
    )


def _digests(facts: Mapping[str, object]) -> dict[str, str]:
    return {name: digest(value)[:8] for name, value in facts.items()}
