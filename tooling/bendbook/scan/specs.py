"""An author's own Vega-Lite for a chart."""

import json
import os
from typing import Any

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Settings
from bendbook.store.files import read_text
from bendbook.text.words import suggest

_KEYS = {
    *("$schema", "autosize", "background", "config", "description", "encoding", "height", "layer", "mark"),
    *("name", "padding", "params", "resolve", "title", "transform", "usermeta", "view", "width"),
}


def read_spec(typed: str, place: Place, settings: Settings) -> dict[str, Any]:
    """It lies among the code, beside the chapter, or in the book's folder."""
    folders = [settings.code_dir, (settings.root / place.file).parent, settings.root]
    path = next((folder / typed for folder in folders if os.path.isfile(folder / typed)), None)  # noqa: PTH113 (Path raises for a bad name)
    if path is None or not any(path.resolve().is_relative_to(folder.resolve()) for folder in folders):
        raise BookError(
            f"there is no file `{typed}` in `{settings.options.code_dir}/`, "
            f"beside the chapter or in the book's folder"
        )
    name = settings.name_of(path)
    try:
        spec = json.loads(read_text(path, name))
    except json.JSONDecodeError as error:
        raise BookError(f"not valid JSON: {error.msg}", Place(name, error.lineno)) from error
    if (
        not isinstance(spec, dict)
        or not isinstance(spec.get("layer", []), list)
        or not isinstance(spec.get("mark", ""), str | dict)
    ):
        raise BookError('must be a piece of Vega-Lite, such as `{"height": 300}`', Place(name, 1))
    if spec.keys() & {"data", "datasets"}:
        raise BookError("a chart shows what was measured, so this can have no `data`", Place(name, 1))
    for key in spec.keys() - _KEYS:
        raise BookError(f"Vega-Lite has no `{key}` here{suggest(key, _KEYS)}", Place(name, 1))
    if not isinstance(spec.get("encoding", {}), dict):
        raise BookError("`encoding` must be an object", Place(name, 1))
    return spec
