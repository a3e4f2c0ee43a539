"""A book as its host's configuration describes it."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from bendbook.model.settings import Settings

GENERATED = ("bendbook", "bendbook.json")  # among mdBook's sources, links to what it is to publish for us


class Project(Struct, frozen=True):
    settings: Settings
    docs_dir: Path
    chapters: list[Path]
    assets: list[Path]
    packages: Callable[[], list[str]]  # the distributions without which its configuration does not load


def is_generated(uri: str, docs_dir: Path) -> bool:
    top = uri.partition("/")[0]
    return top in GENERATED and (docs_dir / top).is_symlink()
