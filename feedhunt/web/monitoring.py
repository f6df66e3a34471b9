"""/healthz and Prometheus's /metrics. They hold counts only, and so are open."""

from collections.abc import Iterator

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.responses import Response

from feedhunt.app import Feedhunt
from feedhunt.web.call import Call
from feedhunt.web.routing import Routes

routes = Routes()


@routes.get("/healthz", budget="none")
def health(call: Call) -> dict[str, str]:
    """Fails with 503 unless both the store and the index answer."""
    call.app.posts.search("", limit=0, among=())
    return {"status": "ok"}


@routes.get("/metrics", cost=10)
def metrics(call: Call) -> Response:
    text = generate_latest(_State(call.app)) + generate_latest(call.site.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _State(Collector):
    def __init__(self, app: Feedhunt) -> None:
        self._app = app

    def collect(self) -> Iterator[GaugeMetricFamily]:
        status, alerts = self._app.status(), self._app.alerts.all()
        for name, meaning, value in (
            ("crawlers", "Crawlers at work.", status.crawlers),
            ("crawl_paused", "1 while low disk or a lost network pauses the crawl.", bool(status.paused_by)),
            ("sources", "Sources.", status.sources),
            ("posts", "Searchable posts.", status.posts),
            ("rejected_posts", "Posts rejected as spam.", status.rejected_posts),
            ("unindexed_posts", "Changes that the index has yet to take.", status.unindexed),
            ("suspect_blogs", "Suspect blogs that await review.", status.suspect_blogs),
            ("due_urls", "URLs that are due now.", status.due),
            ("frontier_urls", "Discovered URLs that wait their turn.", status.frontier),
            ("failing_urls", "Sources and feeds whose last fetch failed.", status.failing),
            ("waiting_alerts", "Matches that alerts have yet to deliver.", sum(one.waiting for one in alerts)),
            ("failing_alerts", "Alerts that are refused, or have failed for an hour.", len(status.failing_alerts)),
            ("disk_bytes", "Size of the data directory.", status.disk_bytes),
            ("disk_free_bytes", "Free space beside it.", status.free_bytes),
        ):
            yield GaugeMetricFamily(f"feedhunt_{name}", meaning, value)
        for name, meaning, label, counts in (
            ("feeds", "Feeds, by status.", "status", status.feeds),
            ("events_today", "What the crawl has done since midnight UTC.", "event", status.today),
        ):
            family = GaugeMetricFamily(f"feedhunt_{name}", meaning, labels=[label])
            for key, count in counts.items():
                family.add_metric([key], count)
            yield family
