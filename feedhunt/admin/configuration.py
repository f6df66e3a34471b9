"""Changes saved settings, and tells a running service when they have changed.

They are saved in config.toml. A cluster keeps those that are not about one machine in its store, for all to read.
"""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace

from feedhunt import config
from feedhunt.config import CONFIG_FILE, FIELDS
from feedhunt.errors import FeedhuntError, UsageError
from feedhunt.settings import Settings
from feedhunt.store import shared_settings
from feedhunt.store.database import Store
from feedhunt.store.opening import open_store

NEEDS_RESTART = frozenset({"port", "database_url", "search_url", "search_shards", "search_replicas"})
PER_MACHINE = NEEDS_RESTART | {
    "host", "proxy", "allow_networks", "ca_bundle", "connections", "bandwidth", "workers", "rate_limit",
    "disk_reserve", "meaning_model", "meaning_download",
}  # fmt: skip
STORE_SECONDS = 2.0  # between two looks at a cluster's shared settings

_last_shared = 0.0  # when this process last saved one, which its own next page must show


@dataclass(frozen=True)
class Change:
    name: str
    value: str  # as it is shown, with no secret; empty for none
    saved_in: str
    overridden_by: str  # the flag or variable that still decides it, if any
    needs_restart: bool

    @property
    def caveat(self) -> str:
        """Why it does not take effect at once, if it does not."""
        if self.overridden_by:
            overrider = "A flag" if self.overridden_by == "flag" else self.overridden_by
            return f"{overrider} overrides `{self.name}`, so the change has no effect while that is given."
        return f"A running service must be restarted to take up `{self.name}`." if self.needs_restart else ""


def change(settings: Settings, values: Mapping[str, object], store: Store | None = None) -> list[Change]:
    """Check and save settings, all or none. A value is typed or as one would type it; None restores the default."""
    global _last_shared
    from feedhunt.admin import config_file

    path = settings.data / CONFIG_FILE
    in_file = config.read_file(path)
    checked = {config.name_from(name): value for name, value in values.items()}
    if "data" in checked:
        raise UsageError(f"`data` cannot be saved; use --data or {config.ENV_PREFIX}DATA")
    for name, value in checked.items():
        if value is not None:
            checked[name] = config.convert(name, value)
        elif name not in in_file:  # A misspelt line can be deleted.
            config.check_name(name)
    _check_together(settings, checked)
    shared = {name: checked[name] for name in checked if settings.is_cluster and name in FIELDS.keys() - PER_MACHINE}
    # A line in this machine's file would hide the shared value.
    local = {name: None if name in shared else value for name, value in checked.items()}
    if local := {name: value for name, value in local.items() if value is not None or name in in_file}:
        config_file.write(path, local)
    if shared:
        with nullcontext(store) if store else closing(open_store(settings)) as opened, opened.write() as connection:
            shared_settings.write(connection, shared)
        _last_shared = time.monotonic()
    return [
        Change(
            name,
            config.shown(name, config.default_of(name) if value is None else value) if name in FIELDS else "",
            "the cluster's database" if name in shared else str(path),
            config.overridden_by(settings, name),
            name in NEEDS_RESTART,
        )
        for name, value in checked.items()
    ]


def _check_together(settings: Settings, values: Mapping[str, object]) -> None:
    """Refuse what would keep the service from starting, though each value is well formed."""
    changes = {name: config.default_of(name) if v is None else v for name, v in values.items() if name in FIELDS}
    after = replace(settings, **changes)  # type: ignore[arg-type]
    if changes.keys() & {"database_url", "search_url"}:
        config.check_cluster(after)
    if any(name.startswith("spam_") for name in changes):
        from feedhunt.crawl.judging import policy_of

        policy_of(after)
    if changes.get("ca_bundle"):
        from feedhunt.fetch.tls import context_for

        context_for(after.ca_bundle)


def current(settings: Settings, store: Store) -> Settings:
    """`settings` with what is saved now. Flags and variables still come first."""
    return config.with_saved(settings, config.read_file(settings.data / CONFIG_FILE), _shared(settings, store))


def move_shared_to_file(settings: Settings) -> None:
    """For a cluster's store that is now embedded, where only config.toml counts."""
    from feedhunt.admin import config_file

    with closing(open_store(settings)) as store, store.write() as connection:
        if shared := shared_settings.read(connection):
            config_file.write(settings.data / CONFIG_FILE, {name: shared[name] for name in shared if name in FIELDS})
            shared_settings.write(connection, dict.fromkeys(shared))


def _shared(settings: Settings, store: Store) -> dict[str, object]:
    if not settings.is_cluster:
        return {}
    with store.read() as connection:
        return {name: value for name, value in shared_settings.read(connection).items() if name in FIELDS}


def differing(one: Settings, other: Settings, names: Iterable[str] = FIELDS) -> set[str]:
    return {name for name in names if getattr(one, name) != getattr(other, name)}


class Watcher:
    """Follows the saved settings for a running process."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings, self._store = settings, store
        self.trouble = ""  # why the saved settings are not in use, if they are not
        self._seen = self._state()
        self._next_look = 0.0

    def has_news(self) -> bool:
        """Whether the file has changed, or this process has saved something. Cheap enough for every request."""
        return self._seen != self._state()

    def follow(self, use: Callable[[Settings], None]) -> None:
        """Call `use` if a setting has changed that needs no restart. A mistake in the saved ones changes nothing."""
        state = self._state()
        if state == self._seen and not (self.settings.is_cluster and time.monotonic() >= self._next_look):
            return
        try:
            saved = current(self.settings, self._store)
            live = replace(saved, **{name: getattr(self.settings, name) for name in NEEDS_RESTART})
            _check_together(live, {name: getattr(live, name) for name in differing(live, self.settings)})
            if live != self.settings:
                use(live)
            self.settings, self.trouble = live, ""
        except FeedhuntError as error:
            self.trouble = str(error)
        finally:
            self._seen, self._next_look = state, time.monotonic() + STORE_SECONDS

    def _state(self) -> tuple[object, ...]:
        try:
            file = (self.settings.data / CONFIG_FILE).stat()
        except OSError:
            return (_last_shared,)
        return _last_shared, file.st_ino, file.st_mtime_ns, file.st_size
