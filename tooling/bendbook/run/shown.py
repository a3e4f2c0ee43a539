"""What a program printed, as pages show it: with short, stable names for this machine's paths."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

_IN_SCRATCH = {b"/code/": b"", b"/code": b".", b"/home": b"~", b"/tmp": b"/tmp", b"/": b"", b"": b"."}
_LIBRARY = re.compile(rb"<python>/lib(?:64)?/python3\.\d+t?/(site-packages/)?")
_MODULE = re.compile(rb"""(?<![\w.~>/-])/[^\s"':]{1,1000}\.py\b""")
_WHOLE = rb"(?![\w-]|\.\w)"


class ShortNames:
    def __init__(self, scratch: Path, folders: Mapping[str, str], own_texts: Iterable[bytes]) -> None:
        """A path that the example itself spells out is its own text, and stays."""
        homes = {os.environ.get(f"{tool}_HOME", ""): f"<{tool.lower()}>" for tool in ("CARGO", "RUSTUP")}
        names = {os.environ.get("HOME", ""): "~", **homes, **folders}
        self._names = {
            os.fsencode(at.rstrip("/")): name.encode() for at, name in names.items() if at.strip("/")
        }
        self._own_texts = list(own_texts)
        longest_first = b"|".join(map(re.escape, sorted(self._names, key=len, reverse=True))) or b"(?!)"
        self._folders = re.compile(rb"(?<![\w.~>-])(%b)%b(/?)" % (longest_first, _WHOLE))
        self._scratch = re.compile(
            re.escape(bytes(scratch)) + rb"/job-\w+(/code/|/(?:code|home|tmp)%b|/|)" % _WHOLE
        )

    def __call__(self, data: bytes) -> bytes:
        data = self._scratch.sub(lambda match: _IN_SCRATCH[match[1]], data)
        spelt = {at for at in self._names if at in data and any(at in text for text in self._own_texts)}

        def shorten(match: re.Match[bytes]) -> bytes:
            name = self._names[match[1]]
            return match[0] if match[1] in spelt else b"" if name == b"." and match[2] else name + match[2]

        data = self._folders.sub(shorten, _MODULE.sub(self._as_installed, data))
        return _LIBRARY.sub(lambda match: b"<site-packages>/" if match[1] else b"<python>/", data)

    def _as_installed(self, match: re.Match[bytes]) -> bytes:
        """A Python module from anywhere else, as after `pip install -e`, is named as if it were installed."""
        path = top = Path(os.fsdecode(match[0]))
        known = (b"/usr/", *(at + b"/" for at, name in self._names.items() if name != b"~"))
        if match[0].startswith(known) or any(match[0] in text for text in self._own_texts):
            return match[0]
        while os.path.isfile(top.parent / "__init__.py") and top.parent != top.parent.parent:  # noqa: PTH113 (Path raises for a long name)
            top = top.parent
        is_module = top != path or match.string.startswith(b'", line ', match.end())
        return b"<site-packages>/" + bytes(path.relative_to(top.parent)) if is_module else match[0]
