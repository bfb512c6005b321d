"""BM25 search over reports and claims, on a search server or in an embedded index."""

from claimdesk.domain import SearchIndex
from claimdesk.retrieval.fields import Source
from claimdesk.settings import Settings
lazy from claimdesk.retrieval.connection import Connection
lazy from claimdesk.retrieval.elastic import ElasticIndex
lazy from claimdesk.retrieval.embedded import EmbeddedIndex


def open_index(settings: Settings, name: str, source: Source = tuple) -> SearchIndex:
    """Return the index called "reports" or "claims". Nothing is touched until it is used.

    An index that turns out to be missing is built from `source` before it answers, so that a lost
    index never reads as "no results". Commit a change to the database before writing it here:
    a rebuild that is under way then either reads it from the database or receives the write.
    """
    if settings.search_url:
        return ElasticIndex(Connection(settings), f"{settings.search_prefix}-{name}", source)

    return EmbeddedIndex(settings.home / "index" / name, source)
