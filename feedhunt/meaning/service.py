"""Downloading the model, updating the vectors, telling how far that is, and searching them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from feedhunt.meaning import models
from feedhunt.meaning.models import Model
from feedhunt.settings import Settings
from feedhunt.store import documents, feeds, meta, pgvector, posts, vectors
from feedhunt.store.database import Store
from feedhunt.store.vectors import StoredModel

if TYPE_CHECKING:
    from feedhunt.meaning.searcher import VectorIndex, VectorSearcher
    from feedhunt.meaning.updater import Judge


@dataclass(frozen=True)
class MeaningStatus:
    model: str
    searchable: bool  # whether searches use meaning now
    problem: str  # what keeps vectors from being made or searched
    posts: int
    embedded: int  # those of the posts whose vectors are up to date
    replacing: str  # an earlier model, whose vectors are searched until all are replaced

    @property
    def in_words(self) -> str:
        progress = f"{self.embedded:,} of {self.posts:,} posts have their vectors"
        if self.replacing:
            progress += f", which will replace those of {self.replacing}"
        if self.problem:
            return f"{progress}; {self.problem}" if self.searchable else f"not in use: {self.problem}"
        return progress


class Meaning:
    """Search by meaning. Nothing here loads the model or its libraries until a text has to be embedded."""

    def __init__(self, settings: Settings, store: Store, judge: "Judge | None" = None) -> None:
        self._settings, self._store, self._judge = settings, store, judge
        self._index: VectorIndex | None = None

    def download(self, announce: Callable[[str], None] = lambda notice: None) -> Model:
        """Fetch the model into the user's cache, unless it is there. `announce` is told the size first."""
        return models.download(self._settings.meaning_model, announce)

    def update(self, on_progress: Callable[[int], None] = lambda posts: None) -> None:
        """Bring every searchable post's vector up to date, and the verdicts that depend on them, on all cores."""
        from feedhunt.meaning.updater import Updater

        model = models.prepare(self._settings.meaning_model, may_download=self._settings.meaning_download)
        updater = Updater(self._settings, self._store, model, models.cores(), self._judge)
        while updater.judge_some():
            pass
        # What is left at the end was leased by a process that may have been killed.
        while done := updater.embed_some() or updater.embed_some(even_leased=True):
            on_progress(done)

    def status(self) -> MeaningStatus:
        name = self._settings.meaning_model
        with self._store.read() as connection:
            stored, total = vectors.models(connection), posts.count_searchable(connection)
            model = None if models.unavailable(name) else models.find(name)
            is_chosen = bool(stored) and (not model or stored[-1].fingerprint == model.fingerprint)
            waiting = vectors.count_waiting(connection) if is_chosen else total
            older = stored[:-1] if is_chosen else stored
            return MeaningStatus(
                model=name,
                searchable=self._choose(connection) is not None,
                problem=self._problem(connection, model, waiting),
                posts=total,
                embedded=max(total - waiting, 0),
                replacing=older[0].name if older else "",
            )

    def blogs_like(self, blog: int, *, limit: int = 6, public: bool = False) -> dict[int, str]:
        """The titles of the blogs whose posts are most like this one's, by their ids. Suspect ones are left out."""
        with self._store.read() as connection:
            if not (searcher := self.searcher(connection)):
                return {}
            hidden = documents.hidden_blogs(connection, with_private=public) | vectors.suspect_blogs(connection)
            found = searcher.blogs_like(blog, limit, hidden)
            known = feeds.get_many(connection, found)
        return {key: known[key].title or known[key].host for key in found if key in known}

    def searcher(self, connection: Connection) -> "VectorSearcher | None":
        """For one search. None if there are no vectors, or this machine cannot search them."""
        if not (chosen := self._choose(connection)):
            return None
        from feedhunt.meaning.searcher import VectorIndex, VectorSearcher

        stored, model = chosen
        index = self._index
        if not index or (index.stored.id, index.stored.fingerprint) != (stored.id, stored.fingerprint):
            index = self._index = VectorIndex(stored, model, self._settings.is_cluster)
        return VectorSearcher(index, connection)

    def _choose(self, connection: Connection) -> tuple[StoredModel, Model] | None:
        """The oldest of the store's models that this machine has, as its vectors are the most complete."""
        known = vectors.models(connection)
        if not known or models.unavailable(self._settings.meaning_model):
            return None
        for stored in known:
            for model in map(models.find, (self._settings.meaning_model, stored.name)):
                is_here = model is not None and model.fingerprint == stored.fingerprint
                if model and is_here and (not self._settings.is_cluster or pgvector.has_index(connection, stored)):
                    return stored, model
        return None

    def _problem(self, connection: Connection, model: Model | None, waiting: int) -> str:
        name = self._settings.meaning_model
        if problem := models.unavailable(name) or (self._settings.is_cluster and pgvector.problem(connection)):
            return problem
        # The service's note is out of date once a command has done the work.
        note = meta.read(connection, vectors.NOTE)
        return (note if waiting else "") if model else note or models.absence(name)
