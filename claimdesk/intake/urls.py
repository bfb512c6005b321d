"""Web addresses and the domains that they belong to."""

import re
from urllib.parse import urlsplit

from claimdesk.domain import InputError
from claimdesk.intake.limits import MAX_URL_CHARACTERS


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def clean_url(typed: str) -> str:
    """Return an address to fetch later, or raise InputError."""
    url = typed.strip()
    try:
        if is_url(url) and url.isprintable() and len(url) <= MAX_URL_CHARACTERS:
            parts = urlsplit(url)
            if parts.hostname and parts.port != 0:
                return url
    except ValueError:
        pass
    raise InputError("Give a whole web address that starts with https:// or http://.")


def without_password(url: str) -> str:
    """Return the address as it may be shown, logged or stored with a report."""
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)
