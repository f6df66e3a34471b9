"""Scrapy with feedhunt's text extraction and index, for site_crawl.py. Prints how many pages it indexed.

    python benchmarks/site_scrapy.py URL INDEX_FOLDER scrapy|feedhunt

The last word says whose reader finds the links. Scrapy is spared feedhunt's store, and commits its index only once.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

import index
from feedhunt.fetch.response import Response
from feedhunt.sites import formats, reading

SETTINGS = {
    "LOG_LEVEL": "ERROR",
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "DOWNLOAD_DELAY": 0,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


def crawl(start: str, has_own_links: bool) -> list[index.Document]:
    documents: dict[int, index.Document] = {}
    seen, extractor = {start}, LinkExtractor()

    class Site(scrapy.Spider):
        name, start_urls = "site", (start,)

        def parse(self, response: scrapy.http.Response) -> Iterator[scrapy.Request]:
            if not isinstance(response, HtmlResponse):
                return
            fetched = Response(response.url, response.status, {"content-type": "text/html"}, response.body)
            read = reading.read_page(fetched, int(time.time()))
            if (post := read.post) and read.fingerprint not in documents:
                documents[read.fingerprint] = index.Document(
                    len(documents), 1, post.url, post.title, post.text, post.language, post.published, is_page=True
                )
            if has_own_links:
                links = [link.url.partition("#")[0] for link in extractor.extract_links(response) if not link.nofollow]
            else:
                links = read.links
            for url in links:
                if url not in seen and url.startswith(start) and formats.may_be_page(url):
                    seen.add(url)
                    yield scrapy.Request(url)

    process = CrawlerProcess(SETTINGS)
    process.crawl(Site)
    process.start()
    return list(documents.values())


def main(start: str, folder: str, links: str) -> None:
    if links == "scrapy":
        patch.object(reading, "note_links", lambda *args: None).start()  # so that it does not read them twice
    engine = index.WhooshIndex(Path(folder))
    engine.rebuild([crawl(start, links == "scrapy")], "benchmark")
    print(engine.count())


if __name__ == "__main__":
    main(*sys.argv[1:])
