"""One installation: its settings, database, search indexes and broker."""

from collections.abc import Iterator
from functools import cached_property

import sqlalchemy as sa

from claimdesk.domain import Document, SearchIndex
from claimdesk.retrieval import open_index
from claimdesk.services.documents import claim_document, report_document
from claimdesk.settings import Settings
from claimdesk.storage.database import Database
from claimdesk.storage.jobs import Stage
from claimdesk.storage.tables.core import claims, reports
lazy from claimdesk.storage.broker import Broker


class Desk:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings)

    @cached_property
    def report_index(self) -> SearchIndex:
        return open_index(self.settings, "reports", self.report_documents)

    @cached_property
    def claim_index(self) -> SearchIndex:
        return open_index(self.settings, "claims", self.claim_documents)

    @cached_property
    def broker(self) -> Broker:
        return Broker(self.settings)

    def report_documents(self) -> Iterator[Document]:
        for row in self.database.scan(reports.select()):
            yield report_document(row)

    def claim_documents(self) -> Iterator[Document]:
        for row in self.database.scan(sa.select(*claims.c["key", "text", "title"])):
            yield claim_document(row)

    def wake(self, stage: Stage = Stage.RETRIEVAL) -> None:
        """Tell the workers about committed jobs. The embedded worker polls instead."""
        if not self.settings.embedded:
            self.broker.wake(stage)
