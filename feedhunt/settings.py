"""Every setting, with its default and its meaning."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


def setting(default: Any, meaning: str, *, least: float = 0, secret: bool = False) -> Any:
    return field(default_factory=lambda: default, repr=not secret, metadata={"meaning": meaning, "least": least})


@dataclass(frozen=True)
class Settings:
    data: Path = field(metadata={"meaning": "the data directory, made on first use"})
    # Not a setting: where each one that is not a default came from.
    origins: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False, kw_only=True)

    contact: str = setting("", "your e-mail address or URL, sent in the User-Agent so that site owners can reach you")
    proxy: str = setting("", "an HTTP proxy for all crawling")
    host_delay: float = setting(1.0, "least seconds between two requests to one host")
    connections: int = setting(32, "most connections open at once", least=1)
    bandwidth: float = setting(20.0, "most megabytes downloaded a second; 0 for no cap")
    timeout: float = setting(60.0, "most seconds for one request, body included", least=0.1)
    allow_networks: tuple[str, ...] = setting((), "private networks that may be crawled, such as 10.0.0.0/8")
    ca_bundle: str = setting("", "a PEM file of further certificate authorities to trust")
    workers: int = setting(0, "parsing processes; 0 for one a core, up to four")

    site_pages: int = setting(100, "most links followed into one site in a month", least=1)
    daily_pages: int = setting(20_000, "most discovered addresses that the service tries in a day")
    max_feeds: int = setting(100_000, "discovery pauses at this many feeds")
    fetch_articles: bool = setting(False, "fetch a post's page, once, where its feed gives only a teaser")

    languages: tuple[str, ...] = setting((), "keep only discovered blogs in these languages")
    domains: tuple[str, ...] = setting((), "keep only discovered blogs at or below these domains")
    subject: str = setting("", "what discovered blogs must be about: a query, a sentence, or `blogs like my sources`")
    hold_for_approval: bool = setting(False, "hold discovered blogs until `feedhunt feeds approve`")
    suggestions: bool = setting(False, "show visitors a form to suggest a blog")

    spam_filter: bool = setting(True, "false accepts every blog")
    spam_suspect_at: float | None = setting(None, "the score from which a blog is suspect; unset for the model's own")
    spam_reject_at: float | None = setting(None, "the score from which a blog is rejected; unset for the model's own")
    spam_weights: Mapping[str, float] = setting({}, "weights by signal, in place of the model's own")
    spam_free_hosts: tuple[str, ...] | None = setting(None, "the domains that count as free hosts; unset for our list")
    spam_reject_on: tuple[str, ...] = setting((), "signals that reject a blog outright")

    meaning_model: str = setting(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "the embedding model, as its name on Hugging Face or a folder; none for search by words alone",
    )
    meaning_download: bool = setting(True, "false fetches the model only on `feedhunt meaning download`")

    name: str = setting("feedhunt", "the search engine's name, on its pages and in its feeds")
    tagline: str = setting("Search the blogs, without the spam", "the line above the front page's search box")
    about: str = setting("", "the about page's text: paragraphs, in which web addresses become links")
    host: str = setting("127.0.0.1", "the address that the web server listens on")
    port: int = setting(8470, "the web server's port; 0 for any free one")
    public_url: str = setting("", "the address at which others reach the web server, as behind a reverse proxy")
    rate_limit: float = setting(10.0, "most requests a second from one remote visitor, after a burst; 0 for no limit")
    api_origins: tuple[str, ...] = setting(
        (), "sites whose scripts may read the public API, such as https://example.org"
    )

    keep_days: int = setting(0, "delete posts older than this; 0 keeps them")
    keep_megabytes: int = setting(0, "delete the oldest posts while their text is larger than this; 0 keeps them")
    disk_reserve: int = setting(500, "megabytes of free disk below which crawling pauses")

    database_url: str = setting("", "a cluster's PostgreSQL, as postgresql://USER:PASSWORD@HOST/NAME", secret=True)
    search_url: str = setting("", "its OpenSearch nodes, as https://USER:PASSWORD@HOST:9200/INDEX,...", secret=True)
    search_shards: int = setting(3, "the shards of the next index that is built in OpenSearch", least=1)
    search_replicas: int = setting(1, "further copies of each shard, as far as there are nodes for them")

    @property
    def is_cluster(self) -> bool:
        return bool(self.database_url)
