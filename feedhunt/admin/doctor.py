"""Checks an installation, and says what to do about each fault."""

import platform
import shutil
import sqlite3
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from http import HTTPStatus
from importlib import metadata
from typing import Literal

from packaging.requirements import Requirement

import seeds
from feedhunt.admin.status import Status
from feedhunt.errors import CertificateError, FeedhuntError, NetworkDownError, UsageError
from feedhunt.fetch import tls
from feedhunt.fetch.proxies import Proxies
from feedhunt.fetch.response import Response
from feedhunt.fetch.transport import Request, Session, Transport
from feedhunt.settings import Settings
from feedhunt.store import sources
from feedhunt.store.database import Store
from feedhunt.times import MINUTE, duration
from feedhunt.urls import clean_url, endpoint_of, origin_of, redact
from feedhunt.version import __version__

SITES_PROBED = 3
PROBE_SECONDS = 10.0
CLOCK_TOLERANCE = 5 * MINUTE
PROXY_STATUSES = (HTTPStatus.PROXY_AUTHENTICATION_REQUIRED, HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT)


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Literal["ok", "warning", "failed"]
    detail: str
    advice: str = ""


def check_all(
    settings: Settings, sites: Sequence[str], open_data: Callable[[], tuple[Status, Store]]
) -> Iterator[Check]:
    """The network is tried on `sites`, or else on a few of the sources. `open_data` may fail."""
    store = None
    yield from check_versions(settings)
    yield check_contact(settings)
    yield check_disk(settings)
    try:
        status, store = open_data()
        yield from check_crawl(status)
    except (FeedhuntError, OSError) as error:
        advice = "Check the servers' addresses." if settings.is_cluster else "Check the folder, or restore a backup."
        yield Check("data", "failed", redact(str(error)), advice)
    yield from check_network(settings, sites or sites_to_probe(store))


def check_versions(settings: Settings) -> Iterator[Check]:
    runtime = f"feedhunt {__version__}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    yield Check("versions", "ok", f"{runtime}, {ssl.OPENSSL_VERSION}")
    for needed in map(Requirement, metadata.requires("feedhunt") or ()):
        if not needed.marker or needed.marker.evaluate({"extra": "cluster" * settings.is_cluster}):
            found = next((library.version for library in metadata.distributions(name=needed.name)), "")
            if not found or not needed.specifier.contains(found, prereleases=True):
                advice = f"Run `pip install '{needed.name}{needed.specifier}'`."
                yield Check("versions", "failed", f"{needed.name} is {found or 'not installed'}", advice)


def check_contact(settings: Settings) -> Check:
    if settings.contact:
        return Check("contact", "ok", settings.contact)
    advice = "Put your e-mail address or URL in the setting contact, so that site owners can reach you."
    return Check("contact", "warning", "not set", advice)


def check_disk(settings: Settings) -> Check:
    folder = next(path for path in (settings.data, *settings.data.absolute().parents) if path.exists())
    free = shutil.disk_usage(folder).free / 1e6
    detail = f"{free / 1000:,.1f} GB free in {folder}"
    if free >= 2 * settings.disk_reserve:
        return Check("disk", "ok", detail)
    advice = f"Crawling pauses below {settings.disk_reserve:,} MB (disk_reserve). Free some room, or set keep_days."
    return Check("disk", "failed" if free < settings.disk_reserve else "warning", detail, advice)


def check_crawl(status: Status) -> Iterator[Check]:
    yield Check("data", "ok", f"{status.posts:,} posts in {status.data}; the service is {status.service}")
    if status.meaning.problem:
        yield Check("meaning", "warning", status.meaning.in_words, "Searching by words works without it.")
    if status.paused_by:
        yield Check("crawl", "failed", f"paused: {status.paused_by}", "It resumes by itself once that is mended.")
    for latest in status.failures[:1]:
        detail = f"{status.failing:,} failing, most lately {latest.url}: {latest.error}"
        yield Check("crawl", "warning", detail, "See `feedhunt feeds --failing` and `feedhunt sources`.")


