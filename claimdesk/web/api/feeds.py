"""Subscriptions to feeds, and where else evidence may come from."""

from typing import Any

from pydantic import ConfigDict, Field

from claimdesk.domain import InputError, Role
from claimdesk.services import feeds, sources
from claimdesk.storage.batches import Kind
from claimdesk.web.access import requires
from claimdesk.web.api.batches import ReadingChoices
from claimdesk.web.api.gate import api_blueprint
from claimdesk.web.api.retries import idempotent
from claimdesk.web.api.shapes import Input, Record, TimeText
from claimdesk.web.context import current_desk

blueprint = api_blueprint("feeds")


class NewFeed(ReadingChoices):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"kind": "reports", "url": "https://example.org/rss"}]}
    )

    kind: Kind
    url: str
    every_minutes: int = Field(feeds.DEFAULT_MINUTES, ge=1, le=feeds.MAX_MINUTES, strict=True)


class Feed(Record):
    id: str
    kind: Kind
    url: str
    every_minutes: int
    added: int
    polled_at: TimeText | None
    seconds_to_next_poll: int
    failures: int
    error: str | None


class Feeds(Record):
    items: list[Feed]


class SourceChanges(Input):
    """What is left out stays as it is."""

    model_config = ConfigDict(
        strict=True,
        json_schema_extra={"minProperties": 1, "examples": [{"blocked_domains": ["example.com"]}]},
    )

    blocked_domains: list[str] | None = Field(None, description="Replaces the whole list.")
    published_by_claim_date: bool | None = None
    wikipedia: bool | None = Field(None, description="Sends each claim's words to Wikipedia.")
    searxng_url: str | None = Field(None, description="An empty address turns SearXNG off.")


class Sources(Record):
    blocked_domains: list[str]
    published_by_claim_date: bool
    wikipedia: bool
    searxng_url: str | None
    problems: dict[str, str] = Field(description="Each failing live source's last error.")


@blueprint.post("/feeds")
@requires(Role.ADMIN)
@blueprint.input(NewFeed, arg_name="body")
@blueprint.output(Feed, 201)
@idempotent
def add_feed(body: NewFeed) -> dict[str, Any]:
    """Follow a feed of claims or reports

    Sending the same kind and address again changes how that feed is followed.
    """
    return feeds.feed_of(current_desk(), feeds.subscribe(current_desk(), **dict(body)))


@blueprint.get("/feeds")
@requires(Role.ADMIN)
@blueprint.output(Feeds)
def list_feeds() -> dict[str, Any]:
    """List feeds"""
    return {"items": feeds.list_feeds(current_desk())}


@blueprint.get("/feeds/<feed_id>")
@requires(Role.ADMIN)
@blueprint.output(Feed)
def read_feed(feed_id: str) -> dict[str, Any]:
    """Read a feed"""
    return feeds.feed_of(current_desk(), feed_id)


@blueprint.delete("/feeds/<feed_id>")
@requires(Role.ADMIN)
@blueprint.output({}, 204, "Removed. What it has brought stays.")
def remove_feed(feed_id: str) -> str:
    """Stop following a feed"""
    feeds.unsubscribe(current_desk(), feed_id)
    return ""


@blueprint.post("/feeds/<feed_id>/poll")
@requires(Role.ADMIN)
@blueprint.output(Feed, 202, "A worker reads it within seconds.")
def poll_feed(feed_id: str) -> dict[str, Any]:
    """Have a feed read now"""
    feeds.make_due(current_desk(), feed_id)
    return feeds.feed_of(current_desk(), feed_id)


@blueprint.get("/sources")
@requires(Role.ADMIN)
@blueprint.output(Sources)
def read_sources() -> dict[str, Any]:
    """Read the live sources and the limits on evidence"""
    return sources.sources_of(current_desk())


@blueprint.patch("/sources")
@requires(Role.ADMIN)
@blueprint.input(SourceChanges, arg_name="body")
@blueprint.output(Sources)
def change_sources(body: SourceChanges) -> dict[str, Any]:
    """Change the live sources or the limits on evidence"""
    if not body.model_fields_set:
        raise InputError("Name at least one thing to change.")
    sources.change_sources(current_desk(), **dict(body))
    return sources.sources_of(current_desk())
