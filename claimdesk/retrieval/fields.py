"""What both engines index, so that they rank and filter alike."""

from collections.abc import Callable, Iterable

from claimdesk.domain import Document

# Reads every document of one index from the database, which holds the truth.
Source = Callable[[], Iterable[Document]]

# A title's words count this many times; benchmarks/recall.py compares the choices.
TITLE_WEIGHT = 5
# Above any English claim of the longest length, and below the servers' 1,024 clauses.
MAX_QUERY_TERMS = 400
MAX_TERM_LENGTH = 60
MAX_HOST_LENGTH = 253


def body(document: Document) -> str:
    """Join title and text in one field, where a word's rarity is counted once for both."""
    titles = [document.title] * TITLE_WEIGHT if document.title else []
    return "\n".join([*titles, document.text])


def domain_key(domain: str) -> str:
    return domain.strip(" .").lower()


def domains(document: Document) -> list[str]:
    """List the host and each domain above it, so that one term blocks every subdomain."""
    labels = domain_key(document.host)[-MAX_HOST_LENGTH:].split(".") if document.host else []
    return [".".join(labels[start:]) for start in range(len(labels))]


def day(document: Document) -> int:
    """Number the day of publication. Undated documents get 0, and so pass every date limit."""
    return document.published.toordinal() if document.published else 0
