"""The tools. An assistant reads each one's docstring and its parameters' descriptions."""

import re
from typing import Annotated, Literal

from pydantic import Field

from feedhunt.app import Feedhunt
from feedhunt.assistants.results import (
    Blog,
    Blogs,
    Linking,
    Passage,
    Results,
    Stories,
    Story,
    Text,
    passage_around,
    post_of,
    visible,
)
from feedhunt.errors import UsageError
from feedhunt.search.queries import narrowed
from feedhunt.search.results import Answer
from feedhunt.search.visitors import Found, for_visitors
from feedhunt.store import documents
from feedhunt.times import iso

TEXT_LENGTH = 12_000
LINKS_LENGTH = 4000
POSTS_A_STORY = 5

Limit = Annotated[int, Field(ge=1, le=25, description="How many to return.")]
Date = Annotated[str, Field(max_length=40, description="A date such as 2024-03-05, or an age such as 7d.")]
Address = Annotated[str, Field(max_length=2048)]
PostName = Annotated[int | Address, Field(description="A post's id, as the other tools give it, or its URL.")]
Query = Annotated[
    str,
    Field(
        max_length=1000,
        description='Words or a question, in any language. Also: "a phrase", -without, this OR that, title:word, '
        "author:name, tag:name, site:example.org, link:URL, lang:de, after:2024-03-05, before:7d.",
    ),
]


class Tools:
    """With `public`, they show what a visitor to the site sees."""

    def __init__(self, app: Feedhunt, *, public: bool) -> None:
        self._app, self._public = app, public

    def search(
        self,
        query: Query,
        limit: Limit = 8,
        page: Annotated[int, Field(ge=1, le=1000)] = 1,
        sort: Literal["relevance", "newest"] = "relevance",
    ) -> Results:
        """Search blog posts. Each hit has the passage that matched best; read_post gives the rest.

        `total` posts match in full. `near` more match in part or by meaning, and may be beside the point.
        """
        answer = self._app.posts.search(query, limit=limit, offset=(page - 1) * limit, sort=sort, public=self._public)
        next_page = page + 1 if page * limit < answer.results else None
        return Results(answer.total, answer.near, self._passages(answer), next_page, answer.corrected)

    def read_post(self, post: PostName, offset: Annotated[int, Field(ge=0)] = 0) -> Text:
        """Read a post's stored text, which for some blogs is only a summary, and see what it links to.

        A long post comes in parts: call again with `offset` set to `next_offset`.
        """
        (found,) = self._shown([self._app.posts.get(post, public=self._public)])
        end, links, room = offset + TEXT_LENGTH, [], LINKS_LENGTH
        for link in () if offset else found.links:
            if (room := room - len(link)) >= 0:
                links.append(link)
        return Text(
            **vars(post_of(found)),
            author=visible(found.author),
            text=visible(found.text[offset:end], TEXT_LENGTH),
            length=len(found.text),
            next_offset=end if end < len(found.text) else None,
            links=links,
            linked_by=found.linked_by,
        )

    def similar(
        self,
        post: PostName = "",
        text: Annotated[
            str, Field(max_length=20_000, description="Any text, such as a draft, in place of a post.")
        ] = "",
        limit: Limit = 8,
    ) -> Results:
        """Find the posts most like one post, or most like some text."""
        if (post == "") == (text == ""):
            raise UsageError("give either `post` or `text`")
        posts, public = self._app.posts, self._public
        answer = (
            posts.similar_to_text(text, limit=limit, public=public)
            if text
            else posts.similar(post, limit=limit, public=public)
        )
        return Results(answer.total, answer.near, self._passages(answer))

    def blogs(self, query: Query, limit: Limit = 10) -> Blogs:
        """Find the blogs that a query names, and those that write most about it."""
        found = self._shown(self._app.posts.blogs(query, limit=limit, public=self._public))
        return Blogs([Blog(visible(blog.title), blog.home, blog.matches, blog.posts) for blog in found])

    def who_links(
        self,
        url: Annotated[Address, Field(description="Any page's address, or a bare domain for all of its pages.")],
        limit: Limit = 10,
    ) -> Linking:
        """List the posts that link to a page or a domain, newest first.

        For a page, `total` counts the other blogs that link to it; for a domain, the posts.
        """
        if re.fullmatch(r"[^\s/:]+", url.strip()):
            query = narrowed("", link=url.strip())
            answer = self._app.posts.search(query, limit=limit, sort="newest", match="all", public=self._public)
            return Linking(answer.total, list(map(post_of, self._shown(answer.hits))))
        found = self._app.links.linking_to(url, limit=limit, public=self._public)
        return Linking(found.blogs, list(map(post_of, found.posts)))

    def stories(
        self,
        period: Literal["today", "week", "month"] = "week",
        after: Date = "",
        before: Date = "",
        query: Query = "",
        limit: Limit = 8,
    ) -> Stories:
        """List what several blogs are writing about, the most widely covered first, each with a few of its posts.

        `after` and `before` give any other period, and `query` keeps to a subject.
        """
        found = self._app.stories.find(
            query, period=period, after=after, before=before, limit=limit, public=self._public
        )
        stories = [
            Story(visible(one.title), one.blogs, one.words, list(map(post_of, one.posts[:POSTS_A_STORY])))
            for one in found.stories
        ]
        return Stories(iso(found.since), iso(found.until), stories)

    def _passages(self, answer: Answer) -> list[Passage]:
        with self._app.store.read() as connection:
            texts = {row.id: row.text for row in documents.searchable(connection, [hit.id for hit in answer.hits])}
        return [
            Passage(
                **vars(post_of(hit)),
                passage=passage_around(hit.snippet, texts.get(hit.id, "")),
                match=hit.match,
                linked_by=hit.linked_by,
            )
            for hit in self._shown(answer.hits)
        ]

    def _shown(self, found: list[Found]) -> list[Found]:
        return for_visitors(self._app.store, found) if self._public else found
