"""One post, reduced to the few measures that the signals read."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from msgspec import Struct
from xxhash import xxh3_64_digest

from spamfilter.hosts import SHORTENERS, host_of, is_affiliate_link, owner_of
from spamfilter.words import keywords

# Only a post's opening is read, so a long post costs no more than a short one.
_OPENING_CHARACTERS = 1100
_OPENING_KEYWORDS = 100
_SEARCHED_CHARACTERS = 3000
_TITLE_CHARACTERS = 200
_KEPT_CHARACTERS = 600
_TITLE_KEYWORDS = 12
_LINKS_READ = 30
_DOMAINS_KEPT = 8
_PHRASES_KEPT = 16
_FINGERPRINTS_KEPT = 3
_FINGERPRINT_KEYWORDS = 8
# Added to each share's denominator, so that a word said twice in one sentence is not stuffing.
_BENEFIT_OF_DOUBT = 10
# A version, an issue number, or a closing number that is not a year.
_SERIAL_NUMBER = re.compile(r"\d\.\d|#\d|(?<!\d)\d{1,3}\W{0,3}$")
_NUMBER = re.compile(r"\d{1,12}")
_ADDRESS = re.compile(r"https?://[!-~]*")
_MEDIA = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".mp3", ".mp4")


@dataclass(frozen=True)
class Post:
    """A post as the caller has it. Times are Unix seconds."""

    title: str
    text: str  # plain
    url: str
    published: int | None
    links: Sequence[str]  # the absolute http(s) addresses in its body
    arrived: int  # when it was stored
    live: bool = False  # it appeared between two polls; when a first batch or an archive arrived is no evidence


class Trace(Struct, frozen=True, array_like=True, gc=False):
    """What is kept of a post."""

    published: int | None
    arrived: int
    live: bool
    length: int  # of the text, in characters
    stuffing: float  # the share of keywords that repeat the title's, or the commonest three
    stuffed_word: str
    # The share of phrases that a compressor would replace with a reference to an earlier one. Compressing the bytes
    # themselves would make one script look more repetitive than another.
    compressibility: float
    title_density: float  # the share of the text that repeats words of the title
    numbered: bool  # its title is that of an issue, an episode or a release
    number: int  # the first in its title, or 0
    title_length: int  # 0 if the blog's software has cut it short
    affiliate: bool
    title_words: tuple[bytes, ...]
    domains: tuple[str, ...]  # of other sites that it links to
    phrases: tuple[int, ...]  # a min-hash sketch of its pairs of keywords
    fingerprints: tuple[int, ...]  # of a few passages, chosen so that a copy would yield the same ones
    address: int  # a hash of its URL
    title: str
    opening: str
    rewritten: bool = False  # it replaced other text at the same address, when it `arrived`

    @property
    def was_watched(self) -> bool:
        """Whether we saw this text appear, so that `arrived` is evidence."""
        return self.live or self.rewritten


def trace_of(post: Post) -> Trace:
    """Measure a post."""
    title = post.title[:_TITLE_CHARACTERS]
    # Some themes repeat the title above the text; that is layout, not stuffing.
    text = post.text[:_SEARCHED_CHARACTERS].removeprefix(title)
    if "://" in text:
        text = _ADDRESS.sub("", text)
    words = keywords(text[:_OPENING_CHARACTERS])[:_OPENING_KEYWORDS]
    title_words = tuple(dict.fromkeys(keywords(title)))[:_TITLE_KEYWORDS]
    # Continuing one word's checksum over the next word hashes the pair.
    pairs = list(map(zlib.crc32, words[1:], map(zlib.crc32, words)))
    distinct = sorted(set(pairs))
    phrases = distinct[:_PHRASES_KEPT]
    stuffing, stuffed_word = _stuffing(words, title_words)
    domains, affiliate = _outlinks(post) if post.links else ((), False)
    affiliate = affiliate or is_affiliate_link(post.url, owner_of(host_of(post.url)))
    number = _NUMBER.search(title)
    return Trace(
        published=post.published,
        arrived=post.arrived,
        live=post.live,
        length=len(post.text),
        stuffing=stuffing,
        stuffed_word=stuffed_word,
        compressibility=(len(pairs) - len(distinct)) / (len(pairs) + _BENEFIT_OF_DOUBT),
        title_density=_density(title_words, text),
        numbered=bool(number and _SERIAL_NUMBER.search(title)),
        number=int(number[0]) if number else 0,
        title_length=0 if title.endswith(("...", "…")) else len(title),
        affiliate=affiliate,
        title_words=title_words,
        domains=domains,
        phrases=tuple(phrases),
        fingerprints=_fingerprints(words, map(pairs.index, phrases[: 2 * _FINGERPRINTS_KEPT])),
        address=zlib.crc32(post.url.encode(errors="replace")),
        title=_encodable(title),
        opening=_encodable(text[:_KEPT_CHARACTERS]),
    )


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def _stuffing(words: list[bytes], title_words: tuple[bytes, ...]) -> tuple[float, str]:
    if not words:
        return 0.0, ""
    counts = Counter(words)
    title_repeats = sum([counts[word] - 1 for word in title_words if word in counts])
    uses = list(counts.values())
    commonest = sorted(uses)[-3:]
    # Any prose repeats its three commonest words somewhat, so their first few uses are free.
    common_repeats = sum([count - 3 for count in commonest if count > 3])
    word = list(counts)[uses.index(commonest[-1])]
    return max(title_repeats, common_repeats) / (len(words) + _BENEFIT_OF_DOUBT), word.decode()[:40]


def _density(words: tuple[bytes, ...], text: str) -> float:
    count = text.lower().encode(errors="replace").count
    repeated = sum([(uses - 1) * len(word.decode()) for word in words if (uses := count(word)) > 1])
    return repeated / (len(text) + 300)


def _fingerprints(words: list[bytes], starts: Iterable[int]) -> tuple[int, ...]:
    if len(words) < 2 * _FINGERPRINT_KEYWORDS:
        return ()
    whole = islice((start for start in starts if start + _FINGERPRINT_KEYWORDS <= len(words)), _FINGERPRINTS_KEPT)
    passages = [b" ".join(words[start : start + _FINGERPRINT_KEYWORDS]) for start in whole]
    return tuple([int.from_bytes(xxh3_64_digest(passage), signed=True) for passage in passages])


def _outlinks(post: Post) -> tuple[tuple[str, ...], bool]:
    """The other sites that a post links to, and whether any of those links pays."""
    own = owner_of(host_of(post.url))
    pages = (link for link in post.links[:_LINKS_READ] if not link.lower().endswith(_MEDIA))
    outlinks = {link: domain for link in pages if (domain := owner_of(host_of(link))) != own}
    # Each shortened link may lead to another site.
    sites = [link.partition("//")[2][:40] if domain in SHORTENERS else domain for link, domain in outlinks.items()]
    domains = tuple(map(_encodable, list(dict.fromkeys(sites))[:_DOMAINS_KEPT]))
    return domains, any(map(is_affiliate_link, outlinks, outlinks.values()))
