"""Keeping the last good site while MkDocs writes a new one, which it does in the same folder."""

import shutil
from pathlib import Path

# MkDocs leaves hidden entries alone when it empties the folder. Renaming inside one folder needs no room.
KEPT = ".bendbook-last-site"
KEEPING = ".bendbook-keeping"
DROPPED = ".bendbook-dropped"


class LastSite:
    def __init__(self, site: Path) -> None:
        self._site = site

    def recover(self) -> None:
        """Put back what a killed build had set aside."""
        if (self._site / KEPT).exists() or (self._site / KEEPING).exists():
            self.restore()

    def set_aside(self) -> None:
        keeping = self._site / KEEPING
        if not self._site.is_dir():
            return
        keeping.mkdir(exist_ok=True)
        for entry in self._published():
            entry.rename(keeping / entry.name)
        keeping.rename(self._site / KEPT)

    def restore(self) -> bool:
        """Put it back in the place of whatever has been written, and say whether there was one."""
        kept = self._site / KEPT
        if not kept.exists() and (self._site / KEEPING).exists():
            kept = self._site / KEEPING
        else:
            for entry in self._published():
                if entry.is_dir() and not entry.is_symlink():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
        entries = list(kept.glob("*"))
        for entry in entries:
            entry.rename(self._site / entry.name)
        shutil.rmtree(kept, ignore_errors=True)
        return bool(entries)

    def drop(self) -> None:
        shutil.rmtree(self._site / DROPPED, ignore_errors=True)
        if (self._site / KEPT).exists():  # renamed first, so that half of it is never taken for a site
            shutil.rmtree((self._site / KEPT).rename(self._site / DROPPED))

    def _published(self) -> list[Path]:
        return list(self._site.glob("[!.]*"))
