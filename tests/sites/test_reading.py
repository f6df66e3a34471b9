import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedhunt.discovery.article import read_article
from feedhunt.errors import ParseError
from feedhunt.fetch.response import Response
from feedhunt.sites.addresses import page_key, page_url
from feedhunt.sites.reading import read_page
from feedhunt.sites.sitemaps import MAX_BYTES, read_sitemap
from tests.sites.pages import HOME, put
from tests.support.web import Reply

NOW = 1_750_000_000
STORY = "The heron stood in the shallows all morning, and the fish kept well away from it."
MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "About", "Contact"))


def response(body, url=HOME, kind="text/html"):
    return Response(url, 200, {"content-type": kind}, body.encode() if isinstance(body, str) else body)


@pytest.mark.parametrize(
    "layout",
    [
        f"<header>Site name</header><main><nav>{MENU}</nav><p>{STORY}</p></main><footer>Small print</footer>",
        f'<div id="sidebar">About me</div><div class="content has-sidebar">{STORY}</div><div class="footer">Bye</div>',
        f"<table><tr><td><ul>{MENU}</ul></td><td>{STORY}</td></tr></table>",
        f'<article>{STORY}</article><div id="comments">{"What a long comment this is. " * 20}</div>',
        f'<div class="nav-wrapper"><p>{STORY}</p><script>track()</script><div hidden>Log in</div></div>',
        f'<div role="main"><section id="comments"><p>{STORY}<a href="#x">¶</a></p></section></div>Search',
        f"<body></body></html><p>{STORY}",
        f'<main><h1></h1>{STORY}<div class="wp-block-comments">{"Leave a reply. " * 20}</div></main>',
        "<font>" * 500 + STORY,
    ],
)
def test_the_main_text_comes_without_clutter(layout):
    assert read_article(response(layout)) == STORY


TALK = "What a long comment this is. " * 20


@pytest.mark.parametrize(
    "layout",
    [
        f'<main><!--$?--><template id="B:0"></template>Hold on<!--/$--></main><div hidden id="S:0">{STORY}</div>',
        f'<main><template id="B:0"></template></main><div hidden id="S:0"><template id="P:1"></template></div>'
        f'<div hidden id="S:1">{STORY}</div>',
        f"<main>Loading…</main><div hidden><p>Accept cookies</p></div><div hidden><p>{STORY}</p></div>",
        f"<main>{STORY}</main><div hidden><p>{TALK}</p></div>",
        f'<main><x-post><template shadowrootmode="open">{STORY}</template></x-post><template>Row</template></main>',
        f'<main>{STORY}<button aria-expanded="false">Menu</button><h2><button></button></h2></main>',
        f'<main><article>{STORY}</article><section id="comments"><h2>2 thoughts</h2><p>{TALK}</p></section></main>',
        f'<main><article>{STORY}<ol class="commentlist"><li>{TALK}</li></ol></article></main>',
        f'<main>{STORY}<article class="comment">{TALK}</article><div itemprop="comment">{TALK}</div></main>',
        f'<div>{STORY}</div><div id="responses"><time>Today</time>{TALK}</div><ul class="webmentions">{TALK}</ul>',
        f'<main><div class="comment">{STORY}</div></main>',
        f'<main><pre><span class="ln">1</span><span class="cl">{STORY}</span></pre></main>',
    ],
)
def test_streamed_and_shadow_content_is_read_and_comments_are_not(layout):
    assert read_article(response(layout)) == STORY


@pytest.mark.parametrize(
    "question",
    [
        '<h3><button aria-controls="a">Why?</button></h3>',
        '<button aria-expanded="false" aria-controls="a">Why?</button>',
    ],
)
@pytest.mark.parametrize("box", ["main", "div"])
def test_an_accordion_keeps_its_questions_and_answers(question, box):
    page = f'<{box}><p>{STORY}</p>{question}<div id="a" hidden>Fish.</div></{box}>'
    assert read_article(response(page)) == f"{STORY}\nWhy?\nFish."


def test_a_page_of_links_alone_keeps_them_and_one_that_asks_is_not_read():
    assert read_article(response(f"<ul>{MENU}</ul>")) == "Home\nAbout\nContact"
    assert read_article(response(f'<meta name="robots" content="noindex"><p>{STORY}')) == ""


def test_a_name_alone_does_not_make_a_menu():
    assert read_article(response(f'<p>{STORY}</p><div class="menu">Soup</div>')) == f"{STORY}\nSoup"


def test_what_a_page_says_of_itself_is_kept():
    head = """<title>Herons | Ann's</title><meta name="Description" content="Waders &amp; fish">
        <meta name="keywords" content="birds, rivers"><meta name="author" content="Ann">"""
    reading = read_page(response(f"<head>{head}</head><main><h1>Herons</h1><p>{STORY}</p></main>"), NOW)
    post = reading.post
    assert (post.title, reading.headlines[0], post.author, post.language) == ("Herons | Ann's", "Herons", "Ann", "en")
    assert (post.text, post.tags) == (f"Herons\n{STORY}\nWaders & fish\nbirds, rivers", ("birds", "rivers"))


@pytest.mark.parametrize(
    ("markup", "path", "title"),
    [
        ('<meta property="og:site_name" content="Notes"><h1>Notes</h1><h1>Herons</h1>', "a", "Herons – Notes"),
        ('<meta property="og:title" content="Herons"><a href="/">Notes</a>', "a", "Herons – Notes"),
        ('<a href="/">Notes</a><h1>Herons</h1>', "", "Notes"),
        ('<a href="/">Notes</a><h1>Herons</h1><h1>Egrets</h1>', "page/2", "Notes"),
        ('<a href="/">Home</a><h1>Herons</h1>', "a", "Notes"),
    ],
)
def test_a_title_that_is_only_the_site_s_name_gains_the_page_s_headline(markup, path, title):
    assert read_page(response(f"<title>Notes</title>{markup}<p>{STORY}", HOME + path), NOW).post.title == title


