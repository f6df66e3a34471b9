"""How likely a link is to lead to a blog on the subject, which moves it up the frontier."""

import re
from collections import Counter
from collections.abc import Mapping
from urllib.parse import unquote

from sqlalchemy import Connection

from feedhunt.store import subject as stored
from feedhunt.store.records import Feed, Reason
from feedhunt.subject.model import Subject

NAMES_SUBJECT = 3  # in the link's address or label
OF_POST = (0, 1, 3)  # by the relevance of the post that holds it
_OF_BLOG = {Reason.LARGELY: 2, Reason.DESCRIBED: 2, Reason.ADDED: 1, Reason.NAMED: 1, Reason.OFTEN: 1}


def of_links(
    connection: Connection, subject: Subject | None, feed: Feed | None, labels: Mapping[str, str]
) -> Counter[str]:
    """The promise that links have by their own words, and by the blog that they are in, if they are in one."""
    if not subject:
        return Counter()
    from feedhunt.subject.relevance import names

    of_blog = 0
    if feed and (decision := stored.decision_on(connection, feed.id)):
        of_blog = 2 if 2 * decision.about > decision.posts else _OF_BLOG.get(decision.reason, 0)
    return Counter({
        url: of_blog + NAMES_SUBJECT * names(subject, f"{label} {_words_in(url)}") for url, label in labels.items()
    })  # fmt: skip


def _words_in(url: str) -> str:
    return re.sub(r"[\W_]+", " ", unquote(url.partition("://")[2][:200]))
