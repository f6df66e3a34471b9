"""Answers workers' calls in this process, as starting two processes would take most of a small crawl's time."""

import pickle
import threading
from collections import defaultdict

from feedhunt.crawl import indexer
from feedhunt.crawl.worker_main import answer


class LocalWorkers:
    def __init__(self):
        self._locks = defaultdict(threading.Lock)

    def call(self, function, *args, **options):
        """Stands in for `Workers.call`."""
        with self._locks[function.__module__ == indexer.__name__]:
            error, result = pickle.loads(answer(pickle.dumps((function, args, options))))
        if error:
            raise error
        return result

    def close(self):
        with self._locks[True]:
            while indexer._open:
                _, index = indexer._open.popitem()
                index.close()
                index._store.close()
