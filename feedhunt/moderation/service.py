"""Groups spam reports, decisions and tuning, as `app.spam`."""

from typing import TYPE_CHECKING

from feedhunt.moderation.decisions import Decisions
from feedhunt.moderation.reports import Reports
from feedhunt.moderation.tuning import Tuning

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt


class Moderation:
    def __init__(self, app: "Feedhunt") -> None:
        self.reports = Reports(app)
        self.decisions = Decisions(app)
        self.tuning = Tuning(app)
