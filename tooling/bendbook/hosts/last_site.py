"""Keeping the last good site while MkDocs writes a new one, which it does in the same folder."""

import shutil
from pathlib import Path

# MkDocs leaves hidden entries alone when it empties the folder. Renaming inside one folder needs no room.
LAST = ".bendbook-last-site"
MOVING = ".bendbook-keeping"
DROPPED = ".bendbook-dropped"


class LastSite:
    def __init__(self, site: Path) -> None:
        self._site = site

    def recover(self) -> None:
        """Put back what a killed build had set aside."""
        if (self._site / LAST).exists() or (self._site / MOVING).exists():
            self.restore()

    def set_aside(self) -> None:
        moving = self._site / MOVING
        if not self._site.is_dir():
            return
        moving.mkdir(exist_ok=True)
        for entry in self._published():
            entry.rename(moving / entry.name)
        moving.rename(self._site / LAST)

    def restore(self) -> bool:
        """Put it back in the place of whatever has been written, and say whether there was one."""
        last = self._site / LAST
        if not last.exists() and (self._site / MOVING).exists():
            last = self._site / MOVING
        else:
            for entry in self._published():
                if entry.is_dir() and not entry.is_symlink():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
        entries = list(last.glob("*"))
        for entry in entries:
            entry.rename(self._site / entry.name)
        shutil.rmtree(last, ignore_errors=True)
        return bool(entries)

    def drop(self) -> None:
        shutil.rmtree(self._site / DROPPED, ignore_errors=True)
        if (self._site / LAST).exists():  # renamed first, so that half of it is never taken for a site
            shutil.rmtree((self._site / LAST).rename(self._site / DROPPED))

    def _published(self) -> list[Path]:
        return list(self._site.glob("[!.]*"))
