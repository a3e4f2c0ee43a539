"""The mdBook preprocessor: the book comes as JSON, and goes back with its directives answered."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bendbook.hosts.mdbook_project import build_dir, in_order, settings_of, source_dir
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.settings import GENERATED, Settings
from bendbook.pipeline import check
from bendbook.render.listings import Hosting
from bendbook.render.mdbook import MdBook
from bendbook.store.cache import prune
from bendbook.store.files import save
from bendbook.store.overlap import overlap


def preprocess(request: bytes) -> tuple[list[Problem], str, str]:
    """The problems, the summary and, if there are no problems, the book."""
    try:
        context, book = json.loads(request)
        root, config = Path(context["root"]).absolute(), context["config"]
        items = list(_chapters(book.get("items") or book.get("sections") or []))  # the latter before 0.5
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        message = 'mdBook runs this, and gives it the book; put `command = "bendbook mdbook"` in book.toml'
        raise BookError(message, Place("bendbook mdbook")) from error
    source = source_dir(root, config)
    paths = [Path(os.path.normpath(source / (item.get("source_path") or item["path"]))) for item in items]
    texts = {path: item["content"] for path, item in zip(paths, items, strict=True)}
    settings = settings_of(root / "book.toml", config, texts)

    verdict = check(settings, in_order(paths))
    is_preview = _is_previewing()
    if verdict.problems and not is_preview:
        return list(verdict.problems), verdict.summary(), ""
    if lost := overlap(build_dir(root, config), verdict.book, source):
        message = f"mdBook would delete files of `{lost}` when it builds; let it build into another folder"
        raise BookError(message, Place(settings.config_name))
    renderer = MdBook(verdict)
    chapters = dict(zip(in_order(paths), verdict.book.chapters, strict=True))
    pages, unwatched = {}, list(_unwatched(settings, config, source)) if is_preview else []
    for path, item in zip(paths, items, strict=True):
        item["content"] = renderer.chapter(chapters[path], "../" * os.path.normpath(item["path"]).count("/"))
        if is_preview:
            item["content"] = renderer.banner(chapters[path], unwatched) + item["content"]
        page = re.sub(r"(?i)(?<![^/])README(?=\.md$)", "index", item["path"]).removesuffix(".md")
        pages[chapters[path].name] = quote(page) + ".html"
    files = renderer.site.files(Hosting(pages))
    if renderer.site.problems and not is_preview:
        return renderer.site.problems, "", ""
    _hand_over(files, source, settings)
    prune(settings.cache_dir)
    said = [*map(str, [*renderer.site.problems, *unwatched]), *verdict.notes(), verdict.summary()]
    return [], "\n".join(said), json.dumps(book)


def _is_previewing() -> bool:
    """mdBook does not say which of its commands is running."""
    import psutil

    with suppress(psutil.Error):
        for parent in psutil.Process().parents()[:2]:
            if parent.name() == "mdbook":
                return parent.cmdline()[1:2] in (["serve"], ["watch"])
    return False


def _unwatched(settings: Settings, config: Mapping[str, Any], source: Path) -> Iterator[Problem]:
    watched = [
        source,
        *(settings.root / name for name in config.get("build", {}).get("extra-watch-dirs", [])),
    ]
    if not any(settings.code_dir.resolve().is_relative_to(folder.resolve()) for folder in watched):
        names = json.dumps([settings.options.code_dir, settings.lock_path.name])
        advice = f"add `extra-watch-dirs = {names}` under `[build]`, and start it again"
        yield Problem(
            Place(settings.config_name),
            f"mdBook does not watch the programs, so this page misses edits to them; {advice}",
        )


def _chapters(items: list[Any]) -> Iterator[dict[str, Any]]:
    for item in items:
        if isinstance(item, dict) and (chapter := item.get("Chapter")):
            if chapter["path"]:  # a draft has none
                yield chapter
            yield from _chapters(chapter["sub_items"])


def _hand_over(files: dict[str, bytes], source: Path, settings: Settings) -> None:
    """The protocol carries only chapters, but mdBook copies what lies among them, and follows links.

    A file that is unchanged is not written, since `mdbook serve` would build again.
    """
    folder = settings.cache_dir / "mdbook"
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()
    for uri, data in files.items():
        save(folder / uri, data, settings.name_of(folder / uri), durable=False)
    for name in GENERATED:
        link, target = source / name, Path(os.path.relpath(folder.resolve() / name, source.resolve()))
        if link.exists() and not link.is_symlink():
            raise BookError(
                "bendbook publishes its own files under this name; rename yours",
                Place(settings.name_of(link)),
            )
        if not link.is_symlink() or link.readlink() != target:
            link.unlink(missing_ok=True)
            link.symlink_to(target)
