"""What a subject is, and what is decided by it."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct, json

from feedhunt.store.records import digest_of


class Relevance(IntEnum):
    NONE = 0
    MENTION = 1
    ABOUT = 2


class Subject(Struct, frozen=True):
    """A query is matched as it stands. A sentence, or the operator's sources, are turned into weighted words."""

    text: str
    kind: Literal["query", "sentence", "sources"] = "query"
    weights: tuple[tuple[str, float], ...] = ()
    """The heaviest first. A post whose words weigh 1 in all is about the subject."""
    fitted_on: int = 0
    """How many posts had been stored when the words were weighed."""
    sources: int = 0
    """A hash of the sources that the words came from."""

    @property
    def words(self) -> list[str]:
        return [word for word, _ in self.weights]

    @property
    def key(self) -> int:
        """The same for two subjects that grade every post alike."""
        return digest_of(json.encode((self.text, self.weights)))
