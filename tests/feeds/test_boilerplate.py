"""Footers, banners and shortcodes stay in a post's text, but are not searched."""

import pytest

from feedhunt.feeds.model import without_boilerplate
from tests.feeds.samples import cdata, item, read, rss, rss_post

FOOTER = "<p>Thanks for reading {title} by RSS.</p><p>Reply by email</p>"
BANNER = "<p>This blog is brought to you by Acme anvils.</p>"


def items(count, before="", after=""):
    return [
        item(title=f"Tide {n}", description=cdata(f"{before}<p>Text {n}</p>{after}".format(title=f"Tide {n}")))
        for n in range(count, 0, -1)
    ]


def searched(document, **options):
    return [without_boilerplate(post.text) for post in read(document, **options).posts]


def test_what_most_posts_begin_or_end_with_is_kept_but_not_searched():
    document = rss(*items(3, BANNER, FOOTER), item(title="Other", description="Text 0"))
    assert searched(document) == ["Text 3", "Text 2", "Text 1", "Text 0"]
    assert (
        read(document).posts[0].text.endswith("anvils.\nText 3\n\tThanks for reading Tide 3 by RSS.\n\tReply by email")
    )


@pytest.mark.parametrize("parts", [{"before": BANNER}, {"after": FOOTER}])
def test_one_new_post_is_compared_with_the_known_ones(parts):
    known = read(rss(*items(5, **parts))).item_hashes
    assert searched(rss(*items(6, **parts)), known=known) == ["Text 6"]


def test_a_footer_on_the_same_line_as_the_text():
    episodes = [item(description=f"About {n}. Hosted on Podbox. See podbox.test for more.") for n in range(5)]
    assert searched(rss(*episodes)) == [f"About {n}." for n in range(5)]
    assert searched(rss(*episodes), known=read(rss(*episodes[1:])).item_hashes) == ["About 0."]


def test_what_only_a_few_posts_share_is_searched():
    others = (item(description=cdata(f"<p>One {n}</p><p>Two {n}</p>")) for n in range(5))
    assert searched(rss(*items(3, after="<p>Part of my series</p>"), *others))[0] == "Text 3\nPart of my series"


def test_a_text_that_all_posts_share_is_searched():
    episodes = (item(title=f"Episode {n}", description=cdata("<p>News</p><p>Weekly</p>")) for n in range(4))
    assert searched(rss(*episodes)) == ["News\nWeekly"] * 4


@pytest.mark.parametrize(
    "footer",
    [
        " The post Tides appeared first on Somewhere.",
        "<p>Der Beitrag Tides erschien zuerst auf Notes.</p>",
        " Continue reading “Tides” →",
        ' <a class="more-link" href="/1">Onward</a>',
        "<p>Read more</p>",
    ],
)
def test_a_stock_footer_is_known_in_a_single_post(footer):
    post = rss_post(title="Tides", description=cdata(f"We set off.{footer}"))
    assert without_boilerplate(post.text) == "We set off."


SHORTCODES = {
    '[caption id="a" width="300"]A heron[/caption]': "A heron",
    '[caption id="a" caption="A heron"][/caption]': "A heron",
    "[vc_row][et_pb_text admin_label=”Text”]Tides": "Tides",
    'Tides [gallery ids="1,2"] [youtube http://v.test/1]': "Tides",
    "[b]Low[/b] [url=http://a.test]tide[/url]": "Low tide",
    'Tides {{&lt; figure src="a.png" >}} {% include ad.html %}': "Tides",
    "He [sic] said [the editor] a[i] = b[j=1] [see below](/x)": None,
}


@pytest.mark.parametrize("written", SHORTCODES)
def test_shortcodes(written):
    assert without_boilerplate(rss_post(description=written).text) == (SHORTCODES[written] or written)


def test_a_shortcode_that_is_shown_as_code_is_searched():
    post = rss_post(description=cdata('<p>Write <code>[gallery ids="1"]</code>:</p><pre>{% if x %}</pre>'))
    assert post.text == 'Write [gallery ids="1"]:\n{% if x %}'