def sites_to_probe(store: Store | None) -> list[str]:
    """A few of the operator's sources, or of those that a first run would add."""
    origins: list[str] = []
    if store:
        with store.read() as connection:
            origins = [origin_of(row.location) for row in sources.listing(connection) if clean_url(row.location)]
    return list(dict.fromkeys(origins or map(origin_of, seeds.packs()[seeds.STARTER].sources)))[:SITES_PROBED]


def check_network(settings: Settings, sites: Sequence[str]) -> Iterator[Check]:
    """Checks the proxy and the certificates, and then asks each site for its robots.txt."""
    checks = [_check_proxy(settings), *_check_certificates(settings)]
    yield from checks
    if any(check.outcome == "failed" for check in checks):
        return
    with ThreadPoolExecutor(SITES_PROBED) as pool:
        probes = list(pool.map(lambda site: _probe(settings, origin_of(site)), sites))
    answers = [response for _, response in probes if response]
    for check, response in probes:
        if answers and not response:
            check = replace(check, outcome="warning", advice="Other sites answer, so the fault may be this one's.")
        yield check
    if errors := [error for answer in answers if (error := _clock_error(answer)) is not None]:
        error = min(errors, key=abs)
        if abs(error) > CLOCK_TOLERANCE:
            detail = f"{duration(abs(error))} {'ahead of' if error > 0 else 'behind'} the sites' clocks"
            yield Check("clock", "warning", detail, "Set this machine's clock by NTP.")


def _check_proxy(settings: Settings) -> Check:
    try:
        proxies = Proxies(settings.proxy).by_scheme
    except UsageError as error:
        return Check("proxy", "failed", str(error), "Correct the variable, or unset it.")
    if settings.proxy:
        return Check("proxy", "ok", f"{redact(settings.proxy)} (the setting proxy)")
    named = (f"{redact(proxy)} ({scheme.upper()}_PROXY)" for scheme, proxy in proxies.items())
    return Check("proxy", "ok", ", ".join(named) or "none")


def _check_certificates(settings: Settings) -> Iterator[Check]:
    named = tls.bundles_in_environment() | ({settings.ca_bundle: "ca_bundle"} if settings.ca_bundle else {})
    trusted = ["Mozilla's", "the system's"]
    for path, name in named.items():
        if trouble := tls.add_bundle(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), path):
            advice = f"Point {name} at a PEM file of certificate authorities, or unset it."
            yield Check("certificates", "failed" if name == "ca_bundle" else "warning", trouble, advice)
        else:
            trusted.append(f"{path} ({name})")
    yield Check("certificates", "ok", f"trusting {', '.join(trusted)}")


def _probe(settings: Settings, origin: str) -> tuple[Check, Response | None]:
    transport = Transport(replace(settings, timeout=min(settings.timeout, PROBE_SECONDS)))
    proxy = transport.proxies.for_url(origin)
    advice = "Check this machine's connection, DNS and firewall. If it needs a proxy, set HTTPS_PROXY and HTTP_PROXY."
    if proxy:
        advice = f"Check that the proxy {redact(proxy)} runs, and takes this machine and its password."
    try:
        with closing(Session(transport, endpoint_of(origin))) as session:
            response = session.send(Request(f"{origin}/robots.txt", wants=lambda _: False))
    except FeedhuntError as error:
        if isinstance(error, CertificateError):
            advice = "If your network inspects TLS, put its authority's certificate in the setting ca_bundle."
        cause = error.__cause__ if isinstance(error, NetworkDownError) else error
        return Check("network", "failed", f"{origin}: {cause}", advice), None
    if proxy and response.status in PROXY_STATUSES:
        return Check("network", "failed", f"{origin}: the proxy answered {response.status}", advice), None
    return Check("network", "ok", f"{origin} answers"), response


def _clock_error(response: Response) -> float | None:
    date = response.time_in("date")
    return date and time.time() - date