@pytest.mark.parametrize(
    ("markup", "path", "date"),
    [
        ('<meta property="article:published_time" content="2024-03-05T01:00:00+01:00">', "", 1709596800),
        ('<script type="application/ld+json">{"datePublished": "2024-03-05"}</script>', "", 1709596800),
        ('<time datetime="2024-03-05">Tuesday</time>', "", 1709596800),
        ('<abbr class="published" title="2024-03-05">Tuesday</abbr><time>2020-01-01</time>', "", 1709596800),
        ("", "2024/03/05/herons/", 1709596800),
        ("<time>2024-03-05</time><time>2024-03-06</time>", "", None),
        ('<time>2024-03-05</time><div class="wp-block-comments"><time>2024-04-01</time></div>', "", 1709596800),
        ('<time datetime="%Y-%m">Tuesday, March 05, 2024</time>', "", 1709596800),
        ("<h1>Herons</h1><p>By Ann, Tue 5 March 2024, modified 9 March 2024</p>", "?p=1", 1709596800),
        ("<h1>Herons</h1><p>Mar 5, 2024 · 2 minutes</p>", "a", 1709596800),
        ("<h1>Herons</h1><p>Mar 5, 2024 · 2 minutes</p>", "", None),
        ("<h1>Heron 2024.3.5</h1>", "a", None),
        ("<h1>Herons</h1><p>Mar 5, 2024</p><h1>Egrets</h1><h2>At dusk</h2><p>Mar 1, 2024</p>", "a", None),
        (f"<p>On 5 March 2024 it rained. {STORY} {STORY}</p>", "a", None),
    ],
)
def test_dates(markup, path, date):
    assert read_page(response(f"{markup}<p>{STORY}", HOME + path), NOW).post.published == date


@pytest.mark.parametrize(
    ("head", "kind", "encoding"),
    [("", "text/html; charset=koi8-r", "koi8-r"), ('<meta charset="windows-1251">', "", "cp1251"), ("", "", "utf-16")],
)
def test_character_sets(head, kind, encoding):
    text = "Цапля всё утро стояла на мелководье, и рыба держалась подальше."
    post = read_page(response(f"{head}<p>{text}".encode(encoding), kind=kind), NOW).post
    assert (post.text, post.language) == (text, "ru")


PIECES = ["<main>", "<nav>", "</div>", "<div class=menu>", "<a href='", "'>", "<title>", "<base href=", "<?x?>", "//["]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join))
def test_any_markup_gives_web_addresses_and_clean_text(markup):
    reading = read_page(response(markup), NOW, with_mentions=True)
    assert all(link.startswith("http") and page_url(link) == link for link in [*reading.links, *reading.mentions])
    assert not reading.post or "\0" not in reading.post.text


def test_spellings_of_one_address_share_a_key_and_others_do_not():
    same = "http://site.test/é?a=1&b=2", "https://www.site.test/%c3%a9?b=2&utm_medium=x&a=1&PHPSESSID=9#top"
    others = "http://site.test/é?a=1", "http://site.test/é?a=1&sid=42", "http://site.test/é?a=1&s=heron"
    assert len({page_key(page_url(url)) for url in same}) == 1
    assert len({page_key(page_url(url)) for url in (*same, *others)}) == 4


def test_a_sitemap_past_the_limit_is_refused():
    with pytest.raises(ParseError, match="limit"):
        read_sitemap(response(gzip.compress(b" " * (MAX_BYTES + 1), 1)))


def pdf_file(text):
    pypdf = pytest.importorskip("pypdf")
    name, table = pypdf.generic.NameObject, pypdf.generic.DictionaryObject
    writer = pypdf.PdfWriter()
    page, content = writer.add_blank_page(600, 800), pypdf.generic.ContentStream(None, None)
    font = table({name("/Subtype"): name("/Type1"), name("/BaseFont"): name("/Helvetica")})
    page[name("/Resources")] = table({name("/Font"): table({name("/F1"): font})})
    content.set_data(f"BT /F1 12 Tf 20 700 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    writer.add_metadata({"/Title": "Field guide", "/CreationDate": "D:20240305120000Z"})
    writer.write(file := io.BytesIO())
    return file.getvalue()


def word_file(text):
    document = pytest.importorskip("docx").Document()
    document.core_properties.title = ""
    document.add_table(1, 1).cell(0, 0).text = text
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_pdf_and_word_files_are_indexed_and_a_damaged_one_is_passed_over(web, app, crawl):
    put(web, "guide", "my%20notes.docx", "bad.pdf")
    web[f"{HOME}guide"] = Reply(pdf_file("Bitterns boom at dusk"), "application/pdf")
    web[f"{HOME}my%20notes.docx"] = Reply(word_file("Bitterns hide in reeds"), "application/octet-stream")
    web[f"{HOME}bad.pdf"] = Reply("%PDF-1.4 and no more", "application/pdf")
    assert crawl() == ["", "guide", "my%20notes.docx"]
    found = {hit.title: hit.published for hit in app.posts.search("bitterns").hits}
    assert (found.keys(), found["Field guide"]) == ({"Field guide", "my notes.docx"}, 1709596800)
    assert app.sites.get(HOME).failed == 1
