"""`bendbook check`: verify the book, or a part of it, as a build does."""

from collections.abc import Iterator, Sequence
from functools import partial

from click import echo
from msgspec.structs import replace

from bendbook.commands.selection import Selection, select
from bendbook.directives.chart import ChartView
from bendbook.model.checks import Check
from bendbook.model.measurements import Ending
from bendbook.model.problems import BookError
from bendbook.model.settings import Project
from bendbook.model.verdict import Verdict
from bendbook.pipeline import planned, settle
from bendbook.render.charts import drawing
from bendbook.store.cache import prune


def check_book(project: Project, names: Sequence[str], *, fresh: bool, why: bool) -> Verdict:
    plan = planned(project.settings, project.chapters)
    selection = select(plan.book, project, names)
    plan = replace(plan, comparisons=selection.comparisons(plan))
    verdict = settle(
        plan, only=selection.jobs(plan), fresh=fresh, why=partial(echo, err=True) if why else None
    )
    if why and all(found.cached or found.ending is Ending.UNAVAILABLE for found in verdict.measured.values()):
        echo("Nothing has changed, so nothing ran.", err=True)
    if selection.is_whole:
        prune(project.settings.cache_dir)
    else:
        verdict.checks = list(filter(selection.covers, verdict.checks))
        verdict.results.all = [
            result for result in verdict.results.all if result.example in selection.examples
        ]
    verdict.add(_undrawable(verdict, selection))
    return verdict


def _undrawable(verdict: Verdict, selection: Selection) -> Iterator[Check]:
    """Only drawing shows whether an author's own Vega-Lite is right."""
    for use in verdict.book.specs:
        if isinstance(view := verdict.views.get(use), ChartView) and view.spec:
            try:
                drawing(verdict.book.settings.cache_dir, view)
            except BookError as error:
                yield from filter(selection.covers, [Check.of(error.at(use.place), use)])
