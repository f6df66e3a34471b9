"""A blog's neighbours: the blogs that link to it, and those that it links to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import Connection

import index
from feedhunt.store import documents, feeds
from feedhunt.store.records import Feed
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
        request = index.Request(f'link:"{place}/*"', limit=0, facets=True, word_counts=False)
        inward = dict(islice(engine.search(request, lambda ids: {}, standing).blogs.items(), 4 * MOST_NEIGHBOURS))
    outward = dict(_linked_blogs(connection, blog, public).most_common(4 * MOST_NEIGHBOURS))
    known = feeds.get_many(connection, inward | outward)
    return Neighbours(_ranked(blog, inward, known), _ranked(blog, outward, known))


def _place_of(blog: Feed, on_its_host: Sequence[Feed]) -> str:
    """The key of a blog's host, or of its folder there if the host is not all its own."""
    from feedhunt.links.citing import owner_of_site

    key = link_key(blog.shown_home.partition("?")[0].replace('"', "%22"))
    is_shared = "/" in owner_of_site(key) or any(other.folder != blog.folder for other in on_its_host)
    return "/".join(key.split("/")[:2]).replace('"', "%22") if blog.folder and is_shared else host_of_key(key)


def _linked_blogs(connection: Connection, blog: Feed, public: bool) -> Counter[int]:
    """How many of a blog's latest posts link to each blog."""
    linked = [
        {"/".join(link_key(link).partition("?")[0].split("/")[:2]) for link in links.split()}
        for links in documents.latest_links(connection, blog.id, POSTS_READ)
    ]
    hosts = {host_of_key(place).partition(":")[0] for places in linked for place in places}
    by_host = defaultdict(list)
    for other in feeds.on_hosts(connection, hosts, MOST_BLOGS_READ, public=public):
        by_host[other.host].append(other)
    blog_at = {_place_of(other, others): other.id for others in by_host.values() for other in reversed(others)}
    found = ({blog_at.get(place) or blog_at.get(host_of_key(place)) for place in places} for places in linked)
    return Counter(key for keys in found for key in keys if key)


def _ranked(blog: Feed, counts: Mapping[int, int], known: Mapping[int, Feed]) -> list[Neighbour]:
    """The accepted blogs among those counted. A site that has several feeds comes once."""
    seen, found = {link_key(blog.home)}, []
    for other in sorted((known[key] for key in counts if key in known), key=lambda one: (-counts[one.id], one.id)):
        if other.effective_verdict == "accepted" and not other.is_site and link_key(other.home) not in seen:
            seen.add(link_key(other.home))
            found.append(Neighbour(other.id, other.title or other.host, counts[other.id]))
    return found[:MOST_NEIGHBOURS]
