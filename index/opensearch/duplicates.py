"""Finding the copies among a query's matches.

A document is marked as it is written if another already shares a fingerprint with it. So of any two twins at least
the later is marked, and the earlier never has to be written again.
"""

from collections import Counter
from collections.abc import Collection

import numpy as np

from index.arrays import Array
from index.copies import COLUMNS, Duplicates
from index.opensearch import schema
from index.opensearch.clauses import all_of, among
from index.opensearch.server import Json, Server

_IS_DUPLICATED = {"term": {"duplicated": True}}
_RECORDS_ONLY = {
    "size": schema.WINDOW,
    "track_total_hits": False,
    "stored_fields": "_none_",
    "docvalue_fields": ["copy_record"],
}


def have_duplicates(server: Server, alias: str, records: Array) -> list[bool]:
    """For documents about to be written: which share a fingerprint with each other, or with one in the index."""
    prints = Counter(_prints(records))
    shared = {mark for mark, holders in prints.items() if holders > 1}
    if prints:
        others = all_of(among("fingerprints", prints), but=[among("id", records["id"].tolist())])
        held = {"terms": {"field": "fingerprints", "include": list(map(str, prints)), "size": len(prints)}}
        answer = server.search({"size": 0, "query": others, "aggs": {"held": held}}, alias)
        shared.update(bucket["key"] for bucket in answer["aggregations"]["held"]["buckets"])
    return [not shared.isdisjoint(row) for row in records["fingerprints"].tolist()]


def copies_among(server: Server, matches: Json, sort: list[Json], suspect: Collection[int]) -> set[int]:
    """The matches that a better twin stands for. Past WINDOW marked ones, those that `sort` last are not looked at."""
    marked = _fetch(server, {"bool": {"must": matches, "filter": _IS_DUPLICATED}}, sort)
    if not len(marked):
        return set()
    earlier = all_of(matches, among("fingerprints", set(_prints(marked))), but=[_IS_DUPLICATED])
    records = np.concatenate((marked, _fetch(server, earlier, [{"id": "asc"}])))
    records = records[np.unique(records["id"], return_index=True)[1]]
    columns = {name: records[name] for name in COLUMNS} | {"fingerprints": records["fingerprints"].astype(np.uint64)}
    is_suspect = np.array([blog in suspect for blog in records["blog"].tolist()])
    copies = Duplicates(np.arange(len(records)), columns, is_suspect).copies(np.ones(len(records), bool))
    return set(records["id"][copies].tolist())


def _fetch(server: Server, query: Json, sort: list[Json]) -> Array:
    answer = server.search({"query": query, "sort": sort, **_RECORDS_ONLY}, filter_path="took,hits.hits.fields")
    return schema.copy_records_in(answer.get("hits", {}).get("hits", []))


def _prints(records: Array) -> list[int]:
    return list(filter(None, records["fingerprints"].ravel().tolist()))
