"""A blog's neighbours: the blogs that link to it, and those that it links to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from urllib.parse import quote

from sqlalchemy import Connection

import index
from feedhunt.store import documents, feeds
from feedhunt.store.records import Feed
from index.labels import MAX_LINK_FOLDERS
from index.links import host_of_key, link_key

MOST_NEIGHBOURS = 30
POSTS_READ = 200
MOST_BLOGS_READ = 1000


@dataclass(frozen=True)
class Neighbour:
    id: int
    title: str
    posts: int  # how many posts hold the links between the two


@dataclass(frozen=True)
class Neighbours:
    """Each list has those with the most links first."""

    linked_from: list[Neighbour]
    links_to: list[Neighbour]


def neighbours_of(
    connection: Connection, engine: index.Engine, standing: index.Standing, blog: Feed, public: bool
) -> Neighbours:
    inward = {}
    if place := _place_of(blog, feeds.on_hosts(connection, [blog.host], MOST_BLOGS_READ, public=public)):
        below = "/*" if place.count("/") <= MAX_LINK_FOLDERS and "?" not in place else ""
        request = index.Request(f"link:{quote(place, '/:?=&#[]')}{below}", limit=0, facets=True, word_counts=False)
        inward = dict(islice(engine.search(request, lambda ids: {}, standing).blogs.items(), 4 * MOST_NEIGHBOURS))
    outward = dict(_linked_blogs(connection, blog, public).most_common(4 * MOST_NEIGHBOURS))
    known = feeds.get_many(connection, inward | outward)
    return Neighbours(_ranked(blog, inward, known), _ranked(blog, outward, known))


def _place_of(blog: Feed, on_its_host: Sequence[Feed]) -> str:
    """The key of a blog's host, or of its home page if the host is not all its own."""
    from feedhunt.links.citing import owner_of_site

    key = link_key(blog.home)
    is_shared = "/" in owner_of_site(blog.home) or any(other.home != blog.home for other in on_its_host)
    return key if is_shared else host_of_key(key)


def _linked_blogs(connection: Connection, blog: Feed, public: bool) -> Counter[int]:
    """How many of a blog's latest posts link to each blog."""
    linked = [set(map(link_key, links.split())) for links in documents.latest_links(connection, blog.id, POSTS_READ)]
    hosts = {host_of_key(key).partition(":")[0] for keys in linked for key in keys}
    by_host = defaultdict(list)
    for other in feeds.on_hosts(connection, hosts, MOST_BLOGS_READ, public=public):
        by_host[other.host].append(other)
    blog_at = {_place_of(other, others): other.id for others in by_host.values() for other in reversed(others)}

    def blog_around(key: str) -> int:
        names = key.partition("?")[0].split("/")[: MAX_LINK_FOLDERS + 1]
        places = (key, *("/".join(names[:end]) for end in range(len(names), 0, -1)))
        return next((blog_at[place] for place in places if place in blog_at), 0)

    return Counter(found for keys in linked for found in set(map(blog_around, keys)) if found)


def _ranked(blog: Feed, counts: Mapping[int, int], known: Mapping[int, Feed]) -> list[Neighbour]:
    """The accepted blogs among those counted. A site that has several feeds comes once."""
    seen, found = {link_key(blog.home)}, []
    for other in sorted((known[key] for key in counts if key in known), key=lambda one: (-counts[one.id], one.id)):
        if other.effective_verdict == "accepted" and not other.is_site and link_key(other.home) not in seen:
            seen.add(link_key(other.home))
            found.append(Neighbour(other.id, other.title or other.host, counts[other.id]))
    return found[:MOST_NEIGHBOURS]
