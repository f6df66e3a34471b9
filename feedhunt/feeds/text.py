"""HTML, entities and damaged characters to clean plain text."""

import re
from collections.abc import Container
from functools import lru_cache
from html import unescape as resolve_references
from html.entities import html5

from feedhunt.feeds.limits import MAX_BODY_CHARS, MAX_TITLE_CHARS
from feedhunt.feeds.model import without_boilerplate
from feedhunt.feeds.visible import Visible, visible_text

# Without one of these it is plain text, where "Vec<T>" and "<ann@example.org>" are words.
_SIGN_OF_HTML = re.compile(r"<(?:[/!]|(?:p|br|hr|li|div|b|i)[\s/>]|\w++\s[^<>=]*+=|\w++\s?/>)", re.IGNORECASE)
_ESCAPED_HTML = re.compile(r"\s*&lt;(?:p|div|a|img|h\d|span|ul|table|figure|blockquote)(?:&gt;|\s)")
_TITLE_MARKUP = re.compile(
    r"<(a|abbr|b|big|cite|code|del|div|em|font|h[1-6]|i|ins|kbd|mark|p|q|s|small|span|strong|su[bp]|tt|u)"
    r"(?:\s[^<>]*)?>[^<]*+(?:<[^<>]*+>[^<]*+){0,6}?</\1>|<br\s*/>|\S<br>|<img\s+\w+=",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"(&(?:#\d{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});)")
_SURROGATE_PAIR = re.compile(r"&#(5[56]\d{3}|[xX][dD][89abAB]\w\w);&#(5[67]\d{3}|[xX][dD][c-fC-F]\w\w);", re.ASCII)
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]+"
)
# A UTF-8 sequence as it looks in a Western or Cyrillic code page. It only spares clean text a slow call.
_TAIL = "[\x80-\xbfŒ-ƒˆ˜–-›€™]"
_MAYBE_MOJIBAKE = re.compile(f"[Â-ôРСв](?:(?<=[Â-ß]){_TAIL}|(?<=[à-ô]){_TAIL}{{2}}|(?<=[РС])[^ ][РС][^ ][РС]|(?<=в)Ђ)")
READ_MORE = (
    r"\b(?:read (?:more|on|the (?:rest|full))|continue reading|keep reading|weiterlesen|lire la suite|leer más"
    r"|seguir leyendo|leia mais|continua a leggere|lees (?:meer|verder)|läs mer|czytaj (?:dalej|więcej)"
    r"|читать (?:далее|дальше))\b|続きを読む|阅读全文|閱讀全文"
)
_TEASER_END = re.compile(rf"(?:\.\.\.|…)[\s\])»→]{{0,3}}$|\[(?:\.\.\.|…)\]|{READ_MORE}")
_LONGEST_TEASER = 1_500


def html_to_text(html: str) -> str:
    """What a reader would see, one paragraph a line."""
    return without_boilerplate(read_html(html).text)


def read_html(markup: str, title: str = "") -> Visible:
    """The texts and the links of a piece of HTML. In `text`, each line of boilerplate starts with a tab."""
    # Generators escape or nest their CDATA markers, and HTML would take the section for a comment.
    markup = markup[:MAX_BODY_CHARS].replace("<![CDATA[", "").replace("]]>", "")
    if "<" not in markup and _ESCAPED_HTML.match(markup):
        markup = unescape(markup)
    if not _SIGN_OF_HTML.search(markup):
        return read_plain(unescape(markup))
    raw, text, prose, boilerplate, anchors = visible_text(_join_surrogates(markup), title)
    raw, text = (plain_text(raw),) * 2 if text == raw else _plain_texts(raw, text)
    if boilerplate:
        text = mark_boilerplate(text, set(plain_text("\n".join(boilerplate)).split("\n")))
    return Visible(raw, text, prose, [], anchors)


def read_plain(text: str) -> Visible:
    text = plain_text(text)
    return Visible(text, text, "", [], [])


def mark_boilerplate(text: str, lines: Container[str]) -> str:
    """`text` with a tab before each of these lines, unless nothing else would be left."""
    marked = "\n".join([f"\t{line}" if line in lines else line for line in text.split("\n")])
    return marked if without_boilerplate(marked) else text


def plain_text(text: str) -> str:
    """`text` without control characters, blank lines or runs of spaces."""
    lines = filter(str.strip, text[:MAX_BODY_CHARS].split("\n"))  # HTML leaves many blank ones
    return "\n".join(filter(None, map(one_line, lines)))


def _plain_texts(*texts: str) -> list[str]:
    """`plain_text` of each, for texts that share most of their lines."""
    lines = [list(filter(str.strip, text[:MAX_BODY_CHARS].split("\n"))) for text in texts]
    tidied = {line: one_line(line) for line in set().union(*lines)}
    return ["\n".join(filter(None, map(tidied.get, some))) for some in lines]


def one_line(text: str) -> str:
    spaced = text.replace("\xa0", " ").replace("\t", " ")
    if spaced.isprintable():
        return " ".join(spaced.split()) if "  " in spaced else spaced.strip()
    return " ".join(_UNPRINTABLE.sub("", text).split())


def title_text(title: str, is_html: bool = False) -> str:
    return read_title(title, is_html)[1]


def read_title(title: str, is_html: bool) -> tuple[str, str]:
    """A title's raw text and its text. Unless it is known to be HTML, a lone tag in it is a word: "Using <dialog>"."""
    title = title[: 4 * MAX_TITLE_CHARS].strip().removeprefix("<![CDATA[").removesuffix("]]>")
    if "<" in title and (_TITLE_MARKUP.search(title) or (is_html and "</" in title)):
        seen = read_html(title)
        return one_line(seen.raw)[:MAX_TITLE_CHARS], one_line(without_boilerplate(seen.text))[:MAX_TITLE_CHARS]
    # Twice, since templates often escape a title that was escaped already.
    title = one_line(unescape(unescape(title)))[:MAX_TITLE_CHARS]
    return title, title


def unescape(text: str) -> str:
    """Resolve XML's and HTML's entities. Only whole ones count, so that "?a=1&copy=2" stays as it is."""
    if "&" not in text:
        return text
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"')
    parts = _ENTITY.split(_join_surrogates(text))
    parts[1::2] = map(_resolve_entity, parts[1::2])
    return "".join(parts)


def mend_mojibake(text: str) -> str:
    """Undo a reading of UTF-8 as some other encoding: "cafÃ©" becomes "café"."""
    if text.isascii() or not _MAYBE_MOJIBAKE.search(text):
        return text
    import ftfy  # Slow to load, and seldom needed.

    return ftfy.fix_encoding(text)


def looks_cut_off(text: str) -> bool:
    """Whether `text` is absent, or ends as excerpts do."""
    return not text or (len(text) < _LONGEST_TEASER and bool(_TEASER_END.search(text[-250:].lower())))


@lru_cache(maxsize=4096)
def _resolve_entity(entity: str) -> str:
    return resolve_references(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


def _join_surrogates(text: str) -> str:
    """Some generators write an emoji as references to its two UTF-16 halves."""

    def join(match: re.Match[str]) -> str:
        try:
            halves = (int(half[1:], 16) if half[0] in "xX" else int(half) for half in match.groups())
            return "".join(map(chr, halves)).encode("utf-16", "surrogatepass").decode("utf-16")
        except ValueError:
            return match[0]

    return _SURROGATE_PAIR.sub(join, text)
