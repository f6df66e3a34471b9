"""The cluster's engine: an alias in OpenSearch, and the index that it points to."""

import re
import secrets
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from index.answers import Searchable
from index.model import Document, IndexDamaged, IndexUnavailable, Loader, Standing
from index.opensearch import schema
from index.opensearch.clauses import IS_POST
from index.opensearch.duplicates import have_duplicates
from index.opensearch.features import FeatureReader
from index.opensearch.lexicon import Lexicon
from index.opensearch.searching import Searching, View
from index.opensearch.server import Json, Server
from index.vocabulary import Vocabulary, portions

_PORTION_CHARACTERS = 3_000_000
_KEPT_VIEWS = 4


class OpenSearchIndex(Searchable):
    """An Engine that any number of machines may search while one writes.

    `fence` is called after documents have been read and before they are sent. It raises if the caller is no longer
    the writer, and else returns a number above all that it has returned before. That becomes the documents' version,
    so OpenSearch itself refuses what a frozen writer sends when it wakes.
    """

    def __init__(
        self,
        urls: Sequence[str],
        *,
        shards: int = 1,
        replicas: int = 1,
        ca_bundle: str = "",
        fence: Callable[[], int] = time.time_ns,
    ) -> None:
        self._server = Server(urls, ca_bundle)
        self._name, self._definition, self._fence = self._server.name, schema.definition(shards, replicas), fence
        self._lexicon, self._reader, self._vocabulary = Lexicon(self._server), FeatureReader(), Vocabulary()
        self._views: list[View] = []

    def stamp(self) -> str | None:
        try:
            found = self._server.ask("POST", f"/{self._name}/_mget", {"ids": [schema.STAMP_ID]})["docs"][0]
        except IndexDamaged:
            return None
        if (error := found.get("error")) and error["type"] != "index_not_found_exception":
            raise IndexUnavailable(f"{self._server.label}: {error.get('reason')}")
        source = found.get("_source", {})
        return source.get("stamp") if source.get("format") == schema.FORMAT else None

    def home(self) -> str:
        """Tells this index from one of another name, or in another OpenSearch, whatever address that goes by."""
        about = self._server.ask("GET", "/")
        if not isinstance(about, dict) or about.get("version", {}).get("distribution") != "opensearch":
            raise IndexUnavailable(f"{self._server.label}: what answers there is not OpenSearch")
        return f"{about['cluster_uuid']}/{self._name}"

    def apply(self, documents: Sequence[Document], deleted: Collection[int], stamp: str) -> None:
        """Searches may see part of it sooner. The stamp comes last, so it vouches for the whole."""
        if deleted:
            version = self._fence()
            self._server.write(self._name, ({"delete": _addressed(key, version)} for key in deleted))
        self._write(self._name, documents, stamp)

    def rebuild(self, batches: Iterable[Sequence[Document]], stamp: str) -> None:
        self._drop(self._own_indexes(in_use=False))
        new = f"{self._name}-{secrets.token_hex(6)}"
        # Written through an alias, as a write to an index that has been dropped would make it anew.
        draft = f"{new}-draft"
        self._server.ask("PUT", f"/{new}", self._definition | {"aliases": {draft: {}}})
        try:
            self._write(draft, chain.from_iterable(batches), stamp)
            retired = [{"remove_index": {"index": old}} for old in self._own_indexes(in_use=True)]
            swap = [{"remove": {"index": new, "alias": draft}}, {"add": {"index": new, "alias": self._name}}]
            self._fence()
        except BaseException:
            with suppress(IndexUnavailable):
                self._drop([new])
            raise
        self._server.ask("POST", "/_aliases", {"actions": swap + retired})
        self._lexicon.forget()

    def erase(self) -> None:
        self._drop(self._own_indexes(in_use=True) + self._own_indexes(in_use=False))

    def count(self) -> int:
        answer = self._server.search({"query": IS_POST, "size": 0, "track_total_hits": True})
        return int(answer["hits"]["total"]["value"])

    def ids(self) -> list[int]:
        asked: Json = {"query": IS_POST, "size": schema.WINDOW, "sort": {"id": "asc"}, "stored_fields": "_none_"}
        found: list[int] = []
        while hits := self._server.search(asked)["hits"]["hits"]:
            found += (hit["sort"][0] for hit in hits)
            asked["search_after"] = found[-1:]
        return found

    def size(self) -> int:
        """Bytes on disk, replicas included."""
        totals = self._server.ask("GET", f"/{self._name}/_stats/store")["_all"]["total"]
        return int(totals.get("store", {}).get("size_in_bytes", 0))

    def close(self) -> None:
        self._server.close()

    def searcher(self, standing: Standing, load: Loader) -> Searching:
        view = next((view for view in self._views if view.standing is standing), None) or View.of(standing)
        self._views = [view, *(other for other in self._views if other is not view)][:_KEPT_VIEWS]
        return Searching(self._server, self._lexicon, self._reader, view, load)

    def _write(self, alias: str, documents: Iterable[Document], stamp: str) -> None:
        for portion in portions(documents, _PORTION_CHARACTERS):
            self._server.write(alias, self._lines(alias, list({each.id: each for each in portion}.values())))
        marked = {"stamp": stamp, "format": schema.FORMAT}
        self._server.write(alias, [{"index": _addressed(schema.STAMP_ID, self._fence())}, marked])

    def _lines(self, alias: str, documents: Sequence[Document]) -> Iterator[Json]:
        analysed = self._vocabulary.analyse(documents)
        records = schema.copy_records(documents, analysed)
        marks, version = have_duplicates(self._server, alias, records), self._fence()
        for source, is_duplicated in zip(schema.sources(documents, analysed, records), marks, strict=True):
            yield {"index": _addressed(source["id"], version)}
            yield source | {"duplicated": is_duplicated}

    def _own_indexes(self, *, in_use: bool) -> list[str]:
        """Those that a rebuild has made. Any other that has our name is somebody else's, and is never touched."""
        found = self._server.ask("GET", f"/{self._name}*/_alias")
        own = {name: about for name, about in found.items() if re.fullmatch(rf"{self._name}-[0-9a-f]{{12}}", name)}
        if any(name not in own and self._name in (name, *about["aliases"]) for name, about in found.items()):
            raise IndexUnavailable(
                f"{self._server.label} has an index `{self._name}` that feedhunt did not make; "
                "end the URL with another name, such as /blogs"
            )
        return [name for name, about in own.items() if (self._name in about["aliases"]) == in_use]

    def _drop(self, names: Iterable[str]) -> None:
        for name in names:
            self._server.ask("DELETE", f"/{name}", ignore_unavailable="true")


def _addressed(key: int | str, version: int) -> Json:
    return {"_id": str(key), "version": version, "version_type": "external_gte"}
