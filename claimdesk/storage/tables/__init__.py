"""The schema, one file a subject. Importing this package registers every table."""

from claimdesk.storage.tables import core, intake, integrations, people, review
from claimdesk.storage.tables.base import metadata

__all__ = ["core", "intake", "integrations", "metadata", "people", "review"]
