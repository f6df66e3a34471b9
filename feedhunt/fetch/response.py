"""What came back from a request, and what its headers ask of us."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime

from feedhunt.times import DAY

MAX_RETRY_AFTER = 30 * DAY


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
    def max_age(self) -> int:
        found = re.search(r"(?<![\w-])max-age=\"?(\d{1,10})", self.headers.get("cache-control", ""), re.IGNORECASE)
        return int(found[1]) if found else 0

    def retry_after(self, now: float) -> float | None:
        """The time that Retry-After names, in seconds or as a date."""
        text = self.headers.get("retry-after", "").strip()
        try:
            if text.isdecimal():
                moment = now + float(text)
            else:
                date = parsedate_to_datetime(text)
                moment = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            return None
        return min(max(moment, now + 1), now + MAX_RETRY_AFTER)
