"""The real web server on a thread, and a client for it."""

import re
import threading
from contextlib import contextmanager

import requests
from bs4 import BeautifulSoup

from feedhunt.admin.access import Access
from feedhunt.web.server import WebServer


class Client(requests.Session):
    def __init__(self, address, app):
        super().__init__()
        self.address, self.app, self.trust_env = address.rstrip("/"), app, False

    def request(self, method, url, **options):
        return super().request(method, self.address + url if url.startswith("/") else url, **{"timeout": 30} | options)

    def page(self, path, status=200):
        answer = self.get(path, headers={"Accept": "text/html"})
        assert answer.status_code == status, answer.text
        return BeautifulSoup(answer.text, "lxml")

    def link(self):
        return Access(self.app.store).link(self.address)

    def as_admin(self):
        """Another client, signed in as a browser is."""
        admin = Client(self.address, self.app)
        admin.get(self.link()).raise_for_status()
        admin.csrf = admin.page("/admin").select_one("[name=csrf]")["value"]
        return admin

    def as_program(self):
        program = Client(self.address, self.app)
        program.headers["Authorization"] = f"Bearer {Access(self.app.store).secret()}"
        return program

    def submit(self, path, files=None, **fields):
        return self.post(path, data={"csrf": self.csrf} | fields, files=files)

    def total(self, query):
        return self.get("/api/search", params={"q": query}).json()["total"]


@contextmanager
def served(app):
    server = WebServer(app.settings)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        with Client(server.address, app) as client:
            yield client
    finally:
        server.stop()
        thread.join(10)


def address_printed_by(process):
    return re.search(r"http://[^\s,]+", process.stdout.readline())[0]
