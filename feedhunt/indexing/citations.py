"""Turns a batch of posts into the index's documents and the store's citations, reading each post's links once."""

from feedhunt.links.citing import citations_among, owner_of_key, owner_of_site
from feedhunt.links.outbound import is_link_post, links_of
from feedhunt.store import citations, documents, posts
from feedhunt.store.citations import Citing
from feedhunt.store.documents import PostRow
from index import Document
from index.links import link_key


def read_post(row: PostRow, citing: dict[int, Citing]) -> Document:
    """A post's document, with its links. If it cites anything, that is added to `citing`."""
    keys = tuple(links_of(row.url, row.links, row.text, row.host))
    document = documents.document_of(row, keys)
    if not keys:
        return document
    owner = owner_of_site(row.home or row.feed_url)
    cited = [] if row.is_page else citations_among(keys, owner)
    is_own = document.own_site or is_link_post(row.url, row.links, row.host)
    if not is_own:  # A post that a feed carries from another site does not cite that site.
        cited = citations_among(cited, owner_of_key(link_key(row.url)))
    if cited:
        url_hash = None if is_own else posts.url_hash(row.url)
        targets = list(map(citations.target_of, cited))
        citing[row.id] = Citing(row.feed_id, citations.owner_hash(owner), document.date, url_hash, targets)
    return document
