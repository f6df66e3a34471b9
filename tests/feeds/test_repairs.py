"""Malformed XML, and polls that skip known items."""

from tests.feeds.samples import HOME, at, cdata, item, json_feed, read, rss, rss_post, titles


def test_bare_ampersands_stay():
    post = rss_post(title="B&B, R&D", link="http://blog.test/?a=1&copy=2&amp;b=3")
    assert (post.title, post.url) == ("B&B, R&D", "http://blog.test/?a=1&copy=2&b=3")


def test_html_entities_are_known():
    assert rss_post(title="Caf&eacute; &#150; &notanentity;").title == "Café – &notanentity;"


def test_an_emoji_written_as_two_halves():
    post = rss_post(title="Hi &#xD83D;&#xDE00;", description=cdata("<p>&#55357;&#56832; &#55357;</p>"))
    assert (post.title, post.text) == ("Hi 😀", "😀 \ufffd")


def test_control_characters_are_dropped():
    post = rss_post(title="Ti\x00\x08d&#27;es", description="a\x1b[31m\u202eb")
    assert (post.title, post.text) == ("Tides", "a[31mb")


def test_flat_entities_of_the_doctype_are_expanded():
    assert titles('<!DOCTYPE rss [<!ENTITY me "Ann&#233;">]>' + rss(item(title="By &me;"))) == ["By Anné"]


def test_unescaped_html_in_a_description():
    post = rss_post(description="<p>One<br>two <link href=a.css><title>x</title></p> 1 < 2", title="Tides")
    assert (post.title, post.text, post.url) == ("Tides", "One\ntwo\n1 < 2", HOME)


def test_an_unclosed_field_hides_no_other():
    post = rss_post('<enclosure url=http://blog.test/1.mp3 type="audio/mpeg"><title>Tides</title>')
    assert (post.title, post.enclosure) == ("Tides", "http://blog.test/1.mp3")


def test_items_without_end_tags():
    assert titles(rss("<item><title>One</title><item><title>Two</title>")) == ["One", "Two"]


def test_a_cdata_section_left_open():
    first = item(description="<![CDATA[Cut sh", title="One")
    posts = read(rss(first, item(title="Two", description=cdata("Whole")))).posts
    assert [(post.title, post.text) for post in posts] == [("One", "Cut sh"), ("Two", "Whole")]


def test_nested_cdata_sections():
    assert rss_post(description=cdata(f"<p>One</p><script>//{cdata('x()')}</script><p>two</p>")).text == "One\ntwo"


def test_items_quoted_or_commented_out_are_not_items():
    quoting = item(title="Real", description=cdata(item(title="Quoted")))
    assert titles(rss(f"<!-- {item(title='Draft')} -->", quoting)) == ["Real"]


def test_nested_elements_do_not_replace_the_items_own():
    nested = "<image><title>Photo</title><link>/photo</link></image><source><title>Elsewhere</title></source>"
    post = rss_post(nested + "<media:title>Clip</media:title><title>Tides</title><link>/1</link>")
    assert (post.title, post.url) == ("Tides", "http://blog.test/1")


def test_prefixes_go_by_their_namespace():
    root = 'xmlns:c="https://purl.org/rss/1.0/modules/content" xmlns:d="http://purl.org/dc/elements/1.1/"'
    (post,) = read(rss(item(c_encoded="Words", d_date="2024-03-05"), root=root)).posts
    assert (post.text, post.published) == ("Words", at("2024-03-05 00:00"))


def test_a_cut_document_gives_what_it_has():
    whole = rss(item(title="One"), item(title="Two", description="Half of it", link="http://blog.test/22"))
    assert read(whole[: whole.index(" of it")]).posts[1].text == "Half"
    assert read(whole[: whole.index("2</link>")]).posts[1].url == HOME


def test_a_cut_item_never_replaces_its_whole_self():
    whole = rss(item(title="One"), item(guid="2", description="Half of it"))
    assert read(whole[: whole.index(" of it")], known=read(whole).item_hashes).posts == []


def test_known_items_are_left_out():
    old = [item(title="One"), item(title="Two")]
    known = read(rss(*old)).item_hashes
    feed = read(rss("<lastBuildDate>now</lastBuildDate>", item(title="Three"), "\n", *old), known=known)
    assert [post.title for post in feed.posts] == ["Three"]
    assert feed.item_hashes[1:] == known


def test_known_json_items_are_left_out():
    known = read(json_feed({"title": "One"})).item_hashes
    assert titles(json_feed({"title": "Two"}, {"title": "One"}), known=known) == ["Two"]


def test_an_unchanged_feed_keeps_its_details():
    document = rss("<language>en</language><ttl>5</ttl>", item(title="Eins"))
    feed = read(document, known=read(document).item_hashes, usual_language="de")
    assert (feed.posts, feed.title, feed.ttl, feed.language) == ([], "Notes", 300, "de")
