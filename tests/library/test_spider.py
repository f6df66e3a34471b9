import re
from urllib.parse import quote

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from feedhunt import Action, UsageError
from feedhunt.sites.downloads import safe_name
from tests.sites.pages import HOME, asked, html, indexed, put
from tests.support.web import Reply


def test_the_callback_decides_once_about_each_link(web, app, tmp_path):
    files = "one/data.csv", "two/data.csv", "..%2F..%2Fescape.csv"
    put(web, "keep", "skip", *files, "lost.csv", body='<img src="map.png" alt="The map">')
    web[f"{HOME}keep"], web[f"{HOME}deeper"] = html("Keep", "deeper", "skip"), html("Deeper")
    web[f"{HOME}lost.csv"] = Reply(status=404)
    for path in files:
        web[HOME + path] = Reply(path, "text/csv")
    links = []

    def decide(link):
        links.append(link)
        if link.url.endswith(".csv"):
            return Action.DOWNLOAD
        return Action.PASS if link.url.endswith(("skip", "png")) else Action.INDEX

    report = app.sites.spider(HOME, decide, folder=tmp_path / "files")
    assert indexed(app) == ["", "deeper", "keep"]
    assert "skip" not in asked(web)
    assert len(links) == len({link.url for link in links}) == 8
    assert [(link.text, link.page, link.depth) for link in links[-2:]] == [
        ("The map", HOME, 1),
        ("onward", f"{HOME}keep", 2),
    ]
    assert (len(report.indexed), report.failed) == (3, {f"{HOME}lost.csv": "HTTP 404 Not Found"})
    saved = dict(zip(("data.csv", "data-2.csv", "escape.csv"), files, strict=True))
    assert app.sites.spider(HOME, decide, folder=tmp_path / "files").downloaded == report.downloaded
    assert {path.name: path.read_text() for path in (tmp_path / "files").iterdir()} == saved
    assert not app.crawl(force=True).counts["requests"]


@pytest.mark.parametrize(("answer", "error"), [(True, "must return an Action"), (Action.DOWNLOAD, "no folder")])
def test_a_wrong_answer_is_named(web, app, answer, error):
    put(web, "a")
    with pytest.raises(UsageError, match=error):
        app.sites.spider(HOME, lambda link: answer)


@given(st.text())
@example("../../.bashrc")
@example("CON.txt")
@example("-rf")
@example("é" * 300 + ".pdf")
@example("a\\b:c\u202e.exe.")
def test_a_saved_name_is_safe_on_every_system(text):
    name = safe_name(HOME + quote(text, safe=""))
    assert 0 < len(name.encode()) < 200
    assert name.isprintable()
    assert not re.search(r'[\\/:*?"<>|\s]|^[.-]|\.$|^con\.', name, re.IGNORECASE)


def test_it_is_not_asked_about_the_links_of_a_page_marked_nofollow(web, app):
    put(web, "a", body='<img src="map.png">', headers={"X-Robots-Tag": "nofollow"})
    assert app.sites.spider(HOME, lambda link: pytest.fail(link.url)).indexed == [HOME]
