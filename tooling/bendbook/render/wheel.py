"""This very bendbook as a wheel. It may be a checkout that no registry has, so a site carries its own."""

import importlib.metadata
import importlib.util
import io
import math
import os
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path


@cache
def wheel_name() -> str:
    return f"bendbook-{importlib.metadata.version('bendbook')}-py3-none-any.whl"


@cache
def own_wheel() -> bytes:
    """Not compressed, since every build makes it."""
    own = importlib.metadata.distribution("bendbook")
    info = f"bendbook-{own.version}.dist-info"
    files = _package("bendbook") | _package("bendlet")
    for name in ("METADATA", "WHEEL", "entry_points.txt"):
        files[f"{info}/{name}"] = (own.read_text(name) or "").encode()
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"]).encode()
    return archive(files)


def archive(files: Mapping[str, bytes], compress_from: float = math.inf) -> bytes:
    """The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bundle:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.endswith(".sh") else 0o100644) << 16
            bundle.writestr(entry, data, zipfile.ZIP_DEFLATED if len(data) > compress_from else None)
    return buffer.getvalue()


def _package(name: str) -> dict[str, bytes]:
    spec = importlib.util.find_spec(name)
    assert spec and spec.origin
    home, found = str(Path(spec.origin).parent), {}
    for folder, folders, files in os.walk(home):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for file in sorted(files):
            found[f"{name}{folder[len(home) :]}/{file}"] = Path(folder, file).read_bytes()
    return found
