"""Stored rows as the search indexes hold them."""

from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa

from claimdesk.domain import Document


def report_document(row: sa.Row[Any]) -> Document:
    return Document(row.id, row.text, row.title, row.published, host_of(row.url))


def claim_document(row: sa.Row[Any]) -> Document:
    return Document(str(row.key), row.text, row.title)


def host_of(url: str | None) -> str | None:
    """The host as DNS spells it. People often leave the scheme out."""
    try:
        host = urlsplit(url if "//" in url[:16] else f"//{url}").hostname if url else None
        return host and host.rstrip(".").encode("idna").decode()
    except ValueError:
        return None
