"""Does the work that only a server's first requests would need, before anyone asks."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from feedhunt.errors import FeedhuntError
from feedhunt.web import render
from feedhunt.web.site import Site

TEMPLATES = ("results.html", "post.html", "blog.html", "blogs.html", "spam_parts.html", "spam.html")


def start(site: Site) -> None:
    """It goes in short steps on the searches' thread, so that an early visitor waits for one step at most."""
    steps = _steps(site)

    def take_step() -> None:
        if step := next(steps, None):
            with suppress(FeedhuntError):  # The first request meets it again, and says so.
                step()
            with suppress(RuntimeError):  # The process is ending.
                site.readers.submit(take_step)

    site.readers.submit(take_step)


def _steps(site: Site) -> Iterator[Callable[[], object]]:
    public = site.is_open_to_others
    yield partial(site.overview.news, public=public)
    yield partial(site.overview.cited, public=public)
    yield partial(render.prepare, "base.html", "parts.html", "story_parts.html", "home.html")
    yield partial(site.app.stories.latest, public=public, wait=False)
    # It loads the blogs' names and the code that ranks. Without near matches, it loads no model.
    yield partial(site.app.posts.search, "weblog", match="all", facets=True, public=public)
    for template in TEMPLATES:
        yield partial(render.prepare, template)
