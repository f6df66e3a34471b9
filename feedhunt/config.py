"""Reads settings from flags, then the environment, then config.toml in the data directory."""

import difflib
import ipaddress
import math
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_type_hints
from urllib.parse import urlsplit

from feedhunt import files
from feedhunt.errors import UsageError
from feedhunt.settings import Settings

ENV_PREFIX = "FEEDHUNT_"
CONFIG_FILE = "config.toml"
SHARED = "the cluster"
FIELDS = {field.name: field for field in fields(Settings) if "meaning" in field.metadata}
SEVERAL_LINES = {"about"}
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def load_settings(**flags: object) -> Settings:
    settings = _from_flags_and_variables(flags)
    settings = with_saved(settings, read_file(settings.data / CONFIG_FILE), {})
    check_cluster(settings)
    return settings


def load_leniently(**flags: object) -> Settings:
    """The settings without config.toml's mistakes, so that `config set` can mend those."""
    settings = _from_flags_and_variables(flags)
    sound = {}
    for name, value in read_file(settings.data / CONFIG_FILE).items():
        with suppress(UsageError):
            sound[name] = convert(name, value)
    return with_saved(settings, sound, {})


def _from_flags_and_variables(flags: Mapping[str, object]) -> Settings:
    given: dict[str, tuple[object, str]] = {
        name.removeprefix(ENV_PREFIX).lower(): (value, name)
        for name, value in os.environ.items()
        if name.startswith(ENV_PREFIX) and value
    }
    given |= {name: (value, "flag") for name, value in flags.items() if value is not None}
    values = {name: convert(name, value, origin) for name, (value, origin) in given.items()}
    values["data"] = values.get("data") or default_data()
    return Settings(**values, origins={name: origin for name, (_, origin) in given.items()})


def with_saved(settings: Settings, in_file: Mapping[str, object], shared: Mapping[str, object]) -> Settings:
    """`settings` with these saved values in place of those that it was loaded with."""
    origins = {name: origin for name, origin in settings.origins.items() if overridden_by(settings, name)}
    values = {name: default_of(name) for name in settings.origins if name not in origins}
    for origin, saved in ((CONFIG_FILE, in_file), (SHARED, shared)):
        for name in [name for name in saved if name not in origins]:
            values[name], origins[name] = convert(name, saved[name], origin), origin
    return replace(settings, **values, origins=origins)


def overridden_by(settings: Settings, name: str) -> str:
    """The variable that keeps a saved value from counting, or "flag", or nothing."""
    origin = settings.origins.get(name, "")
    return "" if origin in (CONFIG_FILE, SHARED) else origin


def default_of(name: str) -> Any:
    return getattr(Settings(Path()), name)


def masked(name: str, value: object) -> object:
    """A setting's value with any password or token starred out."""
    from feedhunt.urls import redact

    if not isinstance(value, str):
        return value
    return redact(value) if FIELDS[name].repr else without_secrets(value)


def shown(name: str, value: object) -> str:
    return as_typed(masked(name, value))


def as_typed(value: object) -> str:
    """A value as one would type it in a variable or a form."""
    if isinstance(value, Mapping):
        value = tuple(f"{name}={weight}" for name, weight in value.items())
    if isinstance(value, tuple):
        return ",".join(value)
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def without_secrets(urls: str) -> str:
    """A server's URL, or several, with neither credentials nor parameters."""
    return re.sub(r"(?<=://)[^/]*@", "***@", urls.partition("?")[0])


def names_a_cluster(path: Path) -> bool:
    """Whether a config.toml does."""
    return not read_file(path).keys().isdisjoint(("database_url", "search_url"))


def check_cluster(settings: Settings) -> None:
    has_database, has_search = settings.database_url, settings.search_url
    if has_database and not has_search:
        raise UsageError("`database_url` needs `search_url` too: other machines cannot read an embedded index")
    if has_search and not has_database:
        raise UsageError("`search_url` needs `database_url` too: other machines cannot read an embedded store")
    if has_database and not (find_spec("psycopg") and find_spec("opensearchpy")):
        raise UsageError("a cluster needs its client libraries: run `pip install -e '.[cluster]'` in feedhunt's clone")


def default_data() -> Path:
    from platformdirs import user_data_path

    return user_data_path("feedhunt", appauthor=False)


def read_file(path: Path) -> dict[str, object]:
    if not path.is_file():
        return {}
    try:
        table = tomllib.loads(files.read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f'{path} is not valid TOML: {error}. A line reads: contact = "me@example.org"') from None
    values = {name_from(name): value for name, value in table.items()}
    if "data" in values:
        raise UsageError(f"{path} cannot set `data`; use --data or {ENV_PREFIX}DATA")
    return values


def name_from(spelling: str) -> str:
    return spelling.lower().replace("-", "_")


def check_name(name: str, origin: str = "") -> None:
    if name not in FIELDS:
        close = difflib.get_close_matches(name, FIELDS, 1)
        advice = f"did you mean `{close[0]}`?" if close else "`feedhunt config` lists them"
        raise UsageError(f"{origin}: " * bool(origin) + f"there is no setting `{name}`; {advice}")


def convert(name: str, value: object, origin: str = "") -> Any:
    """A setting's checked value, from text or from what TOML or a program gives."""
    check_name(name, origin)
    try:
        converted = (_paragraphs if name in SEVERAL_LINES else CONVERTERS[TYPES[name]])(value)
        if type(converted) in (int, float) and converted < FIELDS[name].metadata["least"]:
            raise ValueError(f"it must be at least {FIELDS[name].metadata['least']}")
        if name == "name" and not converted:  # Every page links home by it.
            return default_of(name)
        return CHECKS[name](converted) if converted and name in CHECKS else converted
    except ValueError as error:
        raise UsageError(f"{origin}: " * bool(origin) + f"bad value for `{name}`: {error}") from None


def _path(value: object) -> Path:
    return Path(str(value)).expanduser().absolute()


def _text(value: object) -> str:
    if not isinstance(value, str) or _CONTROLS.search(value.strip()):
        raise ValueError("expected one line of text")
    return value.strip()


def _paragraphs(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("expected text")
    return "\n".join(_CONTROLS.sub(" ", line).strip() for line in value.splitlines()).strip()


def _at_most(characters: int) -> Callable[[str], str]:
    def check(text: str) -> str:
        if len(text) > characters:
            raise ValueError(f"it may have {characters:,} characters at most")
        return text

    return check


def _origins(given: tuple[str, ...]) -> tuple[str, ...]:
    """Each as a browser spells it in the Origin header."""
    from feedhunt.urls import clean_url, origin_of

    for text in given:
        if not (url := clean_url(text)) or url != f"{origin_of(url)}/":
            raise ValueError(f"name each origin with no path or wildcard, such as https://example.org; got {text!r}")
    return tuple(origin_of(clean_url(text)) for text in given)


def _port(number: int) -> int:
    if number > 65535:
        raise ValueError("it must be at most 65535")
    return number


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
    "name": _at_most(80),
    "tagline": _at_most(200),
    "about": _at_most(10_000),
    "port": _port,
    "proxy": _http_url,
    "public_url": _http_url,
    "api_origins": _origins,
    "database_url": _database_url,
    "search_url": _search_urls,
}
