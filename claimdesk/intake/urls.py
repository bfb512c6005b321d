"""Web addresses and the domains that they belong to."""

import re


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def without_password(url: str) -> str:
    """Return the address as it may be shown, logged or stored with a report."""
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)
