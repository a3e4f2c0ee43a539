"""The MkDocs plugin: hooks only. It verifies in `on_pre_build`, before MkDocs empties the site."""

import gc
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from mkdocs.config.base import ConfigErrors, ConfigWarnings
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort, PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page as MkDocsPage

from bendbook.hosts.last_site import LastSite
from bendbook.hosts.mkdocs_project import config_file_of, files_of, settings_of
from bendbook.hosts.preview import Preview
from bendbook.hosts.search import extend_index
from bendbook.model.problems import BookError, Place, Problem, in_order
from bendbook.model.settings import NEEDED_EXTENSIONS, Settings, is_generated
from bendbook.model.verdict import Verdict
from bendbook.pipeline import chapter_of, check
from bendbook.render.listings import Hosting
from bendbook.render.mkdocs import Pages
from bendbook.render.page import TOKEN, Page
from bendbook.render.report import annotate
from bendbook.render.site import SCRIPT, STYLESHEET, Site, boxes, static_files
from bendbook.store.cache import prune
from bendbook.text.words import count

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

log = get_plugin_logger("bendbook")

_CODE_BLOCK = re.compile(r"<pre>.*?</pre>", re.S)
_SPAN_TAG = re.compile(r"</?span[^>]*>")


class BendbookPlugin(BasePlugin):  # type: ignore[no-untyped-call,type-arg]
    def __init__(self) -> None:
        self._serving = self._dirty = self._has_built = False
        self._depth = 0  # how many builds are under way
        self._preview: Preview | None = None
        self._settings: Settings | None = None
        self._banner = ""  # for every page, when the options cannot be read
        self._pages: dict[str, Page] = {}
        self._converting: dict[str, Page] = {}  # as they went to Markdown, which another plugin may change
        self._last_site: LastSite | None = None
        self._site: Site | None = None
        self._published: dict[str, object] = {}
        self._logged: tuple[Problem, ...] = ()
        self._content: str | None = None

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        self.config = options  # checked later, where an error can name its line and need not stop a server
        return [], []

    def on_startup(self, *, command: str, dirty: bool) -> None:
        context = click.get_current_context(silent=True)  # `serve --clean` calls itself "build"
        self._serving = command == "serve" or (context is not None and context.command.name == "serve")
        self._dirty, self._has_built, self._depth = dirty, False, 0
        gc.freeze()  # what is imported stays, so neither collections nor the exit need walk it

    def on_config(self, config: MkDocsConfig) -> None:
        for extension in NEEDED_EXTENSIONS:
            if extension not in config.markdown_extensions:
                config.markdown_extensions.append(extension)
        if STYLESHEET not in config.extra_css:
            config.extra_css.insert(0, STYLESHEET)
        if SCRIPT not in config.extra_javascript:
            config.extra_javascript.append(SCRIPT)

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        self._depth += 1
        if self._depth > 1:  # static-i18n builds each further language inside the first one's build
            return
        self._settings, self._pages, self._site, self._banner = None, {}, None, ""
        root = config_file_of(config).parent
        last_site = self._last_site_of(config)
        # Even with bad options: a server asks what to watch only once.
        if self._serving and not self._preview:
            self._preview = Preview(root)
        try:
            self._settings = settings = settings_of(config, self.config)
        except BookError as error:
            self._report([error.problem()], root)
            self._banner = boxes([error.problem()])
            return
        chapters = {
            path: f for path, f in files_of(config, drafts=self._serving).items() if f.is_documentation_page()
        }
        if self._preview:
            verdict = self._preview.verdict(settings, chapters, [Path(config.docs_dir)])
        else:
            verdict = check(settings, chapters)
        self._site = self._render(verdict, list(chapters.values()))
        for line in (*verdict.notes(), verdict.summary()):
            log.info(line)
        if last_site:
            self._last_site = last_site
            last_site.set_aside()

    def _last_site_of(self, config: MkDocsConfig) -> LastSite | None:
        """Only for the first build: another plugin may start more, which add to the same site."""
        first, self._has_built = not self._has_built, True
        if self._serving or self._dirty or not first:
            return None
        last_site = LastSite(Path(config.site_dir))
        last_site.recover()
        return last_site

    def _render(self, verdict: Verdict, files: list[File]) -> Site:
        site = Site(verdict)
        pages = map(Pages(site).page, verdict.book.chapters)
        self._pages = {file.src_uri: page for file, page in zip(files, pages, strict=True)}
        self._report(site.problems, verdict.book.settings.root)
        return site

    def _generated(self, files: Files, config: MkDocsConfig) -> dict[str, bytes]:
        """Made once other plugins have settled each page's address."""
        if self._site is None or self._settings is None:
            return static_files()
        placed = (file for file in files.documentation_pages() if file.src_uri in self._pages)
        pages = {self._pages[file.src_uri].chapter.name: file.url for file in placed}
        generated = self._site.files(Hosting(pages, config.site_url or "", _fixed_scheme(config)))
        self._report(self._site.problems, self._settings.root)
        return generated

    def _report(self, found: list[Problem], root: Path) -> None:
        """Under `serve`, raising would hang every request, and so would a warning with `--strict`."""
        problems = in_order(found)
        if self._serving:
            for problem in problems:
                if problem not in self._logged:
                    log.info(str(problem))
            self._logged = problems
        elif problems:
            annotate(problems, root)
            raise PluginError(
                "\n".join([f"bendbook found {count(len(problems), 'problem')}:", *map(str, problems)])
            )

    @event_priority(-101)  # after static-i18n, which takes no file that is not on disk
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        for file in [file for file in files if is_generated(file.src_uri, Path(config.docs_dir))]:
            files.remove(file)
        for uri, content in self._generated(files, config).items():
            if files.get_file_from_path(uri) is None:
                files.append(File.generated(config, uri, content=content, inclusion=InclusionLevel.INCLUDED))
        for file in files.documentation_pages(inclusion=InclusionLevel.is_in_serve) if self._serving else ():
            try:
                _ = file.content_string
            except (OSError, ValueError):  # MkDocs would raise; the page gets a box that says why
                file.content_string = ""
        if self._dirty:
            self._remove_outdated(files)

    def _remove_outdated(self, files: Files) -> None:
        """`--dirty` skips a page whose Markdown is unchanged, unless its HTML is gone."""
        for file in files.documentation_pages(inclusion=InclusionLevel.is_in_serve):
            page = self._pages.get(file.src_uri)
            state = page and (page.pieces, page.banner, [text for _, text in page.edits])
            if self._published.get(file.src_uri, ([], "", []) if self._serving else None) != state:
                Path(file.abs_dest_path).unlink(missing_ok=True)
            self._published[file.src_uri] = state

    @event_priority(100)
    def on_page_markdown(self, markdown: str, /, *, page: MkDocsPage, **_: Any) -> str:
        uri = page.file.src_uri
        known = self._pages.get(uri)
        if known and known.chapter.text.endswith(markdown):
            self._converting[uri] = known
            return known.markdown(len(known.chapter.text) - len(markdown))
        if self._settings is None:
            return markdown
        # Another plugin made or changed this page, or it was saved a moment ago.
        try:
            chapter = chapter_of(self._settings, known.chapter.name if known else uri, markdown)
        except BookError as error:
            self._report([error.at(Place(uri, 1))], self._settings.root)
            return markdown
        rebased = (known or Page(chapter, [], "", [], "")).rebased(chapter)
        if rebased:
            self._converting[uri] = rebased
            return rebased.markdown()
        self._converting.pop(uri, None)
        if chapter.uses:
            message = "this directive was not in the book's files when the build began, so it is not verified"
            self._report([Problem(chapter.uses[0].place, message)], self._settings.root)
        return markdown

    def on_page_content(self, html: str, /, *, page: MkDocsPage, **_: Any) -> str:
        known = self._converting.pop(page.file.src_uri, None)
        if known is None or self._settings is None:
            return self._banner + html
        if problems := known.audit(html):
            self._report(problems, self._settings.root)
        return boxes(problems) + known.banner + known.fill(html, _root_of(page))

    @event_priority(100)
    def on_post_page(self, output: str, /, *, page: MkDocsPage, **_: Any) -> str:
        """A page can hold parts of others, as a blog's index does."""
        for token in set(TOKEN.findall(output)):
            if owner := next((known for known in self._pages.values() if known.token == token), None):
                output = owner.fill(output, _root_of(page))
        return output

    @event_priority(50)
    def _hide_spans(self, context: Any, /, *, page: MkDocsPage, **_: Any) -> None:
        """Highlighting's tags make search indexing many times slower, and add nothing to the index."""
        self._content = page.content
        page.content = _CODE_BLOCK.sub(lambda block: _SPAN_TAG.sub("", block[0]), page.content or "")

    @event_priority(-50)
    def _restore_spans(self, context: Any, /, *, page: MkDocsPage, **_: Any) -> None:
        page.content = self._content

    on_page_context = CombinedEvent(_hide_spans, _restore_spans)

    @event_priority(-50)  # after the search plugin, and before those that copy its index
    def _index_listings(self, *, config: MkDocsConfig) -> None:
        extend_index(Path(config.site_dir), self._site.searchable if self._site else [])

    @event_priority(-101)
    def _finish(self, **_: Any) -> None:
        self._depth = max(0, self._depth - 1)
        if self._depth:
            return
        if self._preview:
            self._preview.built()
        elif self._settings:
            prune(self._settings.cache_dir)
        if self._last_site:
            self._last_site.drop()
            self._last_site = None

    on_post_build = CombinedEvent(_index_listings, _finish)

    def on_build_error(self, *, error: Exception) -> None:
        self._depth = 0
        if self._preview:
            self._preview.built()
        if self._last_site is None:
            return
        note = "; the last good site is still in place" if self._restore() else ""
        if isinstance(error, OSError):
            raise Abort(f"{error.filename or 'the site'}: {error.strerror or error}{note}") from error

    def _restore(self) -> bool:
        last_site, self._last_site = self._last_site, None
        return last_site is not None and last_site.restore()

    def on_serve(self, server: "LiveReloadServer", /, **_: Any) -> None:
        if self._preview:
            server.watch(str(self._preview.stamp_dir))
            self._preview.watch(server.observer.is_alive)

    def on_shutdown(self) -> None:
        self._restore()  # after Ctrl-C
        if self._preview:
            self._preview.close()
            self._preview = None


def _fixed_scheme(config: MkDocsConfig) -> str:
    palette = config.theme.get("palette") or {}
    if isinstance(palette, list):
        return ""
    return "dark" if palette.get("scheme") == "slate" or config.theme.get("color_mode") == "dark" else "light"


def _root_of(page: MkDocsPage) -> str:
    return "../" * page.file.dest_uri.count("/")
