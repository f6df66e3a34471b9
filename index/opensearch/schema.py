"""The index's fields, and what a document puts in them.

Words, stems and labels are the embedded engine's keys, one a line, so both engines match the same documents.
No text is kept: the store has it.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from index import ranking
from index.arrays import Array, starts_of
from index.copies import fingerprints
from index.labels import labels_of
from index.model import UNDATED, Document
from index.opensearch.server import Json
from index.stemming import STEMMER_VERSION
from index.vocabulary import Analysed, key_of

FORMAT = f"8, stemmers {STEMMER_VERSION}"
STAMP_ID = "stamp"
"""The id of the document that holds the stamp and format, which is not a post."""
WINDOW = 10_000
"""The most hits that OpenSearch returns at once."""
SAMPLED_LEADS = 1500

_RECORD = np.dtype(
    [(name, "<i8") for name in ("id", "blog", "seen")]
    + [("own_site", "?"), ("is_page", "?"), ("fingerprints", "<i8", 4)]
)
# BM25 without its idf. Lucene's own would work out a stem's idf within one language, and so favour small ones.
_SATURATION = f"""
    double mean = Math.max((double) field.sumTotalTermFreq / field.docCount, 1);
    return query.boost * doc.freq / (doc.freq + {ranking.K1} * (1 - {ranking.B} + {ranking.B} * doc.length / mean));
"""


def definition(shards: int, replicas: int) -> Json:
    text = {"type": "text", "analyzer": "lines", "similarity": "saturation"}
    packed = {"type": "binary", "doc_values": True}
    return {
        "settings": {
            "number_of_shards": shards,
            "auto_expand_replicas": f"0-{replicas}",
            "gc_deletes": "1h",  # how long a deleted post's version can turn away a stale writer
            "analysis": {
                "tokenizer": {"lines": {"type": "char_group", "tokenize_on_chars": ["\\n"]}},
                "analyzer": {"lines": {"tokenizer": "lines"}},
            },
            "similarity": {"saturation": {"type": "scripted", "script": {"source": _SATURATION}}},
        },
        "mappings": {
            "dynamic": "strict",
            "_source": {"includes": ["stamp", "format"]},
            "properties": {
                "words": text,
                "stems": text | {"index_options": "freqs"},
                "title_words": text | {"norms": False},
                "title_stems": text | {"index_options": "docs", "norms": False},
                "labels": {"type": "keyword", "doc_values": False},
                **{name: {"type": "keyword"} for name in ("language", "month", "stamp", "format")},
                **{name: {"type": "long"} for name in ("id", "blog", "published", "seen", "date", "fingerprints")},
                **{name: {"type": "boolean"} for name in ("duplicated", "sampled")},
                "copy_record": packed,
                "lead": packed,
            },
        },
    }


def term(key: bytes) -> str:
    return key.decode(errors="replace")


def copy_records(documents: Sequence[Document], analysed: Analysed) -> Array:
    """What `Duplicates` needs to know, as a record for each document."""
    hashes = fingerprints(documents, analysed).view(np.int64)
    rows = [(it.id, it.blog, it.seen, it.own_site, it.is_page, row) for it, row in zip(documents, hashes, strict=True)]
    return np.array(rows, _RECORD)


def sources(documents: Sequence[Document], analysed: Analysed, records: Array) -> Iterator[Json]:
    words, stems = (analysed.entries[name].astype(object) for name in ("word", "stem"))
    spans = pairwise(starts_of(analysed.lengths).tolist())
    cuts = analysed.extra_fields.searchsorted(np.arange(1, 2 * len(documents)))
    extras = iter(np.split(analysed.extra_stems["stem"].astype(object)[analysed.extras], cuts))
    for document, (start, end), title_length, record, lead in zip(
        documents, spans, analysed.title_lengths, records, ranking.leads_of(analysed), strict=True
    ):
        tokens, published = analysed.tokens[start:end], document.published
        title, title_extras, text_extras = _lines(words[tokens[:title_length]]), next(extras), next(extras)
        is_sampled = document.id < SAMPLED_LEADS or document.id % 100 == 0
        yield {
            "words": [title, _lines(words[tokens[title_length:]])],
            "stems": _lines([*stems[tokens], *title_extras, *text_extras]),
            "title_words": title,
            "title_stems": _lines([*stems[tokens[:title_length]], *title_extras]),
            "labels": [term(key_of(label)) for label in labels_of(document)],
            "language": document.language,
            "month": None if published is None else str(np.datetime64(published, "s").astype("datetime64[M]")),
            "id": document.id,
            "blog": document.blog,
            "published": UNDATED if published is None else published,
            "seen": document.seen,
            "date": document.date,
            "fingerprints": list(filter(None, record["fingerprints"].tolist())),
            "copy_record": b64encode(record.tobytes()).decode(),
            **({"sampled": True, "lead": b64encode(lead.tobytes()).decode()} if is_sampled else {}),
        }


def copy_records_in(hits: Iterable[Json]) -> Array:
    return np.frombuffer(_unpacked(hits, "copy_record"), _RECORD)


def leads_in(hits: Iterable[Json]) -> Array:
    return np.frombuffer(_unpacked(hits, "lead"), np.uint16).reshape(-1, ranking.LEAD)


def _unpacked(hits: Iterable[Json], field: str) -> bytes:
    return b"".join(b64decode(hit["fields"][field][0] + "==") for hit in hits)  # it may leave out the padding


def _lines(keys: Iterable[bytes]) -> str:
    return term(b"\n".join(keys))
