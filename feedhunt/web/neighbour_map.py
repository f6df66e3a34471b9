"""Lays out the map of a blog's neighbours: the blog on the left, with a line to each neighbour's row."""

from dataclasses import dataclass
from math import log2

from feedhunt.search.neighbours import Neighbour

MOST_IN_GROUP = 5
ROW, CAPTION = 22, 26  # heights, in the picture's units


@dataclass(frozen=True)
class Node:
    blog: Neighbour
    y: int
    inward: int  # its posts that link to the blog
    outward: int  # the blog's posts that link to it

    @property
    def thickness(self) -> float:
        return round(min(1 + log2(self.inward + self.outward) / 2, 3), 1)


@dataclass(frozen=True)
class Map:
    captions: list[tuple[str, int]]
    nodes: list[Node]
    height: int


def map_of(linked_from: list[Neighbour], links_to: list[Neighbour]) -> Map | None:
    inward, outward = ({blog.id: blog.posts for blog in blogs} for blogs in (linked_from, links_to))
    groups = {
        "Cited by": [blog for blog in linked_from if blog.id not in outward],
        "Both ways": [blog for blog in linked_from if blog.id in outward],
        "Cites": [blog for blog in links_to if blog.id not in inward],
    }
    captions, nodes, y = [], [], -CAPTION // 2
    for caption, blogs in groups.items():
        if blogs:
            captions.append((caption, y := y + CAPTION))
            y -= ROW // 4
        for blog in blogs[:MOST_IN_GROUP]:
            nodes.append(Node(blog, y := y + ROW, inward.get(blog.id, 0), outward.get(blog.id, 0)))
    return Map(captions, nodes, y + ROW) if nodes else None
