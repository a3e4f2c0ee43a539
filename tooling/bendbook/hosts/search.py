"""Adds the listings' definitions to the index that MkDocs' search, or Material's, has written."""

import json
from pathlib import Path


def extend_index(site_dir: Path, entries: list[dict[str, str]]) -> None:
    path = site_dir / "search/search_index.json"
    if not entries or not path.exists():
        return
    index = json.loads(path.read_bytes())
    ours = {entry["location"].partition("#")[0] for entry in entries}
    others = [entry for entry in index["docs"] if entry["location"].partition("#")[0] not in ours]
    path.write_text(json.dumps(index | {"docs": others + entries}, separators=(",", ":")), encoding="utf-8")
