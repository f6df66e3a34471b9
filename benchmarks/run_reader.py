"""Drives the peer `reader`, in its own environment: run_reader.py DATABASE update|count|search, with lines on stdin."""

import sys
import time

from reader import make_reader

reader, verb, lines = make_reader(sys.argv[1]), sys.argv[2], sys.stdin.read().splitlines()
if verb == "update":
    for url in lines:
        reader.add_feed(url)
    reader.update_feeds(workers=8, scheduled=False)
    reader.update_search()
elif verb == "count":
    print(reader.get_entry_counts().total)
else:
    started = time.perf_counter()
    for query in lines:
        list(reader.search_entries(query, limit=10))
        reader.search_entry_counts(query)
    print((time.perf_counter() - started) / len(lines))
