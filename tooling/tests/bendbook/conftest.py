import functools
import http.server
import shutil
import threading

import pytest

pytest.register_assert_rewrite("book_kit", "serving")

from book_kit import BARE, MATERIAL, Book  # noqa: E402
from serving import Server  # noqa: E402


@pytest.fixture(autouse=True)
def own_machine_lock(tmp_path_factory, monkeypatch):
    """No test depends on a quiet machine, so none waits for another's timed run."""
    monkeypatch.setenv("BENDBOOK_LOCK_DIR", str(tmp_path_factory.mktemp("locks")))
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


@pytest.fixture
def book(tmp_path, request):
    """A book that a browser will show has a real theme."""
    return Book(tmp_path / "book", MATERIAL if "tab" in request.fixturenames else BARE)


@pytest.fixture
def serve(book):
    servers = []

    def start(*args):
        servers.append(Server(book, *args))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
        assert "Traceback" not in server.log, server.log


@pytest.fixture
def tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        context.set_default_timeout(90_000)
        yield context.new_page()
        browser.close()


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def publish():
    servers = []

    def start(site):
        handler = functools.partial(QuietHandler, directory=site)
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/"

    yield start
    for server in servers:
        server.shutdown()
