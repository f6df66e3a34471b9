"""The main text of a page, without its menus.

The page's own landmarks are believed first, then the names that templates give their clutter, then the density of
links. In doubt text is kept: a stray menu costs a search less than a lost paragraph.
"""

# ruff: noqa: SIM905

import re
from functools import lru_cache
from itertools import islice

from lxml import etree

from feedhunt import files
from feedhunt.discovery.folded import Element, unfold
from feedhunt.feeds.model import without_boilerplate
from feedhunt.feeds.posts import links_in
from feedhunt.feeds.roles import NOT_A_NAME, Role, role_of_class, role_of_style
from feedhunt.feeds.text import read_html
from feedhunt.feeds.urls import absolute_url
from feedhunt.feeds.visible import Visible
from feedhunt.fetch import robots
from feedhunt.fetch.response import Response
from feedhunt.urls import without_credentials

MAX_CHARACTERS = 8 * 2**20
# What holds more than this share of the prose around it is the content, whatever it is called.
MAIN_SHARE = 0.5
ARTICLE_SHARE = 0.7
SHORTEST_POST = 40
MENU_LINKS = 3
MENU_LINK_SHARE = 0.75

_NEVER_TEXT = "script style template svg select textarea button iframe dialog".split()
# Tags that are dropped for speed, save the spans that change how their text reads.
_INLINE = "span em strong b u font var".split()
_KEPT_SPAN = "kept-span"
_BOXES = "div section ul ol dl table td form p nav aside header footer menu noscript".split()
_CLUTTER_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "dialog"}
_CLUTTER_NAME = re.compile(
    r"(?<![a-z])(?:(?:top|main|site|side|sub)?(?:nav|navbar|navigation|menu)|(?:sphinx)?sidebar|footer|masthead|banner"
    r"|breadcrumbs?|pagination|pager|toc|comments?|disqus|respond|share|sharing|sharedaddy|social|related|newsletter"
    r"|subscribe|cookies?|consent|copyright|blogroll|tagcloud|skip|modal|(?:site|blog)[-_]header)(?![a-z])"
)
_SIDE_NAMES = {"aside", "footer", "sidebar", "comments", "comments-area", "wp-block-comments", "comment-respond"}
_COMMENTS_NAME = re.compile(
    r"(?<!\S)(?:(?:wp-block-|(?:post|entry|article|blog|user|reader|static)[-_]{0,2})?"
    r"(?:comments?|kommentare|commentaires|comentarios|responses|replies|webmentions?|trackbacks|pingbacks)"
    r"(?:[-_]{0,2}(?:list|area|section|thread|wrap|wrapper|container|block|holder|template|body|content))?"
    r"|(?:disqus|dsq|isso|commento|remark42|wpd|giscus)(?:[-_]\S+)?|[pu]-comment)(?!\S)"
)
_BODY_NAME = re.compile(r"(?:entry|post|article)[-_]{0,2}(?:content|body|text)|e-content", re.IGNORECASE)
# What React shows, such as "Loading…", until a streamed part arrives.
_STREAMING_FALLBACK = re.compile(r"<!--\$\?-->(<template [^<>]*+></template>)(?:[^<]++|<(?!!--/?\$))*+<!--/\$-->")
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_HAS_COMMENT_PARTS = etree.XPath(
    "boolean(.//time | .//form | .//article | .//*[contains(@class, 'comment-') or contains(@class, 'author')]"
    " | self::ol | self::ul)"
)
_LENGTH = etree.XPath("string-length(normalize-space())")


def read_article(response: Response) -> str:
    """A page's main text; '' if it has none or asks not to be indexed."""
    return read_article_and_links(response)[0]


def read_article_and_links(response: Response) -> tuple[str, tuple[str, ...]]:
    page = parse_html(response)
    if "noindex" in directives_of(response, page):
        return "", ()
    base = _base_of(page, response.url)
    seen = read_part(main_part(page))
    return without_boilerplate(seen.text), links_in(seen.anchors, base)


