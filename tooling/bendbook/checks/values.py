"""Holding what every run on every lane gave against one expected value."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from bendbook.checks.remedies import lock_remedy
from bendbook.checks.runs import Runs
from bendbook.model.checks import Check, State, Topic
from bendbook.model.checksums import MAX_STORED_OUTPUT, Value, agree, difference
from bendbook.model.jobs import Job
from bendbook.model.stored import Key
from bendbook.text.varying import proposal


class Wording(Struct, frozen=True):
    """The messages for one topic. `Expectation` fills in the braces."""

    topic: Topic
    varies: str
    disagree: str
    differs: str
    new: str


class Expectation(Struct):
    runs: Runs
    wording: Wording
    key: Key
    declared: Value | None  # by the author, which takes the place of the lock's
    declared_by: str
    tolerance: float | None = None

    @property
    def value(self) -> Value | None:
        return self.declared or self.runs.verdict.lock.values.get(self.key)

    def checks(self, found: Mapping[Job, Sequence[Value]]) -> Iterator[Check]:
        steady = {}
        groups: dict[Value, list[Job]] = {}
        for job, (first, *later) in found.items():
            if other := next((value for value in later if not self._agree(first, value)), None):
                yield self._failure(
                    self.wording.varies, [job], first, other, key=_key_for(first, other, self.runs)
                )
            else:
                steady[job] = found[job]
                like = next((seen for seen in groups if self._agree(seen, first)), first)
                groups.setdefault(like, []).append(job)
        wrong = [job for job, values in steady.items() if not all(map(self._is_expected, values))]
        if not wrong:
            yield self.check(steady, State.PASSED if steady else State.UNCHECKED)
        elif len(groups) > 1:
            yield self._disagreement(wrong, groups)
        else:
            yield self._differs(wrong, next(filterfalse(self._is_expected, steady[wrong[0]])))

    def check(self, jobs: Iterable[Job], state: State, message: str = "", **fields: Any) -> Check:
        check = self.runs.check(self.wording.topic, jobs, state, message, expected=self.value, **fields)
        entry = None if self.declared else self.key
        return replace(check, subject=replace(check.subject, source=self.key.file, entry=entry))

    def _agree(self, one: Value, other: Value) -> bool:
        return agree(one, other, self.tolerance)

    def _is_expected(self, value: Value) -> bool:
        return self.value is not None and self._agree(self.value, value)

    def _words(self, template: str, jobs: list[Job], **words: object) -> str:
        return template.format(case=self.runs.case.name, on=self.runs.name(jobs), file=self.key.file, **words)

    def _failure(self, template: str, jobs: list[Job], one: Value, other: Value, **words: object) -> Check:
        message = self._words(template, jobs, one=one, other=other, **words)
        return self.check(jobs, State.FAILED, message, detail=difference(one, other))

    def _disagreement(self, wrong: list[Job], groups: dict[Value, list[Job]]) -> Check:
        told = "; ".join(
            f"{', '.join(str(job.lane) for job in jobs)} gave {value}" for value, jobs in groups.items()
        )
        if self.value:
            told += f" (expected {self.value})"
        (one, ours), (other, theirs), *_ = groups.items()
        return self._failure(
            self.wording.disagree, wrong, one, other, told=told, lanes=(ours[0].lane, theirs[0].lane)
        )

    def _differs(self, jobs: list[Job], found: Value) -> Check:
        if self.tolerance and found.text is None:
            limit = f"{MAX_STORED_OUTPUT // 2**10} KiB"
            message = f"{self.runs.name(jobs)} prints more than {limit}, too much for `tolerance`"
            return self.check(jobs, State.FAILED, message, advice="add a `checksum` pattern")
        template = self.wording.differs if self.value else self.wording.new
        message = self._words(template, jobs, one=self.value, other=found)
        if self.declared:
            advice = f"mend the program, or {self.declared_by} if the new value is right"
            return self.check(jobs, State.FAILED, message, advice=advice, found=found)
        state = State.CHANGED if self.value else State.NEW
        advice = advice_to_accept(self.runs.example.name) if self.value else "run `bendbook accept`"
        remedy = lock_remedy(self.key, self.value, found)
        return self.check(jobs, state, message, advice=advice, found=found, remedy=remedy)


def _key_for(one: Value, other: Value, runs: Runs) -> str:
    in_comment = runs.example.name in runs.verdict.book.fences
    found = proposal(one.text, other.text, in_comment=in_comment) if one.text and other.text else ""
    return f"give it `{found}`" if found else "pick out the stable part with `checksum` or `filters`"


def advice_to_accept(example: str) -> str:
    return f"if the new value is right, run `bendbook accept {shlex.quote(example)}`"
