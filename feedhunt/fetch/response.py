"""What came back from a request, and what its headers ask of us."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime

from feedhunt.times import DAY

MAX_RETRY_AFTER = 30 * DAY
# The headers that mark a page which tests for a browser.
CHALLENGE_HEADERS = {"cf-mitigated": "Cloudflare", "x-vercel-mitigated": "Vercel"}


@dataclass
class Response:
    url: str
    status: int
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes = b""
    private: bool = False  # it came from a private address
    lasting_url: str = ""  # where permanent redirects alone led: the address to keep

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    @property
    def challenger(self) -> str:
        """The service that answered with a test for a browser in place of the page, if one did."""
        return next((name for header, name in CHALLENGE_HEADERS.items() if self.headers.get(header) == "challenge"), "")

    @property
    def max_age(self) -> int:
        """The seconds for which the answer stays fresh. Of conflicting directives the strictest holds (RFC 9111)."""
        directives = self.headers.get("cache-control", "").lower()
        # `no-cache="set-cookie"` is about that header alone.
        if re.search(r"(?<![\w-])no-(cache|store)(?![\w=-])", directives):
            return 0
        return min(map(int, re.findall(r"(?<![\w-])max-age=\"?(\d{1,10})", directives)), default=0)

    def time_in(self, header: str) -> float | None:
        """The time that a header gives as a date."""
        try:
            date = parsedate_to_datetime(self.headers.get(header, ""))
            return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            return None

    def retry_after(self, now: float) -> float | None:
        """The time that Retry-After names, in seconds or as a date."""
        text = self.headers.get("retry-after", "").strip()
        moment = now + float(text) if text.replace(".", "", 1).isdecimal() else self.time_in("retry-after")
        return None if moment is None else min(max(moment, now + 1), now + MAX_RETRY_AFTER)
