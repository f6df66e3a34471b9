"""Posts that release 1.0.0 stored are known again, though their text now reads otherwise."""

import pytest

from feedhunt.feeds import Identity
from feedhunt.feeds.identity import identity_of, match_posts
from tests.feeds.samples import cdata, item, only_post, rss

MARKUP = (
    '<p>Galls<sup><a href="#fn1">1</a></sup> <ruby>紅<rt>こう</rt></ruby>\n葉 [b]and[/b]</p><img alt="A wasp">'
    '<pre><span class="ln">1</span>ls\n</pre><div class="share">Tweet</div><p>The post Ink appeared first on Notes.</p>'
)
ITEMS = {
    "only a text": item(description=cdata(MARKUP)),
    "a subtitle": item(title="Ink", description="On galls", content_encoded=cdata(MARKUP)),
    "a marked-up title": item(title=cdata("Ink<sup>1</sup>"), description="Galls", media_description="Two wasps"),
    "only a picture": item(description=cdata('<img src="/1.png" alt="A wasp">'), link="/1"),
    "localhost": item(title="Ink", link="http://localhost:4000/1"),
    **{
        parameter: item(title="Ink", description="Galls", link=f"http://blog.test/1?p=2&amp;{parameter}")
        for parameter in ("fbclid=9", "mtm_campaign=feed", "ref=rss", "srsltid=9")
    },
}
# As 1.0.0 hashed them.
STORED = {
    "only a text": (0, 0, 0, -6427073182490651635, 0),
    "a subtitle": (0, 0, 4495134151918216366, -6427073182490651635, 0),
    "a marked-up title": (0, 0, 2209993516749915170, -6083880313155347724, 0),
    "only a picture": (0, -1887811975869042344, 0, -4977774605185366510, 0),
    "localhost": (0, -5828335654406162554, 4495134151918216366, 4610507035279396694, 0),
    "fbclid=9": (0, 8546687519705450045, 4495134151918216366, 1178094531599449176, 0),
    "mtm_campaign=feed": (0, 8546687519705450045, 4495134151918216366, 1178094531599449176, 0),
    "ref=rss": (0, 8546687519705450045, 4495134151918216366, 1178094531599449176, 0),
    "srsltid=9": (0, -6729857249793523781, 4495134151918216366, 1178094531599449176, 0),
}


@pytest.mark.parametrize("name", ITEMS)
def test_a_stored_post_is_matched(name):
    identity, stored = identity_of(only_post(rss(ITEMS[name]))), Identity(*STORED[name])
    assert match_posts([identity], {7: stored}) == [7]
    # 1.0.0 hashed this parameter along with the link. The store's migration hashes such links anew.
    assert identity == (stored._replace(link=identity.link) if name == "srsltid=9" else stored)
