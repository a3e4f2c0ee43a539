"""`bendbook init`: a starter book that builds."""

from collections.abc import Callable
from pathlib import Path

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Options, Settings
from bendbook.model.stored import Lock
from bendbook.pipeline import pins_of
from bendbook.store.files import save
from bendbook.store.lock import write_lock

STARTER = Path(__file__).with_name("starter")
FILES = ("mkdocs.yml", "chapters/index.md", "code/sum.bend", "code/examples.toml")


def init(folder: Path, say: Callable[[str], None]) -> None:
    settings = Settings(folder.absolute(), Options())
    for name in (*FILES, "mkdocs.yaml", settings.lock_path.name):
        if (folder / name).exists():
            advice = "to use bendbook in an existing book, add `bendbook` to its `plugins`"
            raise BookError(f"already exists, so nothing was written; {advice}", Place(str(folder / name)))
    for name in FILES:
        save(folder / name, (STARTER / name).read_bytes(), name)
    if not (folder / ".gitignore").exists():
        save(folder / ".gitignore", b"site/\n.cache/\n", ".gitignore")
    _, findings = pins_of(settings, [settings.root / "chapters/index.md"], Lock())
    pins = (finding.now for finding in findings)
    write_lock(settings.lock_path, Lock({}, tuple(filter(None, pins))))
    say(f"Started a book in {folder}: {', '.join(FILES)} and {settings.lock_path.name}.")
    say("There, `mkdocs serve` shows it and `mkdocs build` publishes it.")
