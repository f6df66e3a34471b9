"""Groups spam reports, decisions and tuning, as `app.spam`."""

from typing import TYPE_CHECKING

from feedhunt.moderation.decisions import Decisions
from feedhunt.moderation.reports import Reports
from feedhunt.moderation.tuning import Tuning

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt


class Moderation:
    def __init__(self, app: "Feedhunt") -> None:
        self.reports = Reports(app.settings, app.store)
        self.decisions = Decisions(app.store, app.index)
        self.tuning = Tuning(app.settings, app.store, app.index)
