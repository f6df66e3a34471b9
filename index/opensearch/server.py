"""Asking OpenSearch, through whichever of its nodes answers."""

import json
import ssl
import time
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias
from urllib.parse import unquote, urlsplit

from opensearchpy import OpenSearch, OpenSearchException, TransportError

from index.model import IndexDamaged, IndexUnavailable

Json: TypeAlias = dict[str, Any]

DEFAULT_NAME = "feedhunt"
_SECONDS = 60
# While a lost node's shards pass to others, some requests fail and the next succeed.
_PAUSES = (0.1, 0.5, 2.0)
_PASSING = (429, 500, 502, 503, 504)
_SEARCH = {"allow_partial_search_results": "false"}


class Server:
    """The first of `urls` to have credentials gives them to all, and the first to have a path names the index."""

    def __init__(self, urls: Sequence[str], ca_bundle: str = "") -> None:
        nodes = [urlsplit(url) for url in urls]
        self.name = next((name for node in nodes if (name := node.path.strip("/"))), DEFAULT_NAME)
        self.label = f"OpenSearch at {nodes[0].netloc.rpartition('@')[2]}"
        logins = ((unquote(node.username), unquote(node.password or "")) for node in nodes if node.username)
        hosts = [
            {"host": node.hostname, "port": node.port or (443 if node.scheme == "https" else 9200)}
            | ({"use_ssl": True, "ssl_context": _trusting(ca_bundle)} if node.scheme == "https" else {})
            for node in nodes
        ]
        self._client = OpenSearch(
            hosts,
            http_auth=next(logins, None),
            timeout=_SECONDS,
            max_retries=len(nodes) - 1,
            retry_on_timeout=True,
            pool_maxsize=10,
        )

    def ask(self, method: str, path: str, body: Json | bytes | None = None, **params: Any) -> Any:
        """A missing index raises IndexDamaged; any other failure, IndexUnavailable."""
        headers = {"content-type": "application/x-ndjson"} if isinstance(body, bytes) else None
        pauses = iter(_PAUSES)
        while True:
            try:
                return self._client.transport.perform_request(method, path, dict(params), body, headers=headers)
            except TransportError as error:
                if error.error == "index_not_found_exception":
                    raise self.missing() from None
                is_passing = error.status_code in _PASSING or not isinstance(error.status_code, int)
                if not is_passing or (pause := next(pauses, None)) is None:
                    raise IndexUnavailable(f"{self.label}: {_cause(error)}") from None
                time.sleep(pause)
            except OpenSearchException:
                raise IndexUnavailable(f"{self.label}: what answers there is not OpenSearch") from None

    def search(self, body: Json, index: str = "", **params: Any) -> Json:
        """From every shard, or not at all."""
        answer: Json = self.ask("POST", f"/{index or self.name}/_search", body, **_SEARCH, **params)
        return answer

    def search_many(self, bodies: Sequence[Json]) -> list[Json]:
        lines = lines_of(line for body in bodies for line in ({"allow_partial_search_results": False}, body))
        answers = self.ask("POST", f"/{self.name}/_msearch", lines)["responses"]
        return [
            self.search(body) if "error" in answer else answer for body, answer in zip(bodies, answers, strict=True)
        ]

    def write(self, alias: str, lines: Iterable[Json]) -> None:
        """One bulk request, searchable when it returns. It must be safe to repeat."""
        body, pauses = lines_of(lines), iter(_PAUSES)
        options = {"refresh": "true", "require_alias": "true", "filter_path": "items.*.error,items.*.status"}
        while True:
            items = self.ask("POST", f"/{alias}/_bulk", body, **options)["items"]
            failed = next((outcome for item in items for outcome in item.values() if "error" in outcome), None)
            if not failed:
                return
            if failed["error"]["type"] == "index_not_found_exception":
                raise self.missing()
            if failed["status"] not in _PASSING or (pause := next(pauses, None)) is None:
                raise IndexUnavailable(f"{self.label}: {failed['error'].get('reason')}")
            time.sleep(pause)

    def missing(self) -> IndexDamaged:
        return IndexDamaged(f"{self.label} has no index `{self.name}`")

    def close(self) -> None:
        self._client.close()


def lines_of(objects: Iterable[Json]) -> bytes:
    return "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in objects).encode(errors="replace")


def _trusting(ca_bundle: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        if ca_bundle:
            context.load_verify_locations(ca_bundle)
    except OSError as error:
        raise IndexUnavailable(f"cannot read the certificates in {ca_bundle}: {error.strerror}") from None
    return context


def _cause(error: TransportError) -> str:
    if error.status_code in (401, 403):
        return "it refuses the user name and password" if error.status_code == 401 else "this user lacks a permission"
    if not isinstance(error.status_code, int):
        return f"no answer: {str(error.error).rpartition('>: ')[2]}"
    detail = error.info.get("error") if isinstance(error.info, dict) else None
    if not isinstance(detail, dict):
        return f"HTTP {error.status_code}"
    return str((detail.get("root_cause") or [detail])[0].get("reason"))
