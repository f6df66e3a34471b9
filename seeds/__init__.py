"""The bundled packs of sources."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

STARTER = "starter"


@dataclass(frozen=True)
class Pack:
    about: str
    sources: Sequence[str]
    aggregators: Sequence[str] = ()


def packs() -> dict[str, Pack]:
    table = tomllib.loads(files(__name__).joinpath("packs.toml").read_text("utf-8"))
    return {name: Pack(**pack) for name, pack in table.items()}
