"""Bearer tokens and the rate limit, which stand before everything under /api."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from apiflask import APIBlueprint
from flask import g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from claimdesk.services import tokens
from claimdesk.web.context import current_desk, current_user
from claimdesk.web.limits import limiter

PREFIX = "/api/v1"

_rate_limit = limiter.shared_limit(
    lambda: f"{current_desk().settings.api_requests_per_minute}/minute",
    scope="api",
    key_func=lambda: f"user-{g.user.key}",
    error_message="Too many requests. Wait for as many seconds as Retry-After says.",
)


def api_blueprint(name: str) -> APIBlueprint:
    blueprint = APIBlueprint(f"api_{name}", __name__, tag=name.capitalize(), url_prefix=PREFIX)
    _rate_limit(blueprint)
    return blueprint


def is_api_request() -> bool:
    return request.path.lstrip("/").partition("/")[0] == "api"


def authenticate() -> None:
    """Make the token's user the current one. A session opens only the API's documentation."""
    if not is_api_request() or (request.blueprint == "api_docs" and current_user()):
        return
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    presented = scheme.lower() == "bearer"
    g.user = tokens.user_of(current_desk(), token.strip()) if presented else None
    if g.user is None:
        raise Unauthorized(
            "The token is unknown or revoked, or its account is disabled."
            if presented
            else "Send the header `Authorization: Bearer TOKEN`. Tokens are made at /tokens.",
            www_authenticate=WWWAuthenticate("bearer", {"realm": "claimdesk"}),
        )


def takes_bytes(
    limit: int, only: str | None = None
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Allow a larger body, of any type or `only` of one. Goes above `input`, which reads it."""

    def decorate(view: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(view)
        def with_limit(**arguments: Any) -> Any:
            if only in (None, request.mimetype):
                request.max_content_length = limit
            return view(**arguments)

        return with_limit

    return decorate
