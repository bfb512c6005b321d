"""Webhook endpoints."""

from typing import Any

from flask import g
from pydantic import ConfigDict, Field

from claimdesk.domain import Event, Role
from claimdesk.services import delivery, webhooks
from claimdesk.web.access import requires
from claimdesk.web.api.gate import api_blueprint
from claimdesk.web.api.retries import idempotent
from claimdesk.web.api.shapes import Input, Record, TimeText
from claimdesk.web.context import current_desk

blueprint = api_blueprint("webhooks")


class NewWebhook(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"url": "https://example.org/hook"}]})

    url: str
    events: list[Event] = Field(list(Event), min_length=1)


class Webhook(Record):
    id: str
    url: str
    events: list[Event]
    active: bool = Field(description="False after 410 Gone, or days of failure, until a retry.")
    waiting: int = Field(description="Messages still to be sent.")
    given_up: int = Field(description="Messages whose every attempt failed. A retry sends them.")
    failures_in_a_row: int
    last_error: str | None
    last_error_at: TimeText | None
    last_success_at: TimeText | None


class WebhookWithSecret(Webhook):
    secret: str = Field(description="Verifies the signatures. It is shown only here.")


class Webhooks(Record):
    items: list[Webhook]


class TestOutcome(Record):
    delivered: bool
    error: str | None


@blueprint.post("/webhooks")
@requires(Role.ADMIN)
@blueprint.input(NewWebhook, arg_name="body")
@blueprint.output(WebhookWithSecret, 201)
@idempotent
def add_webhook(body: NewWebhook) -> dict[str, Any]:
    """Add a webhook

    Messages follow the Standard Webhooks specification.
    """
    endpoint = webhooks.add(current_desk(), body.url, body.events, by=g.user.key)
    return webhooks.described(endpoint) | {"secret": endpoint.secret}


@blueprint.get("/webhooks")
@requires(Role.ADMIN)
@blueprint.output(Webhooks)
def list_webhooks() -> dict[str, Any]:
    """List webhooks"""
    return {"items": list(map(webhooks.described, webhooks.listed(current_desk())))}


@blueprint.get("/webhooks/<webhook_id>")
@requires(Role.ADMIN)
@blueprint.output(Webhook)
def read_webhook(webhook_id: str) -> dict[str, Any]:
    """Read a webhook"""
    return webhooks.described(webhooks.find(current_desk(), webhook_id))


@blueprint.delete("/webhooks/<webhook_id>")
@requires(Role.ADMIN)
@blueprint.output({}, 204, "Removed, with its undelivered messages.")
def remove_webhook(webhook_id: str) -> str:
    """Remove a webhook"""
    webhooks.remove(current_desk(), webhook_id, by=g.user.key)
    return ""


@blueprint.post("/webhooks/<webhook_id>/test")
@requires(Role.ADMIN)
@blueprint.output(TestOutcome)
def test_webhook(webhook_id: str) -> dict[str, Any]:
    """Send a signed test message now"""
    error = delivery.send_test(current_desk(), webhooks.find(current_desk(), webhook_id))
    return {"delivered": error is None, "error": error}


@blueprint.post("/webhooks/<webhook_id>/retry")
@requires(Role.ADMIN)
@blueprint.output(Webhook)
def retry_webhook(webhook_id: str) -> dict[str, Any]:
    """Turn a webhook back on, and send all that it is owed"""
    webhooks.retry(current_desk(), webhook_id)
    return webhooks.described(webhooks.find(current_desk(), webhook_id))
