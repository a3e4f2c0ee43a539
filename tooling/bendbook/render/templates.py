"""Jinja templates: the book's own from `book/templates/`, else the built-in ones."""

import traceback
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Settings
from bendbook.render.charts import drawing
from bendbook.render.code import spans

BUILT_IN = Path(__file__).with_name("templates")


class _BytecodeCache(jinja2.FileSystemBytecodeCache):
    """Compiling the templates would cost a small book's build a tenth of its time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged pickle can raise anything
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@lru_cache(maxsize=8)
def _environment(
    folders: tuple[Path, ...], cache_dir: Path, overridden: tuple[str, ...]
) -> jinja2.Environment:
    """`overridden` is here so that an override that appears under `serve` gets a new environment."""
    built_in = jinja2.PrefixLoader({"bendbook": jinja2.FileSystemLoader(BUILT_IN)})
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(folders), built_in]),
        bytecode_cache=_BytecodeCache(str(cache_dir / "templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["spans"] = spans
    return environment


class Templates:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        overridden = tuple(sorted(path.name for path in settings.templates_dir.glob("[!.]*")))
        self._environment = _environment((settings.templates_dir, BUILT_IN), settings.cache_dir, overridden)
        self._loaded: dict[str, jinja2.Template] = {}

    def render(self, name: str, **context: Any) -> str:
        try:
            if name not in self._loaded:
                self._loaded[name] = self._environment.get_template(name)
            return (
                self._loaded[name].render(context, drawing=partial(drawing, self._settings.cache_dir)).strip()
            )
        except BookError:
            raise
        except Exception as error:
            folder = self._settings.templates_dir
            frames = [
                f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).parent == folder
            ]
            if not frames and not (folder / name).exists():
                raise
            file, line = (Path(frames[-1].filename), frames[-1].lineno or 0) if frames else (folder / name, 0)
            raise BookError(
                f"this template fails: {error}", Place(self._settings.name_of(file), line)
            ) from error
