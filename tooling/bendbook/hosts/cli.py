"""The `bendbook` command. Exit status 0: all is well; 1: the book has problems; 2: a wrong command line."""

import io
import json
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from bendbook.commands.accept import accept
from bendbook.commands.check import check_book
from bendbook.commands.diff import diff_book
from bendbook.commands.doctor import doctor
from bendbook.commands.fix import fix
from bendbook.commands.github import add_workflow
from bendbook.commands.init import init
from bendbook.commands.pack import Target, pack
from bendbook.commands.record import NAME, names_a_part, record, record_cluster
from bendbook.commands.render import render
from bendbook.commands.schema import manifest_schema, options_schema
from bendbook.commands.selection import chapter_named, select
from bendbook.commands.verify import verify
from bendbook.hosts.project import find_config, open_project
from bendbook.model.book import Timing
from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.settings import HERE, Options, Project, Settings
from bendbook.pipeline import planned
from bendbook.render.report import annotate, report, report_of_problem, summarise
from bendbook.text.words import count

config_option = click.option(
    "-f",
    "--config-file",
    "config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The book's mkdocs.yml, properdocs.yml or book.toml. The default is the nearest one, here or above.",
)
fresh_option = click.option("--fresh", is_flag=True, help="Run everything again, whatever the cache holds.")
names_argument = click.argument("names", nargs=-1, metavar="[CHAPTER|EXAMPLE]...")
Folder = click.Path(file_okay=False, path_type=Path)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BookError as error:
            finish([error.problem()])
        except BrokenPipeError:
            raise
        except OSError as error:
            finish([Problem(Place(str(error.filename or "bendbook")), error.strerror or str(error))])


def finish(problems: Sequence[Problem], root: Path = Path(), summary: str = "") -> None:
    for problem in problems:
        click.echo(str(problem), err=True)
    if summary or len(problems) > 1:
        click.echo(summary or count(len(problems), "problem"), err=True)
    annotate(problems, root, stderr=click.get_current_context().meta.get("json", False))
    sys.exit(1 if problems else 0)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bendbook")
def main() -> None:
    """Books whose examples are compiled, run, timed and checked."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal's encoding may lack what a program printed
        sys.stdout.reconfigure(errors="backslashreplace")


@main.command("check")
@config_option
@fresh_option
@click.option("--json", "as_json", is_flag=True, help="Print the report, and nothing else, on stdout.")
@click.option("--why", is_flag=True, help="Say, for each job that runs, what has changed since it last ran.")
@names_argument
def check_command(config: Path | None, fresh: bool, as_json: bool, why: bool, names: tuple[str, ...]) -> None:
    """Verify the book as a build does, and write no site."""
    click.get_current_context().meta["json"] = as_json
    try:
        project = open_project(config)
    except BookError as error:
        if as_json:
            click.echo(report_of_problem(error.problem()), nl=False)
        raise
    verdict = check_book(project, names, fresh=fresh, why=why)
    if as_json:
        click.echo(report(verdict, public=False), nl=False)
    finish(verdict.problems, project.settings.root, "\n".join([*verdict.notes(), verdict.summary()]))


@main.command("accept")
@config_option
@names_argument
@click.option(
    "--here", multiple=True, metavar="CHAPTER:LINE", help="Pin that quote as it stands, though it has moved."
)
def accept_command(config: Path | None, names: tuple[str, ...], here: tuple[str, ...]) -> None:
    """Show and record new or changed checksums and quotes, and rewrite tied fences."""
    project = open_project(config, drafts=True)
    finish(accept(project, names, [_place(typed, project) for typed in here]), project.settings.root)


def _place(typed: str, project: Project) -> Place:
    file, _, line = typed.rpartition(":")
    if not file or not line.isdecimal():
        raise click.BadParameter(f"`{typed}` is not of the form chapters/name.md:12", param_hint="--here")
    return Place(chapter_named(file, project), int(line))


@main.command("fix")
@config_option
@names_argument
def fix_command(config: Path | None, names: tuple[str, ...]) -> None:
    """Follow quotes that have moved and files that were renamed, and resolve a conflict in the lock."""
    project = open_project(config, drafts=True)
    finish(fix(project, names), project.settings.root)


@main.command("diff")
@config_option
@click.argument("ref", default="HEAD")
def diff_command(config: Path | None, ref: str) -> None:
    """Print, as Markdown, the outputs, quotes and recorded times that differ from a Git commit."""
    markdown = diff_book(open_project(config), ref)
    click.echo(markdown, nl=False)
    summarise(markdown)


@main.command("record")
@config_option
@fresh_option
@click.argument("name", required=False)
@names_argument
@click.option("--lane", "only_lanes", multiple=True, help="Only this lane, and what pages compare it with.")
@click.option(
    "--all", "everything", is_flag=True, help="Time every example, even if no page shows its times."
)
@click.option("--cluster", metavar="ADDRESS", help="Measure on this Dask cluster, with a file for each host.")
@click.option("--replace", is_flag=True, help="Drop what the file holds, even of another machine.")
def record_command(
    config: Path | None,
    fresh: bool,
    name: str | None,
    names: tuple[str, ...],
    only_lanes: tuple[str, ...],
    everything: bool,
    cluster: str | None,
    replace: bool,
) -> None:
    """Time what is new or stale, and keep this machine's results in book/measurements/NAME.json."""
    project = open_project(config)
    plan = planned(project.settings, project.chapters, Timing.EVERYTHING if everything else Timing.SHOWN)
    name = name and name.removesuffix(".json")
    if name and names_a_part(name, plan.book):
        names = (name, *names)
        name = None
    if name is not None and (not NAME.fullmatch(name) or name == HERE):
        raise click.BadParameter(
            f"use letters, digits, `.`, `_` and `-`, and not `{HERE}`", param_hint="NAME"
        )
    if (cluster or replace) and (names or only_lanes):
        raise click.UsageError("`--cluster` and `--replace` are for the whole book")
    asked = _lanes(only_lanes)
    if cluster:
        finish(record_cluster(plan, name, cluster, overwrite=replace), project.settings.root)
    selection = select(plan.book, project, names)
    finish(record(plan, name, selection, asked, fresh=fresh, overwrite=replace), project.settings.root)


