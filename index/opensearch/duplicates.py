"""Finds the copies among a query's matches.

A document is marked as it is written if another already shares a fingerprint with it. So of any two duplicates at least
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

_RECORDS_ONLY = {
    "size": schema.WINDOW,
    "track_total_hits": False,
    "stored_fields": "_none_",
    "docvalue_fields": ["copy_record"],
}


def have_duplicates(server: Server, alias: str, records: Array) -> list[bool]:
    """For documents about to be written: which share a fingerprint with each other, or with one in the index."""
    hashes = Counter(_fingerprints(records))
    shared = {value for value, holders in hashes.items() if holders > 1}
    if hashes:
        others = all_of(among("fingerprints", hashes), but=[among("id", records["id"].tolist())])
        held = {"terms": {"field": "fingerprints", "include": list(map(str, hashes)), "size": len(hashes)}}
        answer = server.search({"size": 0, "query": others, "aggs": {"held": held}}, alias)
        shared.update(bucket["key"] for bucket in answer["aggregations"]["held"]["buckets"])
    return [not shared.isdisjoint(row) for row in records["fingerprints"].tolist()]


def copies_among(server: Server, matches: Json, sort: list[Json], suspect: Collection[int]) -> set[int]:
    """The matches whose original matches too. Of the marked matches, only the first WINDOW by `sort` are checked."""
    marked = schema.copy_records_in(
        _fetch(server, {"bool": {"must": matches, "filter": {"term": {"duplicated": True}}}}, sort)
    )
    if not len(marked):
        return set()
    # A duplicate that does not match can still credit a match as its source. Matches score 1, and the others 0.
    sharing = all_of(among("fingerprints", set(_fingerprints(marked))), but=[among("id", marked["id"].tolist())])
    scored = {"bool": {"filter": sharing, "should": {"constant_score": {"filter": matches}}}}
    others = _fetch(server, scored, [{"_score": "desc"}, {"id": "asc"}])
    records = np.concatenate((marked, schema.copy_records_in(others)))
    matched = np.array([True] * len(marked) + [hit["sort"][0] > 0 for hit in others])
    is_suspect = np.array([blog in suspect for blog in records["blog"].tolist()])
    duplicates = Duplicates(np.arange(len(records)), {name: records[name] for name in COLUMNS}, is_suspect)
    return set(records["id"][duplicates.copies(matched)].tolist())


def _fetch(server: Server, query: Json, sort: list[Json]) -> list[Json]:
    asked = {"query": query, "sort": sort, **_RECORDS_ONLY}
    return list(
        server.search(asked, filter_path="took,hits.hits.fields,hits.hits.sort").get("hits", {}).get("hits", [])
    )


def _fingerprints(records: Array) -> list[int]:
    return list(filter(None, records["fingerprints"].ravel().tolist()))
