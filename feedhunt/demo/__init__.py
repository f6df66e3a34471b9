"""The real crawler on a small invented web, which is served by a proxy on loopback."""

import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from feedhunt.app import Feedhunt
from feedhunt.config import CONFIG_FILE
from feedhunt.demo import blogosphere
from feedhunt.settings import Settings


@contextmanager
def demo_app(port: int = 0) -> Iterator[Feedhunt]:
    pages = blogosphere.build(time.time())

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            content_type, text = pages.get(self.path, ("text/plain", ""))
            self.send_response(HTTPStatus.OK if text else HTTPStatus.NOT_FOUND)
            self.send_header("Content-Type", f"{content_type}; charset=utf-8")
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(text.encode())

        do_HEAD = do_GET

        def log_message(self, *args: object) -> None:
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server,
        tempfile.TemporaryDirectory(prefix="feedhunt-demo-", ignore_cleanup_errors=True) as folder,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        proxy = f"http://127.0.0.1:{server.server_port}"
        # Other commands that are pointed at the directory read this, and so stay inside the invented web too.
        config = f'proxy = "{proxy}"\nhost_delay = 0.2\nmeaning_download = false\n'
        config += f'spam_free_hosts = ["{blogosphere.FREE_HOST}"]\n'
        Path(folder, CONFIG_FILE).write_text(config, "utf-8")
        settings = Settings(
            Path(folder),
            proxy=proxy,
            host_delay=0.2,
            spam_free_hosts=(blogosphere.FREE_HOST,),
            port=port,
            meaning_download=False,
        )
        try:
            with Feedhunt(settings) as app:
                app.sources.add(blogosphere.PING_LIST)
                yield app
        finally:
            server.shutdown()
