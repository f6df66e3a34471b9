"""Words that generators' markup would fuse, split, repeat or drop."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedhunt.feeds.text import html_to_text, read_html
from tests.feeds.samples import atom_post, cdata, json_feed, only_post, rss_post

NOTES = [
    '<sup id="fnref:1"><a href="#fn:1">1</a></sup>',
    '<a href="#fn1" class="footnote-ref"><sup>1</sup></a>',
    '<a class="footnote-anchor" href="https://blog.test/p/x#footnote-1">1</a>',
    '<a href="#_ftn1">[1]</a>',
    '<a href="#_edn2">[ii]</a>',
    '<sup><a href="#n3">3</a></sup>',
    '<a class="headerlink" href="#tides">¶</a>',
    '<a href="#fnref:1">↩︎</a>',
    '<i class="material-icons">link</i>',
]
APART = [
    "<sup>Wasps</sup>",
    '<span class="sidenote">Wasps</span>',
    '<small class="marginnote">Wasps</small>',
    '<span class="tooltip-text">Wasps</span>',
    '<span class="spoiler">Wasps</span>',
    '<span style="display: block">Wasps</span>',
    "<del>Wasps</del>",
    "<label>Wasps</label>",
    "<svg><text>Wasps</text></svg>",
]
LISTINGS = [
    '<pre><span class="ln">1</span>cd a\n<span class="ln">2</span>ls</pre>',
    '<pre><span class="linenos"> 9</span>cd a\n<span class="linenos">10</span>ls</pre>',
    '<pre><span style="user-select: none">7</span>cd a\n<span style="user-select:none">8</span>ls</pre>',
    '<pre><a href="#L5">5</a>cd a\n<a href="#L6">6</a>ls</pre>',
    "<pre><span>1</span>cd a\n<span>2</span>ls\n</pre>",
    '<table><tr><td class="gutter"><pre><span class="line">1</span><br></pre></td><td><pre>cd a\nls</pre></table>',
    "<table><tr><td><pre>1\n2\n</pre></td><td><pre>cd a\nls</pre></td></tr></table>",
    "<pre><code><table><tr><td>1</td><td>cd a</td></tr><tr><td>2</td><td>ls</td></tr></table></code></pre>",
    '<pre class="line-numbers"><span class="code-line">cd a</span><span class="code-line">ls</span></pre>',
    '<div><button class="copy-button">Copy</button><pre>cd a\nls</pre></div>',
]
MATHML = "<math><semantics><mi>k</mi><annotation>k</annotation></semantics></math>"
FORMULAS = [
    f'<span class="katex-mathml">{MATHML}</span><span class="katex-html"><span>k</span></span>',
    f'<span>{MATHML}</span><span aria-hidden="true">k</span>',
    '<span class="katex-html" aria-hidden="true">k</span>',
    '<script type="math/tex">k</script>',
    f'<span class="MathJax_Preview">k</span><nobr>k</nobr><span class="MJX_Assistive_MathML">{MATHML}</span>',
]
OTHERS = {
    "the 21<sup>st</sup> of 4 km<sup>2</sup> of H<sub>2</sub>O": "the 21st of 4 km2 of H2O",
    "10<sup>6</sup> galls<sup>2</sup>.": "10 6 galls 2.",
    'see step <a href="#s3">3</a> of <a href="#w">Widget</a>s': "see step 3 of Widgets",
    '<a href="/a">tides</a><a href="/b">birds</a> <a href="/c">he</a><a href="/c">ron</a>': "tides birds heron",
    '<span class="dropcap">T</span>ide<wbr>way': "Tideway",
    '<pre>1\n2\n3</pre><pre>x = <span class="hljs-number">4</span></pre>': "1\n2\n3\nx = 4",
    "<p><ruby>紅<rp>(</rp><rt>こう</rt><rp>)</rp>葉<rt>よう</rt></ruby>を</p>": "紅葉を\nこう よう",
    "<p>自行\r\n  车 and\nso 한\n글</p>": "自行车 and so 한 글",
    '<p>自行<sup><a href="#fn1">1</a></sup>车</p>': "自行车",
    '<a href="/x">Map<span class="sr-only">(opens a new tab)</span></a>': "Map",
    '<p>Tides</p><div class="sharedaddy"><h3>Share this:</h3><a href="/t">Tweet</a></div>': "Tides",
    "<p>Tides</p><audio>Your browser cannot play this.</audio>": "Tides",
    '<div class="post tag-share">Tides</div><p>End</p>': "Tides\nEnd",
    '<div class="share-post">Tides</div>': "Tides",
    '<img alt="A heron" title="It waits"><noscript><img alt="A heron"></noscript>': "A heron\nIt waits",
    '<iframe src="/v" title="A heron"></iframe><iframe src="/w" title="YouTube video player"></iframe>': "A heron",
    '<figure><img alt="A heron"><figcaption>A heron</figcaption></figure>': "A heron",
    '<img alt="IMG_0663"><img alt="my cat.jpg"><img alt="Image 2"><img alt="Counter" width="1">Tides': "Tides",
}


@pytest.mark.parametrize("note", NOTES)
def test_a_mark_is_no_part_of_its_word(note):
    assert html_to_text(f"<p>Oak galls{note} and iron{note}.</p>") == "Oak galls and iron."


@pytest.mark.parametrize("note", APART)
def test_words_beside_a_note_stay_apart(note):
    assert html_to_text(f"<p>galls{note}and</p>") == "galls Wasps and"


@pytest.mark.parametrize("listing", LISTINGS)
def test_a_listing_comes_without_its_numbers(listing):
    assert html_to_text(listing) == "cd a\nls"


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_is_read_once(formula):
    assert html_to_text(f"<p>With {formula}-means</p>") == "With k-means"


@pytest.mark.parametrize("html", OTHERS)
def test_other_markup(html):
    assert html_to_text(html) == OTHERS[html]


@given(
    st.lists(st.sampled_from([*NOTES, *APART, *LISTINGS, *OTHERS, "<pre>", "<sup>", "<td>", "<rt>", "</p>", "\t\1"]))
)
def test_any_mixture_gives_clean_lines(pieces):
    lines = read_html("<p>Start" + "".join(pieces)).text.split("\n")
    assert all(
        line.removeprefix("\t").isprintable() and line.removeprefix("\t") == line.strip() != "" for line in lines
    )


STORY = "In April I opened the first hive too early, and was stung four times for it.\nBy June I had learned to wait."
HTML = cdata("<p>" + STORY.replace("\n", "</p><p>") + "</p>")


def test_a_subtitle_comes_before_the_text():
    assert rss_post(description="On patience", content_encoded=HTML).text == f"On patience\n{STORY}"
    assert only_post(json_feed({"summary": "On patience", "content_text": STORY})).text == f"On patience\n{STORY}"


@pytest.mark.parametrize("excerpt", [STORY[:50] + "… Read on", STORY.replace("\n", ""), "Bees", "Stung in April"])
def test_an_excerpt_adds_nothing(excerpt):
    assert rss_post(title="Bees", description=excerpt, content_encoded=HTML).text == STORY


def test_every_picture_s_description_is_kept():
    media = '<media:content url="/a.jpg"><media:description>{}</media:description></media:content>'
    post = rss_post("".join(map(media.format, ["A basket of kohlrabi", "A marrow"])), description="Harvest!")
    assert post.text == "Harvest!\nA basket of kohlrabi\nA marrow"


def test_a_comic_keeps_its_alt_text_beside_a_summary():
    post = rss_post(
        title="Herons", description="New strip", content_encoded=cdata('<img alt="Herons" title="A queue">')
    )
    assert set(post.text.split("\n")) == {"New strip", "A queue"}


def test_an_entry_s_source_names_its_author_unless_it_has_its_own():
    source = "<title>One</title><source><title>Threads</title><author><name>Wendy</name></author></source>"
    assert (atom_post(source).title, atom_post(source).author) == ("One", "Wendy")
    assert atom_post(f"{source}<author><name>Ann</name></author>").author == "Ann"
