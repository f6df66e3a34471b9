"""The operator's desk: one object for reports, decisions and rescoring."""

from typing import TYPE_CHECKING

from feedhunt.api.spam.decisions import Decisions
from feedhunt.api.spam.reports import Reports
from feedhunt.api.spam.tuning import Tuning

if TYPE_CHECKING:
    from feedhunt.api.app import Feedhunt


class SpamDesk:
    def __init__(self, app: "Feedhunt") -> None:
        self.reports = Reports(app)
        self.decisions = Decisions(app)
        self.tuning = Tuning(app)
