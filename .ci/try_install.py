"""Runs the demo with an installed `feedhunt`, and fails unless it crawls, searches and serves without a warning.

It also crawls over TLS, with the server.pem, server.key and client.pem that it finds in the current folder.
"""

import json
import os
import re
import shlex
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 120
FEED = b"<rss><channel><title>Notes</title><item><title>Quince jelly</title></item></channel></rss>"


def call(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=PATIENCE)
    assert not done.stderr, done.stderr
    return done.stdout


class Feed(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.wfile.write(b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.0 200 OK\r\n\r\n" + FEED)


def crawl_over_tls() -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("server.pem", "server.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Feed) as server, tempfile.TemporaryDirectory() as data:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        subprocess.run(
            [sys.argv[1], "--data", data, "crawl", f"https://127.0.0.1:{server.server_port}/feed.xml"],
            env=os.environ | {"FEEDHUNT_CA_BUNDLE": "client.pem", "FEEDHUNT_HOST_DELAY": "0"},
            stdout=subprocess.DEVNULL,
            check=True,
            timeout=PATIENCE,
        )
        server.shutdown()
        assert "Quince" in call(sys.argv[1], "--data", data, "search", "jelly", "--json")


crawl_over_tls()
assert "smallweb" in call(sys.argv[1], "sources", "packs")
command = [sys.argv[1], "demo", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as demo:
    # Ending the demo ends every wait below.
    watchdog = threading.Timer(PATIENCE, demo.kill)
    watchdog.start()
    try:
        said = ""
        while not (hint := re.search(r"^  (.+) search garden$", said, re.MULTILINE)):
            line = demo.stdout.readline()
            assert line, f"the demo suggested no search:\n{said}{demo.stderr.read()}"
            said += line
        feedhunt = shlex.split(hint[1])
        while not json.loads(call(*feedhunt, "search", "garden", "--json"))["total"]:
            assert demo.poll() is None, "the demo indexed nothing"
            time.sleep(1)
        assert "<table" in call(*feedhunt, "spam", "report", "--html")
        connection = HTTPConnection(re.search(r"http://([\d.:]+)", said)[1])
        connection.request("GET", "/?q=garden")
        assert "<mark>" in connection.getresponse().read().decode()
        connection.request("GET", "/metrics")
        assert "feedhunt_" in connection.getresponse().read().decode()
    finally:
        watchdog.cancel()
        demo.terminate()
    complaints = demo.communicate(timeout=30)[1]
assert not complaints, complaints
assert demo.returncode == 0
