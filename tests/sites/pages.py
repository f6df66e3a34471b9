"""Small sites to put on a test web."""

from tests.support.blogs import prose
from tests.support.web import Reply

HOME = "http://site.test/"


def html(title, *links, text=None, head="", body="", **reply):
    menu = "".join(f'<a href="{link}">onward</a>' for link in links)
    text = prose(title, 30) if text is None else text
    markup = f"<html><head><title>{title}</title>{head}</head><body><nav>{menu}</nav><p>{text}</p>{body}</body></html>"
    return Reply(markup, **reply)


def put(web, *paths, **options):
    """A home page that links to a page at each path."""
    web[HOME] = html("Home", *paths, **options)
    for path in paths:
        web[HOME + path] = html(path)


def sitemap(*urls, tag="url"):
    root = "urlset" if tag == "url" else "sitemapindex"
    rows = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return Reply(f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{root}>', "application/xml")


def indexed(app):
    """What a search finds, by path."""
    return sorted(hit.url.removeprefix(HOME) for hit in app.posts.search("is:page", limit=1000).hits)


def asked(web):
    return [url.removeprefix(HOME) for url in web.asked() if not url.endswith("/sitemap.xml")]