def _lanes(typed: Sequence[str]) -> list[Lane]:
    try:
        return list(map(Lane.parse, typed))
    except BookError as error:
        raise click.BadParameter(error.message, param_hint="--lane") from error


@main.command("pack")
@config_option
@click.argument("folder", type=Folder, metavar="DIR")
@click.option("--python", default="3.12", show_default=True, help="The other machine's version of Python.")
@click.option("--processor", type=click.Choice(["x86_64", "aarch64"]), default="x86_64", show_default=True)
@click.option("--with", "extras", multiple=True, metavar="PACKAGE", help="Take this package along too.")
@click.option("--test", default="", metavar="ARGUMENTS", help="Run pytest with these after recording.")
@click.option(
    "--lane", "first_lanes", multiple=True, help="Record this lane first, and fail if it cannot run."
)
def pack_command(
    config: Path | None,
    folder: Path,
    python: str,
    processor: str,
    extras: tuple[str, ...],
    test: str,
    first_lanes: tuple[str, ...],
) -> None:
    """Fill DIR with all that a Linux machine with no network needs to record the book."""
    if not re.fullmatch(r"3\.\d+(\.\d+)?", python):
        raise click.BadParameter("give a version such as 3.12 or 3.11.2", param_hint="--python")
    try:
        tests = shlex.split(test)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--test") from error
    pack(open_project(config), folder, Target(python, processor), extras, tests, _lanes(first_lanes))


@main.command("doctor")
@config_option
def doctor_command(config: Path | None) -> None:
    """Say what can run on this machine, and how to get the rest."""
    file = config or find_config(Path.cwd())
    settings = open_project(file).settings if file else Settings(Path.cwd(), Options())
    finish(doctor(structs.replace(settings.options, bend=settings.command(settings.options.bend))))


@main.command("schema")
@click.argument("subject", type=click.Choice(["manifest", "options"]))
def schema_command(subject: str) -> None:
    """Print a JSON Schema of examples.toml or of the options, for an editor."""
    click.echo(json.dumps(manifest_schema() if subject == "manifest" else options_schema(), indent=2))


@main.command("init")
@click.argument("folder", type=Folder, default=".")
@click.option(
    "--github", is_flag=True, help="Also write a workflow for GitHub; in a book that exists, only that."
)
def init_command(folder: Path, github: bool) -> None:
    """Start a book in FOLDER. No file is overwritten."""
    if not (github and (config := find_config(folder.absolute())) and config.parent == folder.absolute()):
        init(folder)
    if github:
        add_workflow(open_project(find_config(folder.absolute())))


@main.command("render")
@config_option
@click.argument("folder", type=Folder, metavar="DIR")
def render_command(config: Path | None, folder: Path) -> None:
    """Verify the book, then write it into DIR as plain Markdown."""
    project = open_project(config)
    verdict = render(project, folder)
    finish(verdict.problems, project.settings.root, "\n".join([*verdict.notes(), verdict.summary()]))


@main.command("mdbook")
@click.argument("question", type=click.Choice(["supports"]), required=False)
@click.argument("renderer", required=False)
def mdbook_command(question: str | None, renderer: str | None) -> None:
    """Be mdBook's preprocessor. mdBook runs this, as book.toml tells it to."""
    if question:  # every renderer: one that was refused would publish the book unchecked
        return
    from bendbook.hosts.mdbook import preprocess

    click.get_current_context().meta["json"] = True
    problems, summary, book = preprocess(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    click.echo(book, nl=False)
    finish(problems, Path(), summary and f"bendbook: {summary}")


@main.command("verify")
@click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".", metavar="[DIR]"
)
@click.option("--time", "timed", is_flag=True, help="Also time it, and give the book's times beside yours.")
def verify_command(folder: Path, timed: bool) -> None:
    """Check a downloaded example on this machine. This runs its code."""
    finish(verify(folder, timed=timed))
