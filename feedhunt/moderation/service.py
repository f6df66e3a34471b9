"""Groups spam reports, decisions and tuning, as `app.spam`."""

from feedhunt.indexing import StoreIndex
from feedhunt.moderation.decisions import Decisions
from feedhunt.moderation.reports import Reports
from feedhunt.moderation.tuning import Tuning
from feedhunt.settings import Settings
from feedhunt.store.database import Store


class Moderation:
    def __init__(self, settings: Settings, store: Store, index: StoreIndex) -> None:
        self.reports = Reports(settings, store)
        self.decisions = Decisions(store, index)
        self.tuning = Tuning(settings, store, index)