def _base_of(page: Element, url: str) -> str:
    """What a page's links are relative to. They inherit no password or token from its address."""
    url = without_credentials(url).partition("?")[0]
    return absolute_url(page.xpath("string(head/base/@href)"), url) or url


def parse_html(response: Response) -> Element:
    html = files.decode(response.body, response.content_type)[:MAX_CHARACTERS].replace("\0", "")
    # The parser would leave out whatever follows a stray end tag of the page.
    html = html.replace("</html>", "").replace("</body>", "")
    if "<!--$?-->" in html:
        html = _STREAMING_FALLBACK.sub(r"\1", html)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False)
    page = etree.fromstring(html.encode(errors="replace"), parser)
    return etree.Element("html") if page is None else page


def directives_of(response: Response, page: Element | None = None) -> set[str]:
    """What X-Robots-Tag and the robots meta tags ask of us."""
    found = robots.directives(response.headers.get("x-robots-tag", ""))
    for meta in () if page is None else page.iter("meta"):
        if meta.get("name", "").strip().lower() in ("robots", robots.AGENT):
            found |= robots.directives(meta.get("content", ""))
    return found


def main_part(page: Element) -> Element:
    """The element that holds the page's own content. Clutter is cut out of the tree."""
    unfold(page)
    etree.strip_elements(page, "head", *_NEVER_TEXT, with_tail=False)
    for span in page.iter("span"):
        role = role_of_class(span.get("class", "")) or (role_of_style(style) if (style := span.get("style")) else None)
        if role and not (role is Role.LINE and _ends_line(span)):
            span.tag = _KEPT_SPAN
    etree.strip_tags(page, *_INLINE)
    _cut_comments(page)
    landmarks = [box for box in page.iter("main", *_BOXES, "article") if _is_landmark(box)]
    main = max(landmarks, key=_LENGTH, default=page)
    if not _LENGTH(main):
        main = page
    _cut_clutter(main, is_marked=main is not page)
    if main is page:
        _cut_menus(page)
    return _narrowed(main)


def _ends_line(span: Element) -> bool:
    """Whether a line break follows a span in any case."""
    return "\n" in span.tail if span.tail else (after := span.getnext()) is not None and after.tag == "br"


def read_part(part: Element) -> Visible:
    for span in part.iter(_KEPT_SPAN):
        span.tag = "span"
    return read_html(etree.tostring(part, encoding="unicode", method="html", with_tail=False))


def is_in_clutter(element: Element) -> bool:
    return any(_is_clutter(box, is_marked=False) for box in element.iterancestors(*_BOXES))


def _is_landmark(box: Element) -> bool:
    return bool(box.tag == "main" or box.get("role") == "main")


def _prose(box: Element) -> float:
    """The number of characters outside links."""
    return float(_LENGTH(box) - sum(map(_LENGTH, box.iter("a"))))


def _cut_comments(page: Element) -> None:
    """Cut readers' comments, however long, unless the page has nothing else: a forum's thread is all comments."""
    boxes = dict.fromkeys(box for box in page.iter("article", "li", *_BOXES) if box.keys() and _holds_comments(box))
    outermost = [box for box in boxes if not any(parent in boxes for parent in box.iterancestors())]
    comments = [box for box in outermost if _LENGTH(box) and next(box.iter("h1", "main"), None) is None]
    if not comments:
        return
    headings = sum(map(_prose, page.iter("h1", "nav", "header", "footer")))
    if _prose(page) - headings - sum(map(_prose, comments)) >= SHORTEST_POST:
        for box in comments:
            box.clear(keep_tail=True)


def _holds_comments(box: Element) -> bool:
    if box.get("itemprop") == "comment" or box.get("itemtype", "").endswith("Comment"):
        return True
    if _names_comments(box.get("class", "")):
        return True
    # In a manual, a section's id is its heading: "Comments", "Responses".
    return _names_comments(box.get("id", "")) and (
        _HAS_COMMENT_PARTS(box) or any(other.tag == "article" for other in islice(box.itersiblings(preceding=True), 3))
    )


