"""Fetches a site's addresses one at a time, while worker processes read those that came before."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from http import HTTPStatus

from feedhunt.crawl.visit import conditions_from, validators_of
from feedhunt.crawl.workers import Workers
from feedhunt.errors import FetchError, ParseError, PostponedError, RefusedError
from feedhunt.fetch.client import Client
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request
from feedhunt.sites.addresses import page_key, page_url
from feedhunt.sites.formats import format_of
from feedhunt.sites.lazy_reading import read_page
from feedhunt.sites.sitemaps import likely_sitemaps, read_sitemap
from feedhunt.sites.walk import TRIES, Walk
from feedhunt.store.records import digest_of
from feedhunt.store.site_records import Purpose, Reading, SitePage
from feedhunt.urls import clean_url, redact, with_credentials_of

READERS = 4
MOST_UNREAD = 32
MOST_UNREAD_BYTES = 32 * 2**20


@dataclass
class Outcome:
    """With no reading and no error, the address answered with something that is not read."""

    entry: SitePage
    response: Response | None = None
    reading: Reading | None = None
    error: FetchError | ParseError | None = None
    is_unchanged: bool = False
    later: Future[Reading] | None = None

    @property
    def is_broken(self) -> bool:
        """It failed for good, though we were free to ask."""
        return bool(self.error) and not isinstance(self.error, RefusedError) and self.entry.tries >= TRIES

    @property
    def size(self) -> int:
        return len(self.response.body) if self.response else 0


class Fetcher:
    """`recall` gives what an earlier crawl read at an address."""

    def __init__(
        self,
        walk: Walk,
        client: Client,
        workers: Workers,
        recall: Callable[[SitePage], Reading] | None = None,
        with_mentions: bool = False,
    ) -> None:
        self.private = False
        self._walk, self._scope, self._client, self._workers = walk, walk.scope, client, workers
        self._recall, self._with_mentions = recall, with_mentions
        self._usual_delay = client.delay
        self._readers = ThreadPoolExecutor(READERS, "site reader")
        self._unread = deque[Outcome]()

    def outcomes(self, may_go_on: Callable[[], bool] = lambda: True) -> Iterator[Outcome]:
        """Settled outcomes, in the order of fetching. Raises a FetchError if the site is down, or asks us to wait."""
        goes_on = True
        try:
            while self._unread or (goes_on and self._walk.has_more()):
                if goes_on and self._walk.waiting and self._has_room():
                    if (goes_on := may_go_on()) and (entry := self._walk.take()):
                        yield from self._fetch_or_stop(entry)
                else:
                    yield self._settle(self._unread.popleft())
        finally:
            self._readers.shutdown(wait=False, cancel_futures=True)

    def _has_room(self) -> bool:
        if not self._unread:
            return True
        is_ready = not (later := self._unread[0].later) or later.done()
        is_full = len(self._unread) >= MOST_UNREAD or sum(out.size for out in self._unread) > MOST_UNREAD_BYTES
        return not (is_ready or is_full)

    def _fetch_or_stop(self, entry: SitePage) -> Iterator[Outcome]:
        try:
            self._fetch(entry)
        except FetchError:
            while self._unread:
                yield self._settle(self._unread.popleft())
            raise

    def _fetch(self, entry: SitePage) -> None:
        try:
            response = self._request(entry, conditions_from(entry.etag, entry.modified) if self._recall else {})
            if response.status == HTTPStatus.NOT_MODIFIED and "x-robots-tag" in response.headers:
                response = self._request(entry, {})
        except FetchError as error:
            self._stop_if_down(entry, error)
            self._unread.append(Outcome(entry, error=error))
            return
        self.private |= response.private
        url = entry.url if response.url == entry.url else page_url(response.url)
        if entry.position == 0:
            self._begin(response, url)
        if entry.purpose.is_page and page_key(url) != entry.key:
            self._unread.append(Outcome(entry, response=replace(response, body=b"")))
            if not (target := self._walk.redirect(entry, url, page_key(page_url(response.lasting_url)) != entry.key)):
                return
            if response.status == HTTPStatus.NOT_MODIFIED:  # to the validators of the old address
                self._fetch(target)
                return
            entry = target
        if page_key(url) == entry.key:
            entry.url = url
        self._unread.append(self._read(entry, response))

    def _begin(self, response: Response, url: str) -> None:
        self._walk.follow_start(url, is_lasting=response.lasting_url == response.url)
        if self._scope.rules.sitemaps:
            declared = self._client.robots(response.url).sitemaps
            self._walk.reach_sitemaps(likely_sitemaps(self._scope.home, declared))

    def _request(self, entry: SitePage, headers: dict[str, str]) -> Response:
        def wants(content_type: str) -> bool:
            if entry.purpose.is_page:
                return bool(format_of(entry.url, content_type))
            return entry.purpose is not Purpose.CHECK

        if entry.purpose is Purpose.CHECK and not clean_url(entry.url):
            raise FetchError("not a valid address", lasting=True)
        own_delay = self._scope.rules.delay if self._scope.is_own_host(entry.url) else None
        self._client.delay = self._usual_delay if own_delay is None else own_delay
        # A server that has the same page in several formats should send HTML.
        headers = headers | {"Accept": "text/html, application/xhtml+xml, */*;q=0.8"}
        return self._client.fetch(
            Request(with_credentials_of(self._scope.url, entry.url), headers=headers, wants=wants)
        )

    def _stop_if_down(self, entry: SitePage, error: FetchError) -> None:
        """A failure is the page's own only if the start page still answers."""
        if entry.position == 0:
            raise error
        if isinstance(error, PostponedError) and self._scope.is_own_host(entry.url):
            if error.status:  # this address answered so, rather than an earlier one
                self._walk.postpone(entry, error)
            # Without a status it is a pause, not a failure of the site, which would put the crawl off for hours.
            raise PostponedError(str(error), error.until)
        if not entry.away and (entry.indexed or not error.lasting):
            try:
                self._request(SitePage(0, self._scope.start, purpose=Purpose.CHECK), {})
            except FetchError as failure:
                failure.args = (f"the site went down during the crawl: {redact(str(failure))}",)
                raise

    def _read(self, entry: SitePage, response: Response) -> Outcome:
        if entry.purpose in (Purpose.CHECK, Purpose.DOWNLOAD):
            return Outcome(entry, response)
        is_same = entry.digest and (response.status == HTTPStatus.NOT_MODIFIED or _checksum(response) == entry.digest)
        if is_same and self._recall:
            return Outcome(entry, response, self._recall(entry), is_unchanged=True)
        if entry.purpose is Purpose.SITEMAP:
            return Outcome(entry, response, later=self._readers.submit(self._workers.call, read_sitemap, response))
        if not response.body or not format_of(response.url, response.content_type):
            return Outcome(entry, response)
        later = self._readers.submit(self._workers.call, read_page, response, int(time.time()), self._with_mentions)
        return Outcome(entry, response, later=later)

    def _settle(self, outcome: Outcome) -> Outcome:
        entry, response = outcome.entry, outcome.response
        try:
            outcome.reading = outcome.later.result() if outcome.later else outcome.reading
        except ParseError as error:
            outcome.error = error
        except RuntimeError as error:  # a fault of ours in reading one page must not stop the whole site
            outcome.error = ParseError(str(error).strip().rpartition("\n")[2])
        if outcome.error:
            self._walk.fail(entry, outcome.error)
        elif outcome.reading and response:
            if response.status != HTTPStatus.NOT_MODIFIED:
                entry.etag, entry.modified = _validators(response)
                entry.digest = _checksum(response)
            self._walk.settle(entry, outcome.reading)
        else:
            self._walk.pass_over(entry)
        return outcome


def _validators(response: Response) -> tuple[str, str]:
    """Only those that would tell of a change. They do not cover headers, nor an edit within the same second."""
    if "x-robots-tag" in response.headers:
        return "", ""
    given = validators_of(response)
    return given["etag"], "" if given["modified"] == response.headers.get("date") else given["modified"]


def _checksum(response: Response) -> int:
    """Of the body, and of the headers that bear on how it is read."""
    headers = [response.headers.get(name) for name in ("content-type", "x-robots-tag", "link", "refresh")]
    return digest_of(f"{digest_of(response.body)} {headers}".encode())
