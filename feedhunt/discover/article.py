"""The main text of a page, without its menus."""

from feedhunt import files
from feedhunt.discover.page import MAX_CHARACTERS, read_page
from feedhunt.fetch.response import Response


def read_article(response: Response) -> str:
    """'' for a page that has no main text or asks not to be indexed."""
    import trafilatura

    if "noindex" in read_page(response).directives:
        return ""
    html = files.decode(response.body, response.content_type)[:MAX_CHARACTERS]
    return trafilatura.extract(html, fast=True, include_comments=False) or ""
