"""Groups posts into stories, and chooses each one's title. No I/O."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from feedhunt.stories.clustering import clusters
from feedhunt.stories.independence import independent, networks_among
from feedhunt.stories.posts import Post
from feedhunt.stories.similarity import Links, Weights, similarity
from index.arrays import Array, starts_of

FEWEST_BLOGS = 2
_PAIR = 1.4  # how alike the posts must be if there are only two blogs
_SAME_STORY = 0.5
_IF_NAMED = 0.5  # how alike a post must be whose title names the story
_WORDS = 4
_LONGEST_TITLE = 110
_SECTION = re.compile(r"^[^›»«]{2,25} [›»] (?=.{15})")
_SITE_NAME = re.compile(r"\s+[-|–—·]\s+([^-|–—·]{2,40})$")


@dataclass(frozen=True)
class Group:
    title: str
    language: str
    blogs: int
    posts: list[Post]  # the one that gave the title, then one for each further blog, then the others
    words: list[str]
    closeness: float


def groups(
    posts: Sequence[Post], weights: Weights, vectors: Mapping[int, Array], links: Links, *, is_whole: bool
) -> list[Group]:
    """The stories among some posts, those with the most blogs first. `is_whole` says that none were left out."""
    if len(posts) < FEWEST_BLOGS:
        return []
    scores = similarity(posts, weights, vectors, links)
    owners = np.unique([post.owner for post in posts], return_inverse=True)[1]
    # One owner's posts are alike in style and boilerplate, which says nothing of their subjects.
    counted = owners[:, None] != owners
    clustered = _by_name(_joined(clusters(scores, counted, 1), scores, counted), posts, scores, weights)
    networks = networks_among(posts, ([posts[row] for row in rows] for rows in clustered)) if is_whole else {}
    found = []
    for rows in clustered:
        members = [posts[row] for row in rows]
        pairs = counted[np.ix_(rows, rows)]
        centrality = (scores[np.ix_(rows, rows)] * pairs).sum(axis=1) / pairs.sum(axis=1)
        blogs = independent(members, networks)
        if len(blogs) > FEWEST_BLOGS or (len(blogs) == FEWEST_BLOGS and centrality.mean() >= _PAIR):
            found.append(_group(dict(zip(members, centrality.tolist(), strict=True)), blogs, weights))
    return sorted(found, key=lambda group: (-group.blogs, -len(group.posts), -group.closeness))


def _joined(parts: Sequence[list[int]], scores: Array, counted: Array) -> list[list[int]]:
    """Joins the clusters that tell one story from two sides: those nearly as like each other as each is like itself."""
    if not parts:
        return []
    rows, starts = np.concatenate(parts), starts_of(np.array([len(part) for part in parts]))[:-1]
    pairs = counted[rows][:, rows].astype(np.float32)
    sums, counts = (
        np.add.reduceat(np.add.reduceat(each, starts), starts, axis=1)
        for each in (scores[rows][:, rows] * pairs, pairs)
    )
    means = sums / counts
    likeness = means / np.sqrt(np.outer(means.diagonal(), means.diagonal()))
    joined = clusters(likeness, ~np.eye(len(parts), dtype=bool), _SAME_STORY)
    alone = set(range(len(parts))).difference(*joined)
    return [[row for part in group for row in parts[part]] for group in (*joined, *([part] for part in sorted(alone)))]


def _by_name(parts: Sequence[list[int]], posts: Sequence[Post], scores: Array, weights: Weights) -> list[list[int]]:
    """Adds to a large cluster the lone posts and smaller clusters that have its two main terms in their titles."""
    parts = sorted(map(list, parts), key=len, reverse=True)
    part_of = {row: part for part in parts for row in part}
    titled = defaultdict(set)
    for row, post in enumerate(posts):
        for term in filter(None, post.title_pieces):
            titled[term.key].add(row)
    for part in parts:
        main = _main_terms(_shared_terms([posts[row] for row in part], weights)) if len(part) > FEWEST_BLOGS else []
        named = titled[main[0]] & titled[main[1]] if len(main) > 1 else set()
        for row in sorted(named):
            other = part_of.get(row, [row])
            is_named = len(other) < len(part) and 2 * len(named.intersection(other)) > len(other)
            if is_named and scores[np.ix_(part, other)].mean() >= _IF_NAMED:
                part += other
                part_of |= dict.fromkeys(other, part)
                other.clear()
    return [part for part in parts if part]


def _main_terms(shared: Mapping[str, float]) -> list[str]:
    return sorted(shared, key=lambda key: (-shared[key], key))[:_WORDS]


def _group(centrality: Mapping[Post, float], blogs: Sequence[Post], weights: Weights) -> Group:
    shared = _shared_terms(list(centrality), weights)
    languages = Counter(post.language for post in blogs)
    in_titles = defaultdict(set)
    for post in centrality:
        for term in filter(None, post.title_pieces):
            in_titles[term.key].add(post.owner)

    def merit(post: Post) -> tuple[bool, bool, float]:
        """A good title is whole, in the main language, and holds what the posts share and little else."""
        keys = {term.key for term in post.title_pieces if term}
        fit = sum(len(in_titles[key]) - 1 + shared.get(key, 0) for key in keys) / (len(keys) + 4) ** 0.7
        is_whole = len(keys) > 1 and not post.title.endswith(("...", "…")) and len(post.title) <= _LONGEST_TITLE
        is_main = languages[post.language] == max(languages.values())
        return post.is_trusted, bool(keys), (fit + 0.01) * centrality[post] * (1 + is_whole) * (1 + is_main)

    lead = max(centrality, key=merit)
    turns, order = Counter[str](), {}
    for post in sorted(centrality, key=lambda post: (post is not lead, -centrality[post], post.id)):
        order[post] = (post is not lead, turns[post.owner], not post.is_trusted)
        turns[post.owner] += 1
    written = {
        term.key: term.written for post in centrality for term in (*post.title_pieces, *post.text_pieces) if term
    }
    words = [written[key] for key in _main_terms(shared)]
    closeness = sum(centrality.values()) / len(centrality)
    return Group(_title(lead), lead.language, len(blogs), sorted(order, key=order.__getitem__), words, closeness)


def _shared_terms(posts: Sequence[Post], weights: Weights) -> dict[str, float]:
    """The terms that several owners use, with their weights summed over the owners."""
    by_owner: dict[str, dict[str, float]] = {}
    for post in posts:
        for key, weight in weights.of(post).items():
            owners = by_owner.setdefault(key, {})
            owners[post.owner] = max(weight, owners.get(post.owner, 0))
    return {key: sum(owners.values()) for key, owners in by_owner.items() if len(owners) > 1}


def _title(post: Post) -> str:
    """Its title without the blog's name, or failing that, its first words."""
    title = " ".join((post.title or post.opening).split()) or "Untitled"
    title = _SECTION.sub("", title)
    if (ending := _SITE_NAME.search(title)) and ending[1].casefold() in post.blog.casefold():
        title = title[: ending.start()]
    return title if len(title) <= 2 * _LONGEST_TITLE - 80 else title[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
