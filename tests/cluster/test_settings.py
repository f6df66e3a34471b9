"""These need no server."""

import subprocess
import sys

import pytest

from feedhunt.config import load_settings
from feedhunt.errors import UsageError

URLS = {"database_url": "postgresql://me:hunter2@db.test/feedhunt", "search_url": "https://me:hunter2@one.test:9200"}


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"search_url": ""}, "cannot read an embedded index"),
        ({"database_url": ""}, "cannot read an embedded store"),
        ({"database_url": "mysql://me:hunter2@db.test/feedhunt"}, "such as postgresql://"),
        ({"database_url": "host=db.test password=hunter2"}, "such as postgresql://"),
        ({"database_url": "postgresql://me:x@hunter2@db.test/"}, "%40"),
        ({"database_url": "postgresql://me:hunter2/x@db.test/"}, "%2F"),
        ({"database_url": "postgresql://me:hunter2%@db.test/"}, "%25"),
        ({"search_url": "me:hunter2@one.test:9200"}, "such as https://"),
        ({"search_url": "https://me:hunter2@one.test:9200/My*"}, "lower case"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(tmp_path, given, reason):
    with pytest.raises(UsageError, match=reason) as refusal:
        load_settings(data=tmp_path, **URLS | given)
    assert "hunter2" not in str(refusal.value)


def test_usual_spellings_are_taken_and_no_repr_shows_them(tmp_path):
    nodes, database = "https://me:hunter2@one.test:9200/blogs/, https://two.test,", "postgresql+psycopg://db.test/x"
    settings = load_settings(data=tmp_path, database_url=database, search_url=nodes)
    assert (settings.database_url, settings.search_url.count(",")) == ("postgresql://db.test/x", 1)
    assert "hunter2" not in repr(settings)


def test_missing_client_libraries_are_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(UsageError, match=r"pip install -e '\.\[cluster\]'"):
        load_settings(data=tmp_path, **URLS)


def test_the_embedded_product_needs_no_client_library(tmp_path):
    program = """
import sys
sys.modules.update(psycopg=None, opensearchpy=None)
from feedhunt import Feedhunt
with Feedhunt.open(sys.argv[1]) as app:
    app.crawl(), app.status(), app.index.rebuild()
    print(app.posts.search("quince").total)
"""
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True).strip() == "0"
