"""Which proxy a URL goes through."""

from urllib.request import getproxies

from requests.utils import should_bypass_proxies

from feedhunt.errors import UsageError
from feedhunt.fetch.guard import is_private
from feedhunt.urls import clean_url, host_of


class Proxies:
    """The setting `proxy` takes every request. Without it, HTTP_PROXY, HTTPS_PROXY and NO_PROXY decide."""

    def __init__(self, setting: str) -> None:
        self._setting = setting
        self.by_scheme = {"http": setting, "https": setting} if setting else _from_environment()

    def for_url(self, url: str) -> str:
        proxy = self.by_scheme.get(url.partition(":")[0], "")
        if proxy and not self._setting and (is_private(host_of(url)) or should_bypass_proxies(url, None)):
            return ""
        return proxy


def _from_environment() -> dict[str, str]:
    found = {}
    for scheme, given in getproxies().items():
        if scheme in ("http", "https"):
            found[scheme] = clean_url(given if "://" in given else f"http://{given}")
            if not found[scheme]:
                raise UsageError(f"{scheme.upper()}_PROXY must name an HTTP proxy, such as http://proxy.example:3128")
    return found
