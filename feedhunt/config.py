"""Reads settings from flags, then the environment, then config.toml in the data directory."""

import difflib
import ipaddress
import math
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_type_hints
from urllib.parse import urlsplit

from feedhunt import files
from feedhunt.errors import UsageError
from feedhunt.settings import Settings

ENV_PREFIX = "FEEDHUNT_"
CONFIG_FILE = "config.toml"
FIELDS = {field.name: field for field in fields(Settings)}
TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def load_settings(**flags: object) -> Settings:
    return load_with_origins(**flags)[0]


def load_with_origins(**flags: object) -> tuple[Settings, dict[str, str]]:
    """The settings, and where each one that is not a default came from."""
    given: dict[str, tuple[object, str]] = {
        name.removeprefix(ENV_PREFIX).lower(): (value, name)
        for name, value in os.environ.items()
        if name.startswith(ENV_PREFIX) and value
    }
    given |= {name: (value, "flag") for name, value in flags.items() if value is not None}
    data = _path(given["data"][0]) if "data" in given else default_data()
    given = {name: (value, CONFIG_FILE) for name, value in _read_file(data / CONFIG_FILE).items()} | given
    values = {name: _convert(name, value, origin) for name, (value, origin) in given.items()}
    values["data"] = data
    _check_cluster(bool(values.get("database_url")), bool(values.get("search_url")))
    return Settings(**values), {name: origin for name, (_, origin) in given.items()}


def without_secrets(urls: str) -> str:
    """A server's URL, or several, with neither credentials nor parameters."""
    return re.sub(r"(?<=://)[^/]*@", "***@", urls.partition("?")[0])


def names_a_cluster(path: Path) -> bool:
    """Whether a config.toml does."""
    return not _read_file(path).keys().isdisjoint(("database_url", "search_url"))


def _check_cluster(has_database: bool, has_search: bool) -> None:
    if has_database and not has_search:
        raise UsageError("`database_url` needs `search_url` too: other machines cannot read an embedded index")
    if has_search and not has_database:
        raise UsageError("`search_url` needs `database_url` too: other machines cannot read an embedded store")
    if has_database and not (find_spec("psycopg") and find_spec("opensearchpy")):
        raise UsageError("a cluster needs its client libraries: run `pip install '.[cluster]'` in feedhunt's clone")


def default_data() -> Path:
    from platformdirs import user_data_path

    return user_data_path("feedhunt", appauthor=False)


def _read_file(path: Path) -> dict[str, object]:
    if not path.is_file():
        return {}
    try:
        table = tomllib.loads(files.read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f'{path} is not valid TOML: {error}. A line reads: contact = "me@example.org"') from None
    values = {name.lower().replace("-", "_"): value for name, value in table.items()}
    if "data" in values:
        raise UsageError(f"{path} cannot set `data`; use --data or {ENV_PREFIX}DATA")
    return values


def _convert(name: str, value: object, origin: str) -> Any:
    if name not in FIELDS:
        close = difflib.get_close_matches(name, FIELDS, 1)
        advice = f"did you mean `{close[0]}`?" if close else "`feedhunt config` lists them"
        raise UsageError(f"{origin}: there is no setting `{name}`; {advice}")
    try:
        converted = CONVERTERS[TYPES[name]](value)
        if type(converted) in (int, float) and converted < FIELDS[name].metadata["least"]:
            raise ValueError(f"it must be at least {FIELDS[name].metadata['least']}")
        return CHECKS[name](converted) if converted and name in CHECKS else converted
    except ValueError as error:
        raise UsageError(f"{origin}: bad value for `{name}`: {error}") from None


def _path(value: object) -> Path:
    return Path(str(value)).expanduser().absolute()


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip().isprintable():
        raise ValueError("expected one line of text")
    return value.strip()


def _truth(value: object) -> bool:
    if (word := str(value).strip().lower()) not in TRUTHS:
        raise ValueError(f"expected true or false, got {value!r}")
    return TRUTHS[word]


def _number(value: object) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"expected a number, got {value!r}")
    return number


def _whole(value: object) -> int:
    if not (number := _number(value)).is_integer():
        raise ValueError(f"expected a whole number, got {value!r}")
    return int(number)


def _words(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(word.lower() for item in items for word in re.findall(r"[^,\s]+", _text(item)))


def _weights(value: object) -> dict[str, float]:
    pairs = value.items() if isinstance(value, Mapping) else (word.partition("=")[::2] for word in _words(value))
    return {name.lower(): _number(weight) for name, weight in pairs}


def _networks(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(str(ipaddress.ip_network(word, strict=False)) for word in words)


def _languages(codes: tuple[str, ...]) -> tuple[str, ...]:
    if wrong := [code for code in codes if not re.fullmatch(r"([a-z]{2}|und)([-_]\w+)*", code)]:
        raise ValueError(f"expected ISO 639-1 codes such as en or de, got {wrong[0]!r}")
    return tuple(re.split("[-_]", code)[0] for code in codes)


def _domains(names: tuple[str, ...]) -> tuple[str, ...]:
    from feedhunt.urls import clean_host

    hosts = [clean_host(name.lstrip("*.")) for name in names]
    if "" in hosts:
        raise ValueError(f"expected names such as example.org, got {names[hosts.index('')]!r}")
    return tuple(hosts)


def _http_url(text: str) -> str:
    from feedhunt.urls import clean_url

    if not clean_url(text):
        raise ValueError("expected an address that begins with http:// or https://")
    return text


def _server_url(url: str, schemes: tuple[str, ...], example: str) -> str:
    """No message quotes the URL, as a mistyped one shows its password in odd places."""
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in schemes:
        raise ValueError(f"expected an address such as {example}")
    authority = re.split("[/?#]", rest)[0]
    if rest.count("@") != min(authority.count("@"), 1) or re.search(r"%(?![0-9a-fA-F]{2})", rest):
        raise ValueError("write @ / ? # and % in a user name or password as %40 %2F %3F %23 and %25")
    return f"{scheme.lower()}://{rest}"


def _database_url(text: str) -> str:
    # SQLAlchemy's spelling, which names a driver, is common enough to take.
    url = re.sub(r"^(\w+)\+\w+://", r"\1://", text)
    return _server_url(url, ("postgresql", "postgres"), "postgresql://user:password@host/feedhunt")


def _search_urls(text: str) -> str:
    example = "https://user:password@host:9200"
    urls = [_server_url(url, ("http", "https"), example) for url in re.split(r"[,\s]+(?=\w+://)", text.strip(", "))]
    for url in map(_http_url, urls):
        if urlsplit(url).query or not re.fullmatch(r"(/[a-z0-9][a-z0-9_-]{0,99})?/?", urlsplit(url).path):
            raise ValueError("after the port comes only the index's name, in lower case, as in /feedhunt")
    return ",".join(url.replace(",", "%2C") for url in urls)


def _query(text: str) -> str:
    from index import check_query

    check_query(text)
    return text


TYPES = get_type_hints(Settings)
CONVERTERS: dict[object, Callable[[object], Any]] = {
    Path: _path,
    str: _text,
    bool: _truth,
    int: _whole,
    float: _number,
    float | None: _number,
    tuple[str, ...]: _words,
    tuple[str, ...] | None: _words,
    Mapping[str, float]: _weights,
}
CHECKS: dict[str, Callable[[Any], Any]] = {
    "allow_networks": _networks,
    "languages": _languages,
    "domains": _domains,
    "subject": _query,
    "proxy": _http_url,
    "public_url": _http_url,
    "database_url": _database_url,
    "search_url": _search_urls,
}
