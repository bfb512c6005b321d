"""The schema, one file a subject. Importing this package registers every table."""

from claimdesk.storage.tables import core, inquiries, intake, integrations, people, review
from claimdesk.storage.tables.base import metadata

__all__ = ["core", "inquiries", "intake", "integrations", "metadata", "people", "review"]
