import pytest

from feedhunt.feeds.text import html_to_text
from tests.feeds.samples import atom_post, cdata, rss_post

HTML = {
    "blocks part words": ("<h2>One</h2><p>two<br>three</p><ul><li>four<li>five</ul>", "One\ntwo\nthree\nfour\nfive"),
    "inline tags do not": ("un<em>like</em>ly", "unlikely"),
    "source lines are no breaks": ("<p>one\n  two&nbsp;three</p>", "one two three"),
    "unless there are no others": ("<b>one</b>\n\ntwo", "one\ntwo"),
    "or they are preformatted": ("<pre>a = <b>1</b>\nb = 2</pre>", "a = 1\nb = 2"),
    "code is not text": ("<style>p {}</style>a<script>b('<p>')</script><!-- c -->", "a"),
    "attributes are not text": ('<img data-note="a > b" src="x">c', "c"),
    "escaped markup is text": ("<p>Use &lt;br&gt; &amp;amp; go</p>", "Use <br> &amp; go"),
    "plain text keeps its brackets": ("Vec<T> if a<b, says <ann@blog.test>", "Vec<T> if a<b, says <ann@blog.test>"),
    "html escaped twice": ("&lt;p&gt;One&lt;/p&gt;", "One"),
    "escaped cdata": ("<![CDATA[<p>One</p>]]>", "One"),
    "text after the end": ("<html><body>one</body></html> two", "one two"),
    "a frame never closed": ('<iframe src="x"><p>One</p>', "One"),
    "a script that closes itself": ('<script src="x"/><p>One</p>', "One"),
    "a title never closed": ("<p>The <title> tag matters</p>", "The tag matters"),
    "an excerpt cut in a tag": ('<p>One</p><a href="http://bl', "One"),
    "an excerpt cut in a script": ("<p>One</p><script>\nvar a", "One"),
    "soft hyphens": ("Ge&shy;zeiten", "Gezeiten"),
    "a declared charset": ('<meta charset="koi8-r"><p>é</p>', "é"),
}
TITLES = {
    "entities in cdata": (cdata("Fr&uuml;h &#8211; sp&auml;t"), "Früh – spät"),
    "escaped twice": ("Salt &amp;amp; sand", "Salt & sand"),
    "a tag as a word": ("Why &lt;b&gt; and &lt;table&gt; live on", "Why <b> and <table> live on"),
    "escaped markup": ("A &lt;em&gt;low&lt;/em&gt; tide", "A low tide"),
    "real markup": ("A <i>low</i> tide", "A low tide"),
    "escaped cdata": ("&lt;![CDATA[Tides]]&gt;", "Tides"),
    "line breaks": ("\n  Low\n\ttide ", "Low tide"),
    "comparisons": ("1 < 2 > 0 <3", "1 < 2 > 0 <3"),
}
XHTML = 'type="xhtml"><h:div xmlns:h="http://www.w3.org/1999/xhtml">'
CONTENTS = {
    "xhtml": (f"<content {XHTML}<h:p>a &lt;b&gt;</h:p><h:p>c</h:p></h:div></content>", "a <b>\nc"),
    "plain text": ('<content type="text">Close &lt;b> with &lt;/b></content>', "Close <b> with </b>"),
    "html without a type": ("<content>&lt;p>One&lt;/p></content>", "One"),
    "base64": ('<content type="text/html" mode="base64">PHA+T25lPC9wPg==</content>', "One"),
    "a binary file": ('<content type="image/png">iVBORw0KGgo=</content><summary>A map</summary>', "A map"),
    "a media group": ("<media:group><media:description>A film</media:description></media:group>", "A film"),
}


@pytest.mark.parametrize("name", HTML)
def test_html(name):
    html, text = HTML[name]
    assert html_to_text(html) == text


@pytest.mark.parametrize("name", TITLES)
def test_title(name):
    written, title = TITLES[name]
    assert rss_post(title=written).title == title


@pytest.mark.parametrize("name", CONTENTS)
def test_atom_content(name):
    fields, text = CONTENTS[name]
    assert atom_post(fields).text == text


@pytest.mark.parametrize("start", ['type="html">On &amp;lt;b&amp;gt;', f"{XHTML}On &lt;b&gt;</h:div>", ">On &lt;b>"])
def test_atom_title(start):
    assert atom_post(f"<title {start}</title>").title == "On <b>"


@pytest.mark.parametrize("field", ["content_encoded", "itunes_summary", "media_description", "dc_description"])
def test_the_longest_text_wins_in_any_order(field):
    assert rss_post(**{field: "Low tide at noon", "description": "Low tide"}).text == "Low tide at noon"
    assert rss_post(**{field: "Low tide", "description": "Low tide at noon"}).text == "Low tide at noon"


def test_markup_does_not_make_a_text_long():
    picture = cdata('<img src="http://blog.test/a/long/address.jpg">Map')
    assert rss_post(content_encoded=picture, description="Low tide on the map").text == "Low tide on the map"


def test_a_long_caption_does_not_push_out_the_post():
    post = rss_post(description="Spotted!", media_description="A heron on one leg")
    assert post.text == "Spotted!\nA heron on one leg"


@pytest.mark.parametrize(
    ("text", "is_teaser"),
    [
        ("", True),
        ("We set off at…", True),
        ("We set off [&#8230;] The post Tides appeared first on Notes.", True),
        ("We set off. Continue reading →", True),
        ("We set off... and came back.", False),
        ("We walked on. " * 200 + "And so...", False),
    ],
)
def test_teasers(text, is_teaser):
    assert rss_post(title="Tides", description=text).is_teaser is is_teaser


def test_a_short_summary_without_content_is_a_teaser():
    assert atom_post("<summary>Of tides.</summary>").is_teaser
    assert not atom_post("<summary>Of tides.</summary><content>Of tides.</content>").is_teaser
