"""The OpenAPI document: what APIFlask derives, plus what the gate adds to every operation."""

import json
import re
from typing import Any

from apiflask import APIFlask
from flask import current_app
from pydantic import BaseModel

from claimdesk.domain import Event
from claimdesk.web.access import required_role
from claimdesk.web.api.claim_shapes import PublicationNews, Result, WithdrawalNews
from claimdesk.web.api.errors import Error
from claimdesk.web.api.retries import KEY_PATTERN

SCHEMAS = "#/components/schemas/"
ERRORS = {
    "400": "The body could not be read.",
    "401": "The token is missing, unknown or revoked.",
    "403": "The token's role does not allow this.",
    "404": "There is no such item, or it is not yours to see.",
    "409": "An id is taken, or a request with this Idempotency-Key is still at work.",
    "413": "The body is too large.",
    "422": "A field or a parameter is not acceptable.",
    "429": "Too many requests. See Retry-After.",
    "503": "A server is out of reach for now.",
}
EVENT_DATA: dict[Event, type[BaseModel]] = {
    Event.READY: Result,
    Event.PUBLISHED: PublicationNews,
    Event.CORRECTED: PublicationNews,
    Event.WITHDRAWN: WithdrawalNews,
    Event.FAILED: Result,
}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "For 24 hours, the same request with this key gets the first reply again.",
    "schema": {"type": "string", "pattern": KEY_PATTERN},
}


def register(app: APIFlask) -> None:
    app.config.update(
        OPENAPI_VERSION="3.1.0",
        DESCRIPTION="Submit claims, and read their verdicts with the exact evidence.",
        AUTO_SERVERS=False,
        AUTO_OPERATION_ID=True,
        SECURITY_SCHEMES={"token": {"type": "http", "scheme": "bearer"}},
    )
    app.spec_processor(_completed)


def _completed(derived: Any) -> dict[str, Any]:
    spec = _with_plain_names(derived)
    schemas = spec["components"]["schemas"]
    models: list[type[BaseModel]] = [Error, *EVENT_DATA.values()]
    for model in models:
        schema = model.model_json_schema(ref_template=SCHEMAS + "{model}")
        schemas |= schema.pop("$defs", {}) | {model.__name__: schema}
    for unused in ("HTTPError", "ValidationError"):
        schemas.pop(unused, None)
    endpoints = {name.replace(".", "_"): name for name in current_app.view_functions}
    for methods in spec["paths"].values():
        for operation in methods.values():
            _complete(operation, endpoints[operation["operationId"].partition("_")[2]])
    return spec | {"security": [{"token": []}], "webhooks": {e.value: _message(e) for e in Event}}


def _with_plain_names(spec: Any) -> dict[str, Any]:
    """APIFlask repeats a nested model under each parent, as `ResultPage.Evidence`."""
    plain = json.loads(re.sub(rf"({SCHEMAS})\w+\.", r"\1", json.dumps(spec)))
    schemas = plain["components"]["schemas"]
    by_name = {name.rpartition(".")[2]: schema for name, schema in schemas.items()}
    plain["components"]["schemas"] = by_name
    return plain


def _complete(operation: dict[str, Any], endpoint: str) -> None:
    operation["operationId"] = endpoint.partition(".")[2]
    operation["x-role"] = required_role(endpoint)
    statuses = {"401", "403", "422", "429", "503", *operation["responses"]}
    if "requestBody" in operation:
        operation["requestBody"]["required"] = True
        statuses |= {"400", "413"}
    if getattr(current_app.view_functions[endpoint], "idempotent", False):
        operation["parameters"].append(IDEMPOTENCY_KEY)
        statuses.add("409")
    for parameter in operation["parameters"]:
        _drop_null(parameter["schema"])
    for status in sorted(statuses & set(ERRORS)):
        operation["responses"][status] = {
            "description": ERRORS[status],
            "content": {"application/json": {"schema": {"$ref": SCHEMAS + "Error"}}},
        }


def _drop_null(schema: dict[str, Any]) -> None:
    """A URL cannot hold a null; an optional parameter is simply left out."""
    if "anyOf" in schema:
        schema |= schema.pop("anyOf")[0]
        del schema["default"]


def _message(event: Event) -> dict[str, Any]:
    fields = {
        "type": {"const": event.value},
        "timestamp": {"type": "string", "format": "date-time"},
        "data": {"$ref": SCHEMAS + EVENT_DATA[event].__name__},
    }
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    return {
        "post": {
            "security": [],
            "requestBody": {"content": {"application/json": {"schema": schema}}},
            "responses": {"2XX": {"description": "Taken. Anything else is tried again."}},
        }
    }
