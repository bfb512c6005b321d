"""Where evidence may come from."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from claimdesk.domain import InputError
from claimdesk.intake.urls import clean_url, without_password
from claimdesk.services.desk import Desk
from claimdesk.services.documents import host_of
from claimdesk.storage.options import Options

MAX_BLOCKED_DOMAINS = 10_000


class Sources(Options):
    row_name = "sources"

    blocked_domains: tuple[str, ...] = ()
    published_by_claim_date: bool = False
    # Both send a claim's words to another host, so they are off until an admin decides.
    wikipedia: bool = False
    searxng_url: str | None = None

    @property
    def any_live(self) -> bool:
        return self.wikipedia or self.searxng_url is not None

    def blocks(self, url: str | None) -> bool:
        labels = (host_of(url) or "").split(".")
        return any(".".join(labels[n:]) in self.blocked_domains for n in range(len(labels)))


class LiveProblems(Options):
    """Each failing live source's last error, and the time until which it is left alone."""

    row_name = "live_problems"

    errors: dict[str, str] = Field(default_factory=dict)
    paused_until: dict[str, float] = Field(default_factory=dict)


def sources_of(desk: Desk) -> dict[str, Any]:
    with desk.database.read() as connection:
        sources = Sources.load(connection)
        problems = LiveProblems.load(connection).errors
    shown_url = sources.searxng_url and without_password(sources.searxng_url)
    return sources.model_dump(mode="json") | {"searxng_url": shown_url, "problems": problems}


def change_sources(
    desk: Desk,
    *,
    blocked_domains: Iterable[str] | None = None,
    published_by_claim_date: bool | None = None,
    wikipedia: bool | None = None,
    searxng_url: str | None = None,
) -> None:
    """Change the choices that are given. An empty address turns SearXNG off."""
    with desk.database.write() as connection:
        sources = Sources.load(connection)
        if blocked_domains is not None:
            sources.blocked_domains = tuple(sorted(set(map(clean_domain, blocked_domains))))
        if len(sources.blocked_domains) > MAX_BLOCKED_DOMAINS:
            raise InputError(f"At most {MAX_BLOCKED_DOMAINS:,} domains can be blocked.")
        if published_by_claim_date is not None:
            sources.published_by_claim_date = published_by_claim_date
        if wikipedia is not None:
            sources.wikipedia = wikipedia
        # A form sends back the address as it was shown, without its password.
        if searxng_url not in (None, without_password(sources.searxng_url or "")):
            sources.searxng_url = clean_url(searxng_url) if searxng_url else None
        sources.save(connection)
        LiveProblems().save(connection)


def clean_domain(typed: str) -> str:
    """Take `Example.com`, `*.example.com` and `https://www.example.com/story` for one domain."""
    domain = (host_of(typed.strip().removeprefix("*.").lstrip(".")) or "").removeprefix("www.")
    if not re.fullmatch(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*", domain):
        raise InputError(f"{typed[:80]!r} is not a domain such as example.com.")
    return domain
