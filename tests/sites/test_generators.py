"""Sites built by the real Hugo and Pelican, where those are installed."""

import mimetypes
import shutil
import subprocess
import sys

import pytest

from feedhunt import check_links
from tests.sites.pages import HOME
from tests.support.blogs import prose
from tests.support.web import Reply

pytestmark = pytest.mark.slow

POSTS = {number: (f"2021-03-{number:02}", f"{prose(number)} Token{number}x.") for number in range(1, 26)}
FRAME = """<html lang="en"><head><title>{{ .Title }}</title><link rel="canonical" href="{{ .Permalink }}"></head><body>
<header><a href="/">Menuword</a> <a href="/tags/">Tags</a></header>BODY<footer>Menuword</footer></body></html>"""
HUGO = {
    "config.toml": f'baseURL = "{HOME}"\ntitle = "Notes"\n[services.rss]\nlimit = 5',
    "layouts/_default/single.html": FRAME.replace(
        "BODY", '<h1>{{ .Title }}</h1><time>{{ .Date.Format "2006-01-02" }}</time>{{ .Content }}'
    ),
    "layouts/_default/list.html": FRAME.replace(
        "BODY",
        '{{ range .Paginator.Pages }}<a href="{{ .Permalink }}">{{ .Title }}</a>{{ end }}'
        '{{ with .Paginator.Next }}<a href="{{ .URL }}">Older</a>{{ end }}',
    ),
    **{
        f"content/posts/p{n}.md": f"---\ntitle: Post {n}\ndate: {date}\ntags: [t{n % 3}]\naliases: [/o{n}]\n---\n{text}"
        for n, (date, text) in POSTS.items()
    },
}
PELICAN = {
    "pelicanconf.py": f'SITEURL = FEED_DOMAIN = "{HOME[:-1]}"\nSITENAME = "Menuword"\n'
    'TIMEZONE = "UTC"\nPATH = "content"',
    **{
        f"content/p{n}.rst": f"Post {n}\n########\n\n:date: {date}\n:tags: t{n % 3}\n\n{text}"
        for n, (date, text) in POSTS.items()
    },
}


def publish(web, folder, command, sources):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    for path in (folder / "out").rglob("*.*"):
        url = HOME + path.relative_to(folder / "out").as_posix()
        web[url] = web[url.removesuffix("index.html")] = Reply(path.read_bytes(), mimetypes.guess_type(path)[0] or "")


@pytest.mark.parametrize(
    ("command", "sources", "path"),
    [
        (["hugo", "-d", "out"], HUGO, "posts/p{}/"),
        ([sys.executable, "-m", "pelican", "-o", "out"], PELICAN, "post-{}.html"),
    ],
)
def test_every_post_is_indexed_with_its_date_and_without_menus(web, app, crawl, tmp_path, command, sources, path):
    publish(web, tmp_path, command, sources)
    crawl()
    for number, (_, text) in POSTS.items():
        page = app.posts.get(HOME + path.format(number))
        assert text in page.text
        assert "Menuword" not in page.text
        assert page.published == 1614470400 + number * 86400
        assert page.url in [hit.url for hit in app.posts.search(f"token{number}x").hits]
    assert check_links(HOME, outside=False, settings=app.settings).broken == []


def test_a_hugo_blog_is_backfilled_from_its_sitemap(web, app, tmp_path):
    publish(web, tmp_path, ["hugo", "-d", "out"], HUGO)
    app.sources.add(f"{HOME}index.xml", depth=0)
    app.crawl()
    app.sites.backfill(HOME)
    assert app.crawl().counts["posts added"] == 20
    assert {post.title for post in app.posts.export()} == {f"Post {number}" for number in POSTS}
