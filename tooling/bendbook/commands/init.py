"""`bendbook init`: a starter book that builds."""

from pathlib import Path

from click import echo

from bendbook.commands.remedies import apply_remedies
from bendbook.model.problems import BookError, Place
from bendbook.model.settings import CONFIG_NAMES, Options, Settings
from bendbook.pipeline import planned, settle
from bendbook.store.files import save

STARTER = Path(__file__).with_name("starter")
FILES = ("mkdocs.yml", "chapters/index.md", "code/sum.bend", "code/examples.toml")


def init(folder: Path) -> None:
    settings = Settings(folder.absolute(), Options())
    for name in (*FILES, *CONFIG_NAMES[:-1], settings.lock_path.name):
        if (folder / name).exists():
            advice = "to use bendbook in an existing book, add `bendbook` to its `plugins`"
            raise BookError(f"already exists, so nothing was written; {advice}", Place(str(folder / name)))
    for name in FILES:
        save(folder / name, (STARTER / name).read_bytes(), name)
    if not (folder / ".gitignore").exists():
        save(folder / ".gitignore", b"site/\n.cache/\n", ".gitignore")
    verdict = settle(planned(settings, [settings.root / "chapters/index.md"]), only=())
    apply_remedies(verdict, verdict.checks, quietly=True)
    echo(f"Started a book in {folder}: {', '.join(FILES)} and {settings.lock_path.name}.")
    echo("There, `mkdocs serve` shows it and `mkdocs build` publishes it.")