@lru_cache(maxsize=4096)
def _names_comments(names: str) -> bool:
    return bool(_COMMENTS_NAME.search(names.lower()))


def _cut_clutter(main: Element, *, is_marked: bool) -> None:
    suspects = [box for box in main.iterdescendants(*_BOXES) if _is_clutter(box, is_marked)]
    most = MAIN_SHARE * _prose(main) if suspects else 0
    for box in suspects:
        is_beyond_doubt = box.tag == "nav" and box.find(".//h1") is None and box.find(".//p") is None
        if is_beyond_doubt or _prose(box) <= most or _is_beside_a_post(box, main):
            box.clear(keep_tail=True)


def _is_beside_a_post(box: Element, main: Element) -> bool:
    """Whether a box is comments, a sidebar or a footer beside a post. These may be longer than a short post."""
    is_post = ".//article | .//h1"
    names = f"{box.tag} {box.get('id', '')} {box.get('class', '')}".split()
    is_side = not _SIDE_NAMES.isdisjoint(names)
    return is_side and box.find(".//h1") is None and len(main.xpath(is_post)) > len(box.xpath(is_post))


def _is_clutter(box: Element, is_marked: bool) -> bool:
    if box.tag in ("nav", "menu", "noscript"):
        return True
    if box.tag in ("header", "footer", "aside") and not is_marked and next(box.iterancestors("article"), None) is None:
        return box.tag != "header" or not box.xpath(".//time")
    if not (attributes := box.attrib):
        return False
    if attributes.get("role") in _CLUTTER_ROLES:
        return True
    if "hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style", "")):
        return not is_marked  # within the content, it is a tab or a folded answer
    names = attributes.get("class", "")
    # In a manual, a section's id is its heading: "Comments", "Cookie objects".
    if box.tag in ("div", "ul", "td") and "section" not in names:
        names += " " + attributes.get("id", "")
    elif not is_marked and box.tag == "section":
        names += " " + attributes.get("id", "") * (attributes.get("id") in ("comments", "sidebar", "footer"))
    found = _CLUTTER_NAME.search(NOT_A_NAME.sub("", names.lower())) if names else None
    # A menu without links is a restaurant's.
    return found is not None and not (found[0] == "menu" and box.find(".//a") is None)


def _cut_menus(page: Element) -> None:
    """Cut the boxes that are little but links, unless the page is nothing else."""
    sizes: dict[Element, tuple[int, int, int]] = {}  # characters, those in links, and links
    menus = []
    for box in reversed(list(page.iter(etree.Element))):
        characters, linked, links = _letters(box.text), 0, 0
        for child in box.iterchildren(etree.Element):
            inner = sizes.pop(child)
            characters, linked, links = (
                characters + inner[0] + _letters(child.tail),
                linked + inner[1],
                links + inner[2],
            )
        if box.tag == "a" and box.get("href"):
            linked, links = characters, 1
        elif box.tag in _BOXES and links >= MENU_LINKS and linked >= MENU_LINK_SHARE * characters:
            menus.append(box)
            characters = linked = links = 0
        sizes[box] = characters, linked, links
    if sizes[page][0]:
        for box in menus:
            box.clear(keep_tail=True)


def _letters(text: str | None) -> int:
    return len(text.strip(" \t\r\n|·•»/-\xa0")) if text else 0


def _narrowed(main: Element) -> Element:
    """The one article, or the one post's body, that holds most of what is left."""
    articles = list(main.iterdescendants("article"))
    bodies = [box for box in main.iterdescendants("div", "section") if _is_post_body(box)]
    for candidates in (articles, bodies):
        if len(candidates) == 1 and _prose(candidates[0]) > ARTICLE_SHARE * _prose(main):
            return candidates[0]
    return main


def _is_post_body(box: Element) -> bool:
    return box.get("itemprop") == "articleBody" or any(map(_BODY_NAME.fullmatch, box.get("class", "").split()))
