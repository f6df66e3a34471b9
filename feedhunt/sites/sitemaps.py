"""Finding and reading sitemaps (sitemaps.org): XML or plain text, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Iterable

from feedhunt import files
from feedhunt.errors import ParseError
from feedhunt.fetch.response import Response
from feedhunt.sites.addresses import page_url
from feedhunt.store.site_records import Reading
from feedhunt.urls import origin_of

MAX_BYTES = 50 * 2**20  # the protocol's own limit
MOST_SITEMAPS = 1000


def likely_sitemaps(home: str, declared: Iterable[str]) -> list[str]:
    """Those that robots.txt declares, then the usual places."""
    named = [*declared, f"{home}sitemap.xml", f"{origin_of(home)}/sitemap.xml"]
    return _addresses(named, home)


def read_sitemap(response: Response) -> Reading:
    from lxml import etree

    text = files.decode(_unpacked(response.body), response.content_type).strip()
    if not text.startswith("<"):
        return Reading(links=_addresses((line for line in text.splitlines() if "://" in line), ""))
    parser = etree.XMLParser(recover=True, resolve_entities=False, encoding="utf-8")
    # Generators forget to escape the ampersands of a query.
    text = text if "&amp;" in text or "&#" in text or "CDATA" in text else text.replace("&", "&amp;")
    if (root := etree.fromstring(text.encode(errors="replace"), parser)) is None:
        return Reading()
    pages, sitemaps = ((loc.text or "" for loc in root.iterfind(f"{{*}}{tag}/{{*}}loc")) for tag in ("url", "sitemap"))
    return Reading(links=_addresses(pages, response.url), sitemaps=_addresses(sitemaps, response.url))


def _addresses(links: Iterable[str], base: str) -> list[str]:
    return list(dict.fromkeys(url for link in links if link.strip() and (url := page_url(link, base))))


def _unpacked(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ParseError(f"the sitemap cannot be unpacked: {error}") from None
    if len(body) > MAX_BYTES:
        raise ParseError(f"the sitemap is larger than the limit of {MAX_BYTES >> 20} MB")
    return body
