"""bendbook's part of `mkdocs.yml` or `book.toml`, checked."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError
from bendbook.model.settings import CLAIMS, HERE, Options, Recipe
from bendbook.store.schema import FieldError, convert


def parse_options(values: Mapping[str, Any]) -> Options:
    values = {key: value for key, value in values.items() if value is not None}
    if isinstance(recipes := values.get("toolchains"), dict):
        for name, recipe in recipes.items():
            _check_recipe(name, recipe)
    options = convert(values, Options, "option")
    for word in set(options.require) - {CLAIMS}:
        try:
            Lane.parse(word)
        except BookError as error:
            raise FieldError("require", f"`require` takes lanes and `{CLAIMS}`: {error}") from error
    for word in options.skip_lanes:
        try:
            Lane.parse(word)
        except BookError as error:
            raise FieldError("skip_lanes", f"`skip_lanes`: {error}") from error
    return replace(options, machine=None) if options.machine == HERE else options


def _check_recipe(name: str, recipe: object) -> None:
    if name in ("bend", "c", "opencl", "cuda"):
        raise FieldError(name, f"`{name}` is a built-in toolchain; give yours another name")
    if not isinstance(recipe, dict):
        return
    convert(recipe, Recipe, f"key of toolchain `{name}`:")
    given = {key for key, value in recipe.items() if value} - {"optional"}
    if given & {"language", "compiler"} and given != {"language", "compiler"}:
        raise FieldError(name, f"toolchain `{name}`: `language` and `compiler` go together, without commands")
    if not given & {"run", "language"}:
        raise FieldError(name, f"toolchain `{name}` needs `run`, or else `language` and `compiler`")
