"""A post, reduced to what grouping and counting need."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Connection

from feedhunt.feeds.model import without_boilerplate
from feedhunt.links.citing import owner_of_key, owner_of_site
from feedhunt.store import citations, stories
from feedhunt.store.documents import POSTS_A_READ
from feedhunt.store.stories import StoryRow
from feedhunt.stories.terms import Piece, pieces
from index.links import link_key

OPENING = 400  # characters
_LONGEST_TITLE = 300
# A term that this share of a blog's posts hold, in so many at least, is its habit: a byline, a footer, its own name.
_HABIT, _HABIT_POSTS = 0.6, 5


@dataclass(eq=False)
class Post:
    id: int
    feed_id: int
    blog: str
    owner: str
    names: frozenset[str]  # the owners of its feed, of the home that the feed claims, and of its own page
    is_trusted: bool
    date: int
    language: str
    title: str
    opening: str
    address: int  # the target that a link to it has
    links: Sequence[int]  # the targets that it cites

    @cached_property
    def title_pieces(self) -> list[Piece]:
        return pieces(self.title, self.language)

    @cached_property
    def text_pieces(self) -> list[Piece]:
        return pieces(self.opening, self.language)

    @cached_property
    def keys(self) -> set[str]:
        return {term.key for part in (self.title_pieces, self.text_pieces) for term in part if term}


def load(connection: Connection, ids: Sequence[int], *, public: bool) -> list[Post]:
    """Those of the posts that may count, oldest first."""
    batches = (ids[start : start + POSTS_A_READ] for start in range(0, len(ids), POSTS_A_READ))
    links = citations.targets_of(connection, ids)
    rows = (row for batch in batches for row in stories.rows(connection, batch, public=public))
    posts = [_post(row, links.get(row.id, ())) for row in rows]
    return sorted(posts, key=lambda post: (post.date, post.id))


def habits(posts: Collection[Post]) -> dict[int, set[str]]:
    """For each blog, the terms that most of its posts hold."""
    by_blog = defaultdict(list)
    for post in posts:
        by_blog[post.feed_id].append(post.keys)
    found: dict[int, set[str]] = defaultdict(set)
    for blog, own in by_blog.items():
        if len(own) >= _HABIT_POSTS:
            least = max(_HABIT_POSTS, _HABIT * len(own))
            found[blog] = {key for key, count in Counter(key for keys in own for key in keys).items() if count >= least}
    return found


def _post(row: StoryRow, links: Sequence[int]) -> Post:
    owner, key = owner_of_site(row.site), link_key(row.url)
    names = frozenset({owner, owner_of_site(row.home), owner_of_key(key)} - {""})
    # A post with no page of its own has its blog's address, and a link to the blog is no link to it.
    address = citations.target_of(f"post {row.id}" if row.url == row.home or not key else key)
    return Post(
        row.id, row.feed_id, row.blog, owner, names, bool(row.is_trusted), min(row.published, row.seen), row.language,
        row.title[:_LONGEST_TITLE], _opening(row), address, links,
    )  # fmt: skip


def _opening(row: StoryRow) -> str:
    text = without_boilerplate(row.text[: 10 * OPENING]).removeprefix(row.title)
    space = text.find(" ", OPENING, OPENING + 30)
    return text[: max(space, OPENING)]
