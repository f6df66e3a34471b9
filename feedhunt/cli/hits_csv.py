"""Search results as CSV that is safe to open in a spreadsheet."""

import csv
import sys
from typing import TYPE_CHECKING

from feedhunt.plain import for_spreadsheet
from feedhunt.times import iso

if TYPE_CHECKING:
    from feedhunt.search.results import Answer

COLUMNS = (
    "title", "url", "blog", "published", "language", "author", "tags", "snippet", "score", "match", "linked_by",
    "feed", "id", "query",
)  # fmt: skip


class HitsCsv:
    """Prints the headings once, however many answers follow."""

    def __init__(self) -> None:
        self._writer = csv.writer(sys.stdout, lineterminator="\n")
        self._rows = [list[object](COLUMNS)]

    def print(self, answer: "Answer") -> None:
        for hit in answer.hits:
            cells = vars(hit) | {"published": iso(hit.published), "tags": ", ".join(hit.tags), "query": answer.query}
            self._rows.append([for_spreadsheet(cells[name]) for name in COLUMNS])
        self._writer.writerows(self._rows)
        self._rows.clear()
        sys.stdout.flush()
