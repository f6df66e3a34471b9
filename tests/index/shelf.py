"""An index together with the documents in it, as an application would keep them."""

from contextlib import closing, contextmanager

from index import Document, Request, Standing, WhooshIndex
from tests.support.cluster import index_url

NOW = 1_700_000_000
DAY = 86_400


def post(id, text="", title="", **facts):
    blog = facts.pop("blog", id)
    facts = {"url": f"https://blog{blog}.example/{id}", "language": "en"} | facts
    return Document(id=id, blog=blog, title=title, text=text, **facts)


@contextmanager
def empty_shelf(request, kind):
    """`request` is a fixture's, and `kind` one of BOTH."""
    if kind == "embedded":
        yield Shelf(request.getfixturevalue("tmp_path_factory").mktemp("shelf") / "index")
        return
    from index.opensearch.engine import OpenSearchIndex

    with index_url(request.getfixturevalue("opensearch")) as url, closing(OpenSearchIndex([url], shards=2)) as engine:
        engine.rebuild([], "empty")
        yield Shelf(None, engine)


class Shelf:
    def __init__(self, path, engine=None):
        self.path = path
        self.index = engine or WhooshIndex(path)
        self.documents = {}

    def add(self, *documents, deleted=()):
        self.index.apply(documents, deleted, "stamp")
        self.documents = {id: document for id, document in self.documents.items() if id not in deleted}
        self.documents.update((document.id, document) for document in documents)

    def load(self, ids):
        return {id: self.documents[id] for id in ids if id in self.documents}

    def search(self, query, standing=None, **options):
        return self.index.search(Request(query, **{"now": NOW} | options), self.load, standing or Standing())

    def ranked(self, query, standing=None, **options):
        return [hit.id for hit in self.search(query, standing, **options).hits]

    def found(self, query, standing=None, **options):
        return set(self.ranked(query, standing, limit=1000, **options))
