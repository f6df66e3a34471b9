"""The pages of stories and of trends."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal

from starlette.responses import Response

from feedhunt.errors import UsageError
from feedhunt.stories.trends import EARLIER_PERIODS
from feedhunt.times import DAY, day_of
from feedhunt.web.call import Call
from feedhunt.web.line_chart import line_chart
from feedhunt.web.routing import Routes
from feedhunt.web.trending import COST, WhichStories, WhichTrends, WhichWords, queries_in

routes = Routes()


@dataclass(frozen=True)
class TrendsPage(WhichTrends):
    show: Literal["count", "share"] = "count"


@routes.get("/stories", cost=COST)
def stories(call: Call, wanted: WhichStories) -> Response:
    try:
        return call.page("stories.html", wanted=wanted, found=wanted.answer(call))
    except UsageError as error:
        return call.page("stories.html", HTTPStatus.BAD_REQUEST, wanted=wanted, error=str(error))


@routes.get("/trends", cost=COST)
def trends(call: Call, wanted: TrendsPage) -> Response:
    queries = queries_in(call)
    form = {"wanted": wanted, "typed": ", ".join(queries)}
    try:
        if queries:
            return call.page(
                "trends.html", chart=line_chart(wanted.answer(call), as_share=wanted.show == "share"), **form
            )
        rising = WhichWords(wanted.period or "week", wanted.after, wanted.before).answer(call)
        # A word's chart also shows the time that it rose from.
        earlier = max(rising.since - max(EARLIER_PERIODS * (rising.until - rising.since), 14 * DAY), 0)
        return call.page("trends.html", rising=rising, earlier=day_of(earlier), **form)
    except UsageError as error:
        return call.page("trends.html", HTTPStatus.BAD_REQUEST, error=str(error), **form)
