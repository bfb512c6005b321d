"""Adds the API to the app."""

from typing import Any

from apiflask import APIFlask, HTTPError
from flask.json.provider import DefaultJSONProvider

from claimdesk.web.api import account, batches, claims, document, errors, feeds, reports, webhooks

BLUEPRINTS = [
    resource.blueprint for resource in (claims, batches, reports, feeds, webhooks, account)
]


class Json(DefaultJSONProvider):
    sort_keys = False

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        try:
            return super().loads(s, **kwargs)
        except RecursionError:
            raise ValueError("The JSON is nested too deeply.") from None


def register(app: APIFlask) -> None:
    app.json = Json(app)
    app.register_error_handler(HTTPError, errors.respond_to_invalid_fields)
    document.register(app)
    for blueprint in BLUEPRINTS:
        # Cookies count for nothing here, so there is no request to forge.
        app.extensions["csrf"].exempt(blueprint)
        app.register_blueprint(blueprint)
