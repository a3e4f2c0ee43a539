"""A real `mkdocs serve` on 127.0.0.1, for tests."""

import signal
import socket
import urllib.request

from book_kit import article, wait_for


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, book, *args):
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}/"
        self._log = book.root.parent / "serve.log"
        with self._log.open("w") as log:
            self.process = book.start(
                "mkdocs",
                *("serve", "--dev-addr", address, *args),
                stdout=log,
                stderr=log,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def log(self):
        return self._log.read_text()

    def page(self, path=""):
        assert self.process.poll() is None, self.log
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(self.url + path, timeout=60) as response:
                return article(response.read().decode())
        except OSError:
            return article("")

    def shows(self, text, without=None, path=""):
        def ready():
            page = self.page(path)
            return page if text in page.words and not (without and without in page.words) else None

        return wait_for(ready)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(60)
